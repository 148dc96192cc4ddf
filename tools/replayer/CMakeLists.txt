add_executable(regtrim-replayer
  CaptureMemory.cpp Gpu.cpp LoadedKernel.cpp Main.cpp Replayer.cpp Textures.cpp)
target_link_libraries(regtrim-replayer PRIVATE regtrimRecording regtrimDriver)
target_link_options(regtrim-replayer PRIVATE -static-libstdc++ -static-libgcc)
set_target_properties(regtrim-replayer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HELPER_DIRECTORY})
install(TARGETS regtrim-replayer DESTINATION lib/regtrim)
add_dependencies(regtrim regtrim-replayer)

set(kernels ${PROJECT_BINARY_DIR}/share/regtrim/replay)
configure_file(Kernels.cu ${kernels}/Kernels.cu COPYONLY)
configure_file(Kernels.h ${kernels}/Kernels.h COPYONLY)
configure_file(${PROJECT_SOURCE_DIR}/include/regtrim/Recording/ElementDifference.h
  ${kernels}/regtrim/Recording/ElementDifference.h COPYONLY)
