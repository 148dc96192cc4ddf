cmake_minimum_required(VERSION 3.22)
project(regtrim VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

option(BUILD_TESTING "Build the tests" ON)

include(tools/cmake/LinkLLVM.cmake)
find_package(CLI11 REQUIRED)
find_package(CUDAToolkit REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(Threads REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
# libstdc++ 12 uses a deprecated function of its own in std::stable_sort.
add_compile_options(-Wno-deprecated-declarations)
# Lets ccache reuse what was compiled against a precompiled header.
add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
add_link_options(LINKER:--gc-sections LINKER:--as-needed)

# regtrim_module(Name USES modules...): include/regtrim/Name and every .cpp under lib/Name.
function(regtrim_module name)
  cmake_parse_arguments(ARG "" "" "USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(regtrim${name} STATIC ${sources})
  target_include_directories(regtrim${name} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  list(TRANSFORM ARG_USES PREPEND regtrim)
  target_link_libraries(regtrim${name} PUBLIC ${ARG_USES})
endfunction()

set(HELPER_DIRECTORY ${PROJECT_BINARY_DIR}/lib/regtrim)

add_subdirectory(lib)
add_subdirectory(tools/regtrim)
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.5)
  add_subdirectory(tools/recorder)
  add_subdirectory(tools/replayer)
else()
  message(WARNING "Recording and replaying need CUDA 12.5 or later, and are left out")
endif()
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(test)
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME regtrim-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
