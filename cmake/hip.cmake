# Builds cudec's own programs with HIP: for AMD's GPUs, or with CMAKE_HIP_PLATFORM=nvidia to test that
# back end on NVIDIA's.
if(CMAKE_VERSION VERSION_LESS 3.28)
  message(FATAL_ERROR "CUDEC_BACKEND=HIP needs CMake 3.28 or later")
endif()
if(CUDEC_BUILD_PYTHON OR CUDEC_BUILD_JAVA)
  message(FATAL_ERROR "The Python package and the jar need CUDEC_BACKEND=CUDA")
endif()
enable_language(HIP)
set(CMAKE_HIP_EXTENSIONS OFF)

# It lets a program that calls CUDA's runtime compile as it is. The library does without.
add_library(cudec_runtime INTERFACE)
if(CMAKE_HIP_PLATFORM STREQUAL nvidia)
  set(nvcc_language HIP)
  add_compile_definitions(CUDEC_DETAIL_HIP_ON_NVIDIA __HIP_PLATFORM_NVIDIA__)
  target_include_directories(cudec_runtime SYSTEM INTERFACE ${CMAKE_HIP_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  link_libraries(cuda)
else()
  target_include_directories(cudec_runtime SYSTEM INTERFACE ${CMAKE_CURRENT_LIST_DIR}/hipify
                             ${CMAKE_HIP_COMPILER_ROCM_ROOT}/include)
  target_compile_options(cudec_runtime INTERFACE "$<$<COMPILE_LANGUAGE:HIP>:SHELL:-include cuda_runtime.h>")
endif()

# The same files hold the kernels of both back ends.
function(cudec_compile_as_hip folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cu$")
    list(TRANSFORM sources PREPEND ${folder}/)
    set_property(SOURCE ${sources} DIRECTORY ${folder} PROPERTY LANGUAGE HIP)
  endforeach()
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(inner ${folders})
    cudec_compile_as_hip(${inner})
  endforeach()
endfunction()
cmake_language(DEFER CALL cudec_compile_as_hip ${PROJECT_SOURCE_DIR})
