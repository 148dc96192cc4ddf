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

# Reading these headers takes most of a compile's time, so each set is read once.
set(llvm_headers
  <chrono> <filesystem> <functional> <map> <mutex> <optional> <set> <string> <vector>
  <llvm/ADT/DenseSet.h> <llvm/ADT/MapVector.h> <llvm/ADT/STLExtras.h> <llvm/ADT/SetVector.h>
  <llvm/ADT/StringExtras.h> <llvm/ADT/StringSet.h> <llvm/Support/Error.h> <llvm/Support/FileSystem.h>
  <llvm/Support/FormatVariadic.h> <llvm/Support/JSON.h> <llvm/Support/Path.h>)
set(clang_headers ${llvm_headers}
  <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/DeclTemplate.h>
  <clang/AST/DynamicRecursiveASTVisitor.h> <clang/AST/ExprCXX.h>
  <clang/AST/StmtCXX.h> <clang/Basic/SourceManager.h> <clang/Lex/Lexer.h>)
set(llvm_headers ${llvm_headers} PARENT_SCOPE)

regtrim_module(Support USES LLVM)
target_precompile_headers(regtrimSupport PRIVATE ${llvm_headers})

regtrim_module(Core USES Support)

regtrim_module(MachineCode USES Core)

regtrim_module(Equivalence USES MachineCode)
# It interprets millions of instructions for each kernel, and must round as it is told to.
target_compile_options(regtrimEquivalence PRIVATE -O2 -ffp-contract=off)
target_precompile_headers(regtrimEquivalence PRIVATE ${llvm_headers})

regtrim_module(Toolchain USES MachineCode Recording)
target_include_directories(regtrimToolchain SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

regtrim_module(Source USES Core Clang)
target_precompile_headers(regtrimSource PRIVATE ${clang_headers})

regtrim_module(Analysis USES Source)

regtrim_module(Frontend USES Toolchain Analysis)

regtrim_module(Rewrite USES Analysis)

regtrim_module(Passes USES Rewrite)

regtrim_module(Explain USES Frontend)

regtrim_module(Search USES Core)

regtrim_module(Replay USES MachineCode Recording)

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

regtrim_module(Patch USES Source Search)

regtrim_module(Git USES Support)

regtrim_module(Project USES Frontend Passes Search Git WITH_AST Index Instances Interests Load Selection)

regtrim_module(Measure USES Project Equivalence Replay Gate)

regtrim_module(Optimize USES Measure Patch WITH_AST ConfirmEdits ExemptText Fixer FusionPinner Proposer)

regtrim_module(Commands USES Optimize Explain WITH_AST Doctor ExplainUnit Inspect)

regtrim_module(LSP USES Commands Output)
target_precompile_headers(regtrimLSP PRIVATE ${llvm_headers} <llvm/Support/LSP/Protocol.h>)

foreach(module Core MachineCode Toolchain Search Replay Gate Output
    Patch Git Project Measure Optimize Commands)
  target_precompile_headers(regtrim${module} REUSE_FROM regtrimSupport)
endforeach()
foreach(module Analysis Frontend Rewrite Passes Explain)
  target_precompile_headers(regtrim${module} REUSE_FROM regtrimSource)
endforeach()

set_source_files_properties(Measure/ReplayTools.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_DEFINITIONS REGTRIM_CUPTI_NAME="libcupti.so.${CUDAToolkit_VERSION_MAJOR}")
