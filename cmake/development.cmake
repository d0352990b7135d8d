# Settings for cudec's own programs. None of them reaches a user's build.
option(CUDEC_WARNINGS_AS_ERRORS "Fail on any compiler warning" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_EXTENSIONS OFF)

# The target cudec_runtime has the runtime's headers, for a program that calls it.
set(nvcc_language NONE)
if(builds_kernels AND CUDEC_BACKEND STREQUAL HIP)
  include(${CMAKE_CURRENT_LIST_DIR}/hip.cmake)
elseif(builds_kernels)
  if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "The GPUs to build for")
  endif()
  enable_language(CUDA)
  set(nvcc_language CUDA)
  # CMake links the runtime by itself. FindCUDAToolkit would want a libcudart.so, which pip's lacks.
  add_library(cudec_runtime INTERFACE)
  target_include_directories(cudec_runtime SYSTEM INTERFACE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
endif()
set(is_nvcc $<COMPILE_LANGUAGE:${nvcc_language}>)

set(warnings -Wall -Wextra -Wconversion -Wshadow)
if(CUDEC_WARNINGS_AS_ERRORS)
  list(APPEND warnings -Werror)
  add_compile_options($<${is_nvcc}:--Werror=all-warnings>)
endif()
list(JOIN warnings "$<COMMA>" host_warnings)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings};-Wpedantic>"
                    "$<$<COMPILE_LANG_AND_ID:HIP,Clang>:${warnings}>"
                    "$<${is_nvcc}:-Xcompiler=${host_warnings}>")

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
if(CUDEC_BACKEND STREQUAL CUDA AND (CUDEC_BUILD_TESTS OR CUDEC_BUILD_BENCHMARK))
  find_package(nvcomp CONFIG QUIET)
  if(nvcomp_VERSION VERSION_LESS 5.1)
    set(nvcomp_FOUND OFF)
  endif()
endif()
