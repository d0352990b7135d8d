foreach(example batch demo filter_sum from_nvcomp in_kernel messages own_codec posting_lists)
  add_executable(cudec_${example} ${example}.cu)
  target_link_libraries(cudec_${example} PRIVATE cudec::cudec cudec_runtime PkgConfig::lz4)
endforeach()
