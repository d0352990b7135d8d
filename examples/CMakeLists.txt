foreach(example batch in_kernel demo)
  add_executable(cudec_${example} ${example}.cu)
  target_link_libraries(cudec_${example} PRIVATE cudec::cudec PkgConfig::lz4)
endforeach()
