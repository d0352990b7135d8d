include(oracle.cmake)

add_library(cudec_protobuf_suite OBJECT suite.cpp)
target_link_libraries(cudec_protobuf_suite PUBLIC cudec_protobuf_oracle Catch2::Catch2WithMain)
target_compile_options(cudec_protobuf_suite PRIVATE -O0)

add_executable(cudec_protobuf_tests arrow.cpp calls.cpp emulated.cpp schemas.cpp)
set_source_files_properties(arrow.cpp calls.cpp schemas.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_include_directories(cudec_protobuf_tests SYSTEM PRIVATE ${CUDEC_ARROW_INCLUDE})
target_link_libraries(cudec_protobuf_tests PRIVATE cudec_protobuf_suite cudec_emulator
                                                   ${CUDEC_ARROW_LIBRARY})
catch_discover_tests(cudec_protobuf_tests PROPERTIES ${catch_properties})

set(CUDEC_NANOARROW "" CACHE PATH "Where nanoarrow's headers are, if the system does not have them")
find_path(CUDEC_NANOARROW_INCLUDE nanoarrow.h HINTS ${CUDEC_NANOARROW} PATH_SUFFIXES nanoarrow REQUIRED)
foreach(other ARROW NANOARROW)
  foreach(order CUDEC_FIRST CUDEC_LAST)
    set(target cudec_guards_${other}_${order})
    add_library(${target} OBJECT guards.cpp)
    target_compile_definitions(${target} PRIVATE ${other} ${order})
    target_include_directories(${target} SYSTEM PRIVATE ${CUDEC_${other}_INCLUDE})
    target_link_libraries(${target} PRIVATE cudec::cudec)
  endforeach()
endforeach()

add_executable(cudec_protobuf_gpu_tests gpu.cu)
target_include_directories(cudec_protobuf_gpu_tests PRIVATE ${PROJECT_SOURCE_DIR}/bindings)
target_link_libraries(cudec_protobuf_gpu_tests PRIVATE cudec_protobuf_suite)
catch_discover_tests(cudec_protobuf_gpu_tests TEST_PREFIX "GPU: " PROPERTIES ${catch_properties} LABELS gpu)
