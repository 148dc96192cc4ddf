cmake_minimum_required(VERSION 3.22)
project(regtrim VERSION 0.2.0 LANGUAGES C CXX)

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
# In a module that otherwise has no use for Clang's AST, WITH_AST names the sources that do.
function(regtrim_module name)
  cmake_parse_arguments(ARG "" "" "USES;WITH_AST" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(TRANSFORM ARG_WITH_AST REPLACE "(.+)" "${CMAKE_CURRENT_SOURCE_DIR}/${name}/\\1.cpp")
  list(REMOVE_ITEM sources ${ARG_WITH_AST})
  add_library(regtrim${name} STATIC ${sources})
  target_include_directories(regtrim${name} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  list(TRANSFORM ARG_USES PREPEND regtrim)
  target_link_libraries(regtrim${name} PUBLIC ${ARG_USES})
  if(ARG_WITH_AST)
    # A target has one precompiled header, so these get a target of their own.
    add_library(regtrim${name}WithAst OBJECT ${ARG_WITH_AST})
    target_link_libraries(regtrim${name}WithAst PRIVATE ${ARG_USES})
    target_precompile_headers(regtrim${name}WithAst REUSE_FROM regtrimSource)
    target_sources(regtrim${name} PRIVATE $<TARGET_OBJECTS:regtrim${name}WithAst>)
  endif()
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
