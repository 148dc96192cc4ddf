# Modules may use only those listed before them.
# The first two go into users' programs, so they have no LLVM in them.
regtrim_module(Recording)
target_include_directories(regtrimRecording SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(regtrimRecording PRIVATE
  nlohmann_json::nlohmann_json ${ZSTD_LIBRARY} Threads::Threads)

regtrim_module(Driver)
target_include_directories(regtrimDriver SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(regtrimDriver PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(regtrimRecording regtrimDriver PROPERTIES POSITION_INDEPENDENT_CODE ON)

regtrim_module(Support USES LLVM)

regtrim_module(Core USES Support)

regtrim_module(Toolchain USES Core Recording)
target_include_directories(regtrimToolchain SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

regtrim_module(Analysis USES Core Clang)
target_precompile_headers(regtrimAnalysis PRIVATE
  <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/DeclTemplate.h>
  <clang/AST/DynamicRecursiveASTVisitor.h> <clang/AST/ExprCXX.h>
  <clang/AST/StmtCXX.h> <clang/Basic/SourceManager.h> <clang/Lex/Lexer.h> <llvm/Support/FormatVariadic.h>)

regtrim_module(Frontend USES Toolchain Analysis)
target_precompile_headers(regtrimFrontend REUSE_FROM regtrimAnalysis)

regtrim_module(Passes USES Core Analysis)
target_precompile_headers(regtrimPasses REUSE_FROM regtrimAnalysis)

regtrim_module(Explain USES Frontend)
target_precompile_headers(regtrimExplain REUSE_FROM regtrimAnalysis)

regtrim_module(Search USES Core)

regtrim_module(Replay USES Toolchain)

regtrim_module(Gate USES Core)

regtrim_module(Output USES Core Gate)
# The files of the HTML page are built into the program.
foreach(part page.html page.css data.js elements.js words.js plots.js explanation.js edits.js page.js)
  set(asset ${CMAKE_CURRENT_SOURCE_DIR}/Output/Page/${part})
  string(REGEX MATCH "[a-z]+$" language ${part})
  file(READ ${asset} text)
  string(APPEND page_${language} "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${asset})
endforeach()
# The modules become one, in that order.
string(REGEX REPLACE "\nimport [^\n]*" "" page_js "${page_js}")
configure_file(Output/Page/Files.cpp.in PageFiles.cpp @ONLY)
target_sources(regtrimOutput PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/PageFiles.cpp)

regtrim_module(Engine USES Frontend Explain Passes Search Replay Gate)
target_precompile_headers(regtrimEngine REUSE_FROM regtrimAnalysis)

regtrim_module(LSP USES Engine Output)
target_precompile_headers(regtrimLSP PRIVATE
  <llvm/Support/LSP/Protocol.h> <llvm/Support/FormatVariadic.h> <chrono> <list> <map> <set>)

set_source_files_properties(Engine/Helpers.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_DEFINITIONS REGTRIM_CUPTI_NAME="libcupti.so.${CUDAToolkit_VERSION_MAJOR}")
