include(../libraries.cmake)

function(add_fuzzer name source)
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${name} PRIVATE cudec_emulator cudec_oracles)
endfunction()

function(add_stream_fuzzer name format group)
  add_fuzzer(cudec_fuzz_${name} streams.cpp)
  target_compile_definitions(cudec_fuzz_${name}
                             PRIVATE CUDEC_FUZZ_FORMAT=${format} CUDEC_FUZZ_GROUP=${group})
endfunction()

foreach(format lz4 snappy zstd)
  add_stream_fuzzer(${format}_warp ${format}_format emulated_warp)
  add_stream_fuzzer(${format}_block ${format}_format emulated_block<96>)
endforeach()
add_stream_fuzzer(genie format_of<codecs::fused> emulated_block<96>)
add_stream_fuzzer(leb128 format_of<codecs::wide> emulated_warp)
add_fuzzer(cudec_fuzz_fastlanes arrays.cpp)
