if(NOT TARGET cudec::cudec)
  include("${CMAKE_CURRENT_LIST_DIR}/cudec-targets.cmake")
endif()

# The C library alone needs neither C++ nor CCCL.
if("c" IN_LIST cudec_FIND_COMPONENTS AND NOT TARGET cudec::c)
  set(cudec_FOUND FALSE)
  set(cudec_NOT_FOUND_MESSAGE "cudec was installed without -DCUDEC_BUILD_C_API=ON")
elseif(TARGET cudec::c AND NOT CMAKE_CXX_COMPILER_LOADED AND NOT CMAKE_CUDA_COMPILER_LOADED
       AND NOT CMAKE_HIP_COMPILER_LOADED AND CMAKE_C_COMPILER_LOADED)
  # A project in C alone can mean nothing else by it.
  target_link_libraries(cudec::cudec INTERFACE cudec::c)
elseif(NOT cudec_FIND_COMPONENTS STREQUAL "c")
  include("${CMAKE_CURRENT_LIST_DIR}/requirements.cmake")
  cudec_choose_backend()
  cudec_add_requirements(cudec::cudec)
endif()
