add_executable(regtrim Check.cpp Command.cpp Delivery.cpp Explain.cpp Fix.cpp GateOutputs.cpp Main.cpp Merge.cpp
  Lsp.cpp ProjectOptions.cpp Record.cpp Report.cpp Verify.cpp)
target_link_libraries(regtrim PRIVATE regtrimEngine regtrimOutput regtrimLSP CLI11::CLI11)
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

install(DIRECTORY ${package} DESTINATION share/cmake)
install(TARGETS regtrim DESTINATION bin)
install(DIRECTORY ${resources} DESTINATION share)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/docs/notices.md
  DESTINATION share/doc/regtrim)
