# Settings for cudec's own programs. None of them reaches a user's build.
option(CUDEC_WARNINGS_AS_ERRORS "Fail on any compiler warning" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_EXTENSIONS OFF)

if(builds_kernels)
  if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "The GPUs to build for")
  endif()
  enable_language(CUDA)
endif()

set(warnings -Wall -Wextra -Wconversion -Wshadow)
if(CUDEC_WARNINGS_AS_ERRORS)
  list(APPEND warnings -Werror)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()
list(JOIN warnings "$<COMMA>" host_warnings)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings};-Wpedantic>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${host_warnings};-lineinfo>")

if(CUDEC_BUILD_TESTS OR CUDEC_BUILD_EXAMPLES OR CUDEC_BUILD_BENCHMARK OR CUDEC_BUILD_FUZZERS)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(lz4 REQUIRED IMPORTED_TARGET liblz4)
endif()
if(CUDEC_BUILD_TESTS OR CUDEC_BUILD_BENCHMARK OR CUDEC_BUILD_FUZZERS)
  pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate zlib)
  pkg_check_modules(protobuf REQUIRED IMPORTED_TARGET protobuf)
  pkg_check_modules(snappy REQUIRED IMPORTED_TARGET snappy)
  pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd>=1.5.7) # older ones refuse valid frames
endif()
if(CUDEC_BUILD_TESTS OR CUDEC_BUILD_BENCHMARK)
  find_package(nvcomp 5.1 CONFIG QUIET)
endif()
