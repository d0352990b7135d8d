# What cudec's users need: C++20 and CCCL. Both depend on the machine that builds the user's code,
# so an installed package runs this there, in place of exporting what it found.
function(cudec_add_requirements target)
  get_filename_component(nvcc_folder "${CMAKE_CUDA_COMPILER}" DIRECTORY)
  find_package(CCCL CONFIG REQUIRED COMPONENTS libcudacxx
               HINTS "${nvcc_folder}/.." ${CUDAToolkit_ROOT} PATHS /usr/local/cuda)
  target_link_libraries(${target} INTERFACE $<BUILD_INTERFACE:libcudacxx::libcudacxx>)

  target_compile_features(${target} INTERFACE $<BUILD_INTERFACE:cxx_std_20>)
  if(CMAKE_VERSION VERSION_LESS 3.25.2) # which is the first to know nvcc's C++20
    target_compile_options(${target}
                           INTERFACE $<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>>)
  else()
    target_compile_features(${target} INTERFACE $<BUILD_INTERFACE:cuda_std_20>)
  endif()
endfunction()
