find_package(CLI11 CONFIG REQUIRED)

add_executable(cudec_bench main.cu codecs.cu composed.cu encoding.cu framings.cu streams.cu workload.cu)
target_link_libraries(cudec_bench PRIVATE cudec_kernels cudec_runtime cudec::c CLI11::CLI11 PkgConfig::lz4
                                          PkgConfig::snappy PkgConfig::deflate PkgConfig::zstd)
if(CUDEC_BACKEND STREQUAL HIP)
  return() # the rest needs nvCOMP, CUB or memory pools
endif()

target_sources(cudec_bench PRIVATE shared_limit.cu)
target_link_options(cudec_bench PRIVATE
  LINKER:--wrap=cudaDeviceGetAttribute,--wrap=cudaLaunchKernelExC)

if(nvcomp_FOUND)
  target_compile_definitions(cudec_bench PRIVATE CUDEC_BENCH_NVCOMP)
  target_link_libraries(cudec_bench PRIVATE nvcomp::nvcomp nvcomp::nvcomp_cpu)
else()
  message(STATUS "nvCOMP 5.1 or later not found: the benchmark will have no peer and no GDeflate")
endif()

add_executable(cudec_bench_integers integers/filter.cu integers/lists.cu integers/main.cu
                                    integers/parquet.cu integers/streams.cu integers/trees.cu integers/unpack.cu)
target_include_directories(cudec_bench_integers PRIVATE .)
target_compile_options(cudec_bench_integers PRIVATE --extended-lambda)
target_link_libraries(cudec_bench_integers PRIVATE cudec::cudec CLI11::CLI11)

find_program(CUDEC_PROTOC protoc REQUIRED)
set(generated ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT event.pb.cc event.pb.h DEPENDS protobuf/event.proto
  COMMAND ${CUDEC_PROTOC} -I${CMAKE_CURRENT_SOURCE_DIR}/protobuf --cpp_out=${generated} event.proto)
set_source_files_properties(event.pb.cc PROPERTIES COMPILE_OPTIONS -w)
add_executable(cudec_bench_protobuf protobuf/main.cu protobuf/workloads.cpp event.pb.cc event.pb.h)
target_include_directories(cudec_bench_protobuf PRIVATE .)
target_include_directories(cudec_bench_protobuf SYSTEM PRIVATE ${generated})
target_link_libraries(cudec_bench_protobuf PRIVATE cudec::cudec CLI11::CLI11 PkgConfig::protobuf)
