# What cudec's users need: C++20, and with CUDA its CCCL. Both depend on the machine that builds
# the user's code, so an installed package runs this there, in place of exporting what it found.

function(cudec_choose_backend)
  if(NOT CUDEC_BACKEND AND CMAKE_HIP_COMPILER_LOADED AND NOT CMAKE_CUDA_COMPILER_LOADED)
    set(CUDEC_BACKEND HIP PARENT_SCOPE)
  elseif(NOT CUDEC_BACKEND)
    set(CUDEC_BACKEND CUDA PARENT_SCOPE)
  elseif(NOT CUDEC_BACKEND MATCHES "^(CUDA|HIP)$")
    message(FATAL_ERROR "CUDEC_BACKEND is ${CUDEC_BACKEND}, and must be CUDA or HIP")
  endif()
endfunction()

# The folders in which the CUDA toolkit may keep its `include` and `lib`.
function(cudec_toolkit_folders result)
  set(nvcc ${CMAKE_${CUDEC_BACKEND}_COMPILER})
  if(NOT IS_ABSOLUTE "${nvcc}") # the language is not enabled, or not yet
    find_program(cudec_nvcc NAMES ${nvcc} $ENV{CUDACXX} nvcc NO_CACHE PATH_SUFFIXES bin
                 HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT PATHS ENV CUDA_PATH)
    set(nvcc ${cudec_nvcc})
  endif()
  set(roots ${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT})
  if(nvcc)
    file(REAL_PATH ${nvcc} nvcc)
    get_filename_component(root ${nvcc}/../.. ABSOLUTE)
    list(APPEND roots ${root})
  endif()
  set(folders)
  foreach(root ${roots} ${CUDAToolkit_ROOT} $ENV{CUDAToolkit_ROOT})
    file(GLOB targets ${root}/targets/*) # NVIDIA's installers and conda
    list(APPEND folders ${root} ${targets})
  endforeach()
  if(NOT nvcc)
    list(APPEND folders /usr/local/cuda)
  endif()
  set(${result} ${folders} PARENT_SCOPE)
endfunction()

# The project's own CCCL if it has one, or else the toolkit's. The PATH and the system's prefixes may
# lead to another toolkit's.
function(cudec_add_cccl target)
  if(NOT TARGET libcudacxx::libcudacxx)
    cudec_toolkit_folders(folders)
    # Debian's and Ubuntu's CMake does not look in lib64 by itself.
    find_package(CCCL CONFIG QUIET COMPONENTS libcudacxx NO_SYSTEM_ENVIRONMENT_PATH
                 NO_CMAKE_SYSTEM_PATH HINTS ${folders} PATH_SUFFIXES lib64/cmake/cccl)
  endif()
  if(TARGET libcudacxx::libcudacxx)
    target_link_libraries(${target} INTERFACE $<BUILD_INTERFACE:libcudacxx::libcudacxx>)
    return()
  endif()

  # Distributions split CCCL up, and may leave its package files out.
  find_path(CUDEC_CCCL_INCLUDE cuda/std/span HINTS ${CCCL_ROOT} ${folders}
            PATH_SUFFIXES include/cccl include cccl)
  if(NOT CUDEC_CCCL_INCLUDE)
    message(FATAL_ERROR "cudec needs CCCL, which comes with CUDA 12.4 or later. Put nvcc on the "
                        "PATH, or set CUDAToolkit_ROOT or CCCL_ROOT.")
  endif()
  target_include_directories(${target} SYSTEM INTERFACE $<BUILD_INTERFACE:${CUDEC_CCCL_INCLUDE}>)
endfunction()

# Where it is not installed, the headers take the standard library's span.
function(cudec_add_libhipcxx target)
  find_package(libhipcxx CONFIG QUIET HINTS ${CMAKE_HIP_COMPILER_ROCM_ROOT} ENV ROCM_PATH PATHS /opt/rocm)
  if(TARGET libhipcxx::libhipcxx)
    target_link_libraries(${target} INTERFACE $<BUILD_INTERFACE:libhipcxx::libhipcxx>)
  endif()
endfunction()

function(cudec_add_requirements target)
  if(CUDEC_BACKEND STREQUAL HIP AND NOT CMAKE_HIP_PLATFORM STREQUAL nvidia)
    cudec_add_libhipcxx(${target})
    # By this a .cpp file knows that a stream is HIP's.
    target_compile_definitions(${target} INTERFACE $<BUILD_INTERFACE:__HIP_PLATFORM_AMD__=1>)
  else()
    cudec_add_cccl(${target})
  endif()
  target_compile_features(${target} INTERFACE $<BUILD_INTERFACE:cxx_std_20> $<BUILD_INTERFACE:hip_std_20>)
  if(CMAKE_VERSION VERSION_LESS 3.25.2) # which is the first to know nvcc's C++20
    target_compile_options(${target}
                           INTERFACE $<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>>)
  else()
    target_compile_features(${target} INTERFACE $<BUILD_INTERFACE:cuda_std_20>)
  endif()
endfunction()
