find_package(GTest REQUIRED)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
# conda-forge keeps LLVM's test tools in libexec.
set(llvm_tools ${LLVM_TOOLS_BINARY_DIR} ${LLVM_INSTALL_PREFIX}/libexec/llvm)
find_program(LIT NAMES lit llvm-lit HINTS ${llvm_tools} REQUIRED)
find_program(FILECHECK FileCheck HINTS ${llvm_tools} REQUIRED)
find_program(CLANG clang++ HINTS ${llvm_tools} REQUIRED)

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS unit/*.cpp)
add_executable(regtrim-unit-tests ${unit_tests})
target_include_directories(regtrim-unit-tests PRIVATE unit)
# The tests themselves do little, and optimising them takes long.
target_compile_options(regtrim-unit-tests PRIVATE -O0)
target_link_libraries(regtrim-unit-tests PRIVATE
  regtrimCommands regtrimOutput regtrimLSP GTest::gmock GTest::gtest_main)
target_compile_definitions(regtrim-unit-tests PRIVATE
  REGTRIM_TEST_NVCC="${CUDAToolkit_NVCC_EXECUTABLE}" REGTRIM_TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_precompile_headers(regtrim-unit-tests PRIVATE ${llvm_headers} <gmock/gmock.h>)
# What Clang needs to parse CUDA with no nvcc to ask.
list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE cccl)
string(JOIN : parse_path ${CUDAToolkit_INCLUDE_DIRS} ${cccl} ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
target_compile_definitions(regtrim-unit-tests PRIVATE
  REGTRIM_TEST_INCLUDE_DIRS="${parse_path}" REGTRIM_TEST_CUDA_VERSION="${CUDAToolkit_VERSION}"
  REGTRIM_TEST_RESOURCES="${PROJECT_BINARY_DIR}/share/regtrim")
add_test(NAME unit COMMAND regtrim-unit-tests --gtest_brief=1)

add_executable(regtrim-emulate equivalence/Emulate.cpp equivalence/CompiledFile.cpp)
target_link_libraries(regtrim-emulate PRIVATE regtrimEquivalence)
target_precompile_headers(regtrim-emulate REUSE_FROM regtrimSupport)

add_executable(regtrim-check-instructions equivalence/CheckInstructions.cpp equivalence/CompiledFile.cpp)
target_link_libraries(regtrim-check-instructions PRIVATE regtrimEquivalence)
target_precompile_headers(regtrim-check-instructions REUSE_FROM regtrimSupport)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
set(run_lit ${LIT} -sv --no-progress-bar --time-tests ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME lit COMMAND ${run_lit})
add_test(NAME slow COMMAND ${run_lit} --param slow CONFIGURATIONS Slow)
set_tests_properties(lit slow PROPERTIES TIMEOUT 3600)

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # The parsers are compiled again, instrumented, and take the place of the libraries' copies.
  set(parsers Core/ParseConfig Core/YamlTree Gate/BaselineFile Recording/BlobStore Recording/Manifest
    Toolchain/CompileFlags Toolchain/Database Toolchain/Nvcc Toolchain/ResourceLog)
  list(TRANSFORM parsers REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/lib/\\1.cpp")
  add_library(regtrimFuzzed OBJECT EXCLUDE_FROM_ALL ${parsers})
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(regtrimFuzzed PUBLIC ${sanitizers} -gline-tables-only)
  target_link_options(regtrimFuzzed PUBLIC ${sanitizers})
  target_include_directories(regtrimFuzzed SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
  target_link_libraries(regtrimFuzzed PUBLIC regtrimToolchain regtrimGate nlohmann_json::nlohmann_json)
  set_target_properties(regtrimFuzzed PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_executable(regtrim-fuzzer EXCLUDE_FROM_ALL fuzz/Parsers.cpp)
  target_link_libraries(regtrim-fuzzer PRIVATE regtrimFuzzed)

  file(GLOB_RECURSE readers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/Equivalence/*.cpp)
  list(FILTER readers EXCLUDE REGEX /Check/)
  add_library(regtrimFuzzedReaders OBJECT EXCLUDE_FROM_ALL ${readers}
    ${PROJECT_SOURCE_DIR}/lib/MachineCode/PtxModule.cpp ${PROJECT_SOURCE_DIR}/lib/MachineCode/ParseSass.cpp)
  target_compile_options(regtrimFuzzedReaders PUBLIC ${sanitizers} -gline-tables-only)
  target_link_options(regtrimFuzzedReaders PUBLIC ${sanitizers})
  target_link_libraries(regtrimFuzzedReaders PUBLIC regtrimMachineCode)
  target_precompile_headers(regtrimFuzzedReaders PRIVATE ${llvm_headers})
  set_target_properties(regtrimFuzzedReaders PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_executable(regtrim-code-fuzzer EXCLUDE_FROM_ALL fuzz/MachineCode.cpp)
  target_link_libraries(regtrim-code-fuzzer PRIVATE regtrimFuzzedReaders)
endif()
