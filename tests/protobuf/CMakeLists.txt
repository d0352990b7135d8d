include(oracle.cmake)

add_library(cudec_protobuf_suite OBJECT suite.cpp)
target_link_libraries(cudec_protobuf_suite PUBLIC cudec_protobuf_oracle Catch2::Catch2WithMain)
target_compile_options(cudec_protobuf_suite PRIVATE -O0)

add_executable(cudec_protobuf_tests emulated.cpp)
target_link_libraries(cudec_protobuf_tests PRIVATE cudec_protobuf_suite cudec_emulator)
catch_discover_tests(cudec_protobuf_tests PROPERTIES ${properties})

add_executable(cudec_protobuf_gpu_tests gpu.cu)
target_link_libraries(cudec_protobuf_gpu_tests PRIVATE cudec_protobuf_suite)
catch_discover_tests(cudec_protobuf_gpu_tests TEST_PREFIX "GPU: " PROPERTIES ${properties} LABELS gpu)
