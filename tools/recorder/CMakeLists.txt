find_path(CUPTI_INCLUDE_DIR cupti.h
  HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include)
if(NOT CUPTI_INCLUDE_DIR)
  message(WARNING "The CUDA toolkit has no cupti.h: `regtrim record` will not work")
  return()
endif()

add_library(regtrim-recorder MODULE
  Cupti.cpp DriverState.cpp Graphs.cpp Injection.cpp LaunchCall.cpp Recorder.cpp Snapshot.cpp
  TextureCopies.cpp)
target_include_directories(regtrim-recorder SYSTEM PRIVATE ${CUPTI_INCLUDE_DIR})
target_link_libraries(regtrim-recorder PRIVATE regtrimRecording regtrimDriver)
# It must neither need nor replace anything of the program's.
target_link_options(regtrim-recorder PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
set_target_properties(regtrim-recorder PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${HELPER_DIRECTORY})
install(TARGETS regtrim-recorder DESTINATION lib/regtrim)
add_dependencies(regtrim regtrim-recorder)
