file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(regtrim ${sources})
target_link_libraries(regtrim PRIVATE regtrimCommands regtrimOutput regtrimLSP CLI11::CLI11)
# It only reads the command line, and optimising CLI11 takes long.
target_compile_options(regtrim PRIVATE -O0)
target_precompile_headers(regtrim PRIVATE ${llvm_headers} <CLI/CLI.hpp>)
target_compile_definitions(regtrim PRIVATE REGTRIM_VERSION="${PROJECT_VERSION}")

# The program finds its headers in ../share/regtrim, built or installed.
set(resources ${PROJECT_BINARY_DIR}/share/regtrim)
file(COPY ${CLANG_RESOURCE_HEADERS}/ DESTINATION ${resources}/include)
foreach(header empty.cu regtrim_prelude.h fallback/curand_mtgp32_kernel.h fallback/omp.h)
  configure_file(${PROJECT_SOURCE_DIR}/lib/Frontend/Headers/${header}
    ${resources}/prelude/${header} COPYONLY)
  # Cached parses are keyed on the program's file.
  set_property(TARGET regtrim APPEND PROPERTY LINK_DEPENDS ${resources}/prelude/${header})
endforeach()

# So does the CMake package find the program.
set(package ${PROJECT_BINARY_DIR}/share/cmake/regtrim)
configure_file(${PROJECT_SOURCE_DIR}/tools/cmake/regtrimConfig.cmake
  ${package}/regtrimConfig.cmake COPYONLY)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(${package}/regtrimConfigVersion.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

set(manual ${PROJECT_BINARY_DIR}/regtrim.1)
add_custom_command(TARGET regtrim POST_BUILD COMMAND regtrim manual > ${manual} BYPRODUCTS ${manual})

install(FILES ${manual} DESTINATION share/man/man1)
install(DIRECTORY ${package} DESTINATION share/cmake)
install(TARGETS regtrim DESTINATION bin)
install(DIRECTORY ${resources} DESTINATION share)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/regtrim)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/regtrim)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/tools/neovim/lsp ${PROJECT_SOURCE_DIR}/tools/neovim/lua
  DESTINATION share/regtrim/neovim)
