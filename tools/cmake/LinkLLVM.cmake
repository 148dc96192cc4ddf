# Defines regtrimLLVM and regtrimClang. They link the static archives where LLVM
# ships them, so that regtrim runs on a node that has no LLVM.
find_package(LLVM 22.1 REQUIRED CONFIG)
find_package(Clang REQUIRED CONFIG HINTS ${LLVM_DIR}/../clang)

set(llvm_parts Object SupportLSP Support Demangle)
set(clang_parts
  Tooling Format ToolingInclusions ToolingCore Rewrite
  Frontend Driver Options Parse Serialization Sema APINotes Edit Analysis
  AnalysisLifetimeSafety ASTMatchers AST Support Lex Basic)
set(clang_llvm_parts
  FrontendOpenMP FrontendHLSL FrontendDriver Option ProfileData WindowsDriver)
list(TRANSFORM clang_parts PREPEND clang)
list(TRANSFORM llvm_parts PREPEND LLVM)
list(TRANSFORM clang_llvm_parts PREPEND LLVM)

add_library(regtrimLLVM INTERFACE)
add_library(regtrimClang INTERFACE)
target_include_directories(regtrimLLVM SYSTEM INTERFACE
  ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
if(NOT LLVM_ENABLE_RTTI)
  message(FATAL_ERROR "regtrim needs an LLVM built with LLVM_ENABLE_RTTI")
endif()

if(EXISTS ${LLVM_LIBRARY_DIR}/libclangSema.a AND EXISTS ${LLVM_LIBRARY_DIR}/libLLVMSupport.a)
  # Clang's imported targets would pull in the shared libLLVM: name the files.
  list(TRANSFORM clang_parts REPLACE "(.+)" "${LLVM_LIBRARY_DIR}/lib\\1.a")
  target_link_libraries(regtrimLLVM INTERFACE ${llvm_parts})
  target_link_libraries(regtrimClang INTERFACE ${clang_parts} ${clang_llvm_parts} regtrimLLVM)
  target_link_options(regtrimLLVM INTERFACE -static-libstdc++ -static-libgcc)
else()
  target_link_libraries(regtrimLLVM INTERFACE LLVM)
  target_link_libraries(regtrimClang INTERFACE clang-cpp regtrimLLVM)
endif()

set(CLANG_RESOURCE_HEADERS ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include)
