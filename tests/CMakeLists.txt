find_package(Catch2 3 CONFIG QUIET)
if(NOT Catch2_FOUND)
  message(NOTICE "Fetching Catch2 3.6.0")
  include(FetchContent)
  FetchContent_Declare(Catch2
                       URL https://github.com/catchorg/Catch2/archive/refs/tags/v3.6.0.tar.gz)
  FetchContent_MakeAvailable(Catch2)
  list(APPEND CMAKE_MODULE_PATH ${catch2_SOURCE_DIR}/extras)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-c2y-extensions>) # for Catch2's __COUNTER__
endif()
include(Catch)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
include(libraries.cmake)

set(CUDEC_VECTORS "" CACHE PATH "A folder of files from other implementations; see docs/internals/testing.md")
set(skipped 4) # the exit status of a script or a C program that cannot run here
set(properties TIMEOUT 900 ENVIRONMENT CUDEC_VECTORS=${CUDEC_VECTORS})
# Catch2 exits with 4 after four failures too, so its report tells.
set(catch_skipped "test cases: +1 .( +0 passed .)? +1 skipped")
set(catch_properties ${properties} SKIP_REGULAR_EXPRESSION ${catch_skipped})

find_package(Java 11 REQUIRED COMPONENTS Development)
find_file(CUDEC_LZ4_JAVA lz4-java.jar PATH_SUFFIXES share/java REQUIRED)
set(java_streams ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/lz4-java-streams)
add_custom_command(OUTPUT ${java_streams} DEPENDS conformance/Lz4JavaStreams.java
  COMMAND ${Java_JAVA_EXECUTABLE} -cp ${CUDEC_LZ4_JAVA}
          ${CMAKE_CURRENT_SOURCE_DIR}/conformance/Lz4JavaStreams.java ${java_streams})

# The suites run on the subjects that each program defines.
add_library(cudec_conformance OBJECT ${java_streams}
  arrays/on_host.cpp arrays/rules.cpp arrays/suite.cpp arrays/vectors.cpp
  conformance/containers.cpp conformance/deflate.cpp conformance/encoding.cpp conformance/levels.cpp
  conformance/matches.cpp conformance/ordinary.cpp conformance/suite.cpp conformance/vectors.cpp
  conformance/parquet.cpp conformance/writers.cpp conformance/zstd.cpp parquet/suite.cpp)
target_link_libraries(cudec_conformance PUBLIC cudec_parquet_files Catch2::Catch2WithMain OpenSSL::Crypto)
target_compile_options(cudec_conformance PRIVATE -O1) # compiles in half the time
set(common_headers <catch2/catch_test_macros.hpp> <cudec/cudec.hpp> <random>)
target_precompile_headers(cudec_conformance PRIVATE ${common_headers})

add_executable(cudec_gpu_tests
  gpu/arrays.cu gpu/batch.cu gpu/chains.cu gpu/columns.cpp gpu/containers.cu gpu/deflate.cu
  gpu/device_tasks.cu gpu/encoders.cu gpu/head_start.cu gpu/in_kernel.cu gpu/instances.cu
  gpu/large_arrays.cu gpu/long_streams.cu gpu/mutations.cu gpu/parquet.cu gpu/scale.cu
  gpu/schedulers.cu gpu/streaming.cu gpu/subjects.cu gpu/zstd.cu parquet/gpu.cu)
target_link_libraries(cudec_gpu_tests PRIVATE cudec_conformance cudec_kernels cudec_runtime cudec::c)

add_executable(cudec_link_tests build/linking/main.cpp build/linking/decoder.cu build/linking/memory.cu)
target_link_libraries(cudec_link_tests PRIVATE cudec::cudec cudec_runtime Catch2::Catch2WithMain)

include(protobuf/oracle.cmake)
add_library(cudec_protobuf_suite OBJECT protobuf/suite.cpp)
target_link_libraries(cudec_protobuf_suite PUBLIC cudec_protobuf_oracle Catch2::Catch2WithMain)
target_compile_options(cudec_protobuf_suite PRIVATE -O0)

add_executable(cudec_protobuf_gpu_tests protobuf/gpu.cu)
target_include_directories(cudec_protobuf_gpu_tests PRIVATE ${PROJECT_SOURCE_DIR}/bindings)
target_link_libraries(cudec_protobuf_gpu_tests PRIVATE cudec_protobuf_suite cudec_runtime)

