include(../libraries.cmake)

function(add_fuzzer name format group)
  add_executable(${name} fuzz.cpp)
  target_compile_definitions(${name} PRIVATE CUDEC_FUZZ_FORMAT=${format} CUDEC_FUZZ_GROUP=${group})
  target_compile_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${name} PRIVATE cudec_emulator cudec_oracles)
endfunction()

foreach(format lz4 snappy)
  add_fuzzer(cudec_fuzz_${format}_warp ${format}_format emulated_warp)
  add_fuzzer(cudec_fuzz_${format}_block ${format}_format emulated_block<96>)
endforeach()