# A build with HIP has only what tests/run-on-gpu runs.
if(CUDEC_BACKEND STREQUAL HIP)
  enable_language(C)
  add_executable(cudec_c_tests build/c_consumer/columns.c build/c_consumer/handles.c build/c_consumer/main.c)
  target_compile_definitions(cudec_c_tests PRIVATE
    PACKAGE_VERSION=${cudec_VERSION_MAJOR}*10000+${cudec_VERSION_MINOR}*100+${cudec_VERSION_PATCH})
  target_link_libraries(cudec_c_tests PRIVATE cudec::c cudec_runtime cudec_kernels) # the last for HIP's library
  # Linking them holds each kernel to the GPU's limits.
  if(CMAKE_HIP_PLATFORM STREQUAL amd)
    add_library(cudec_in_kernel_calls SHARED build/kernels.cu)
    target_link_libraries(cudec_in_kernel_calls PRIVATE cudec::cudec)
  endif()
  return()
endif()

target_sources(cudec_gpu_tests PRIVATE gpu/pools.cu)
target_link_options(cudec_gpu_tests PRIVATE
  LINKER:--wrap=cudaDeviceGetAttribute,--wrap=cudaMallocAsync,--wrap=cudaFreeAsync)
if(nvcomp_FOUND AND nvcomp_VERSION_MAJOR EQUAL 5)
  target_sources(cudec_gpu_tests PRIVATE gpu/nvcomp_encoders.cu)
  target_link_libraries(cudec_gpu_tests PRIVATE nvcomp::nvcomp nvcomp::nvcomp_cpu)
endif()
foreach(program cudec_gpu_tests cudec_protobuf_gpu_tests)
  catch_discover_tests(${program} TEST_PREFIX "GPU: " PROPERTIES ${catch_properties} LABELS gpu)
endforeach()

set(CUDEC_ARROW "" CACHE PATH "Where Apache Arrow 21 is, if the system does not have it")
find_path(CUDEC_ARROW_INCLUDE arrow/c/bridge.h HINTS ${CUDEC_ARROW}/include REQUIRED)
find_library(CUDEC_ARROW_LIBRARY NAMES libarrow.so.2100 arrow HINTS ${CUDEC_ARROW} REQUIRED)
find_library(CUDEC_PARQUET_LIBRARY NAMES libparquet.so.2100 parquet HINTS ${CUDEC_ARROW} REQUIRED)

add_executable(cudec_host_tests
  emulated/arrays.cpp emulated/columns.cpp emulated/containers.cpp emulated/deflate.cpp
  emulated/huge_spans.cpp emulated/limits.cpp emulated/long_streams.cpp emulated/schedulers.cpp
  emulated/parquet.cpp emulated/selection.cpp
  emulated/self_test.cpp emulated/stored.cpp emulated/stored_data.cpp
  emulated/subjects.cpp emulated/teams.cpp emulated/wide_copies.cpp
  emulated/work.cpp emulated/zstd.cpp parquet/emulated.cpp parquet/schemas.cpp
  unit/chains.cpp unit/choices.cpp unit/containers.cpp unit/core.cpp unit/deflate.cpp unit/differences.cpp
  unit/encoders.cpp unit/fastlanes.cpp unit/host_batch.cpp unit/padding.cpp unit/parquet.cpp unit/plan.cpp
  unit/descriptions.cpp unit/descriptors.cpp unit/stored_data.cpp unit/waves.cpp unit/zstd.cpp)
target_include_directories(cudec_host_tests SYSTEM PRIVATE ${CUDEC_ARROW_INCLUDE})
target_link_libraries(cudec_host_tests PRIVATE cudec_conformance cudec_emulator cudec::c ${CUDEC_ARROW_LIBRARY}
                                               ${CUDEC_PARQUET_LIBRARY})
target_precompile_headers(cudec_host_tests PRIVATE ${common_headers})
catch_discover_tests(cudec_host_tests PROPERTIES ${catch_properties})

add_subdirectory(build)
add_subdirectory(protobuf)
if(CUDEC_BUILD_TOOL)
  add_subdirectory(tool)
endif()
if(CUDEC_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(CUDEC_BUILD_JAVA)
  add_subdirectory(java)
endif()
if(CUDEC_BUILD_C_API AND CUDEC_BUILD_PYTHON)
  add_subdirectory(nvcomp)
endif()
