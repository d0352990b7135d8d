# What the tests and the fuzzers share.
include_guard(GLOBAL)
set(tests ${CMAKE_CURRENT_LIST_DIR})

pkg_check_modules(filters REQUIRED IMPORTED_TARGET blosc hdf5-serial libxxhash)
find_library(CUDEC_BITSHUFFLE h5bshuf PATH_SUFFIXES hdf5/serial/plugins REQUIRED)

add_library(cudec_oracles STATIC
  ${tests}/formats/block_lists.cpp ${tests}/formats/blosc.cpp ${tests}/formats/filters.cpp
  ${tests}/arrays/invent.cpp ${tests}/arrays/reference.cpp ${tests}/formats/chains.cpp
  ${tests}/formats/deflate.cpp ${tests}/formats/deflate_invent.cpp
  ${tests}/formats/deflate_rules.cpp ${tests}/formats/deflate_writer.cpp
  ${tests}/formats/framings.cpp ${tests}/formats/lz4_frame.cpp
  ${tests}/formats/gdeflate.cpp ${tests}/formats/gdeflate_reference.cpp
  ${tests}/formats/integers.cpp ${tests}/formats/long_streams.cpp ${tests}/formats/lz4.cpp
  ${tests}/formats/parquet.cpp ${tests}/formats/snappy.cpp
  ${tests}/formats/zstd.cpp ${tests}/formats/zstd_invent.cpp ${tests}/formats/zstd_rules.cpp
  ${tests}/formats/zstd_writer.cpp ${tests}/formats/toy.cpp)
target_include_directories(cudec_oracles PUBLIC ${tests})
target_precompile_headers(cudec_oracles PRIVATE <functional> <random> <span>)
target_link_libraries(cudec_oracles PUBLIC cudec::cudec PkgConfig::lz4 PkgConfig::snappy
                                           PkgConfig::deflate PkgConfig::zstd PkgConfig::filters
                                           ${CUDEC_BITSHUFFLE})

add_library(cudec_parquet_files STATIC ${tests}/parquet/file.cpp ${tests}/parquet/invent.cpp ${tests}/parquet/writer.cpp)
target_link_libraries(cudec_parquet_files PUBLIC cudec_oracles)
target_compile_options(cudec_parquet_files PRIVATE -O1)

# Whatever links the emulator is built with the sanitizers. It is not itself, which is much faster.
find_package(Boost CONFIG REQUIRED COMPONENTS context)
add_library(cudec_emulator STATIC ${tests}/emulated/emulator.cpp ${tests}/emulated/fenced_buffer.cpp)
target_include_directories(cudec_emulator PUBLIC ${tests})
target_link_libraries(cudec_emulator PUBLIC cudec::cudec PRIVATE Boost::context)

target_compile_options(cudec_emulator PUBLIC -fno-omit-frame-pointer) # it compares calls

set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(cudec_emulator INTERFACE -O1 -g1 ${sanitizers}
  # This would copy a barrier's call into both arms of a branch, which AMD's rules then take for two.
  $<$<CXX_COMPILER_ID:GNU>:-fno-thread-jumps>
  # Every check becomes a call, which fenced_buffer.cpp intercepts.
  $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>
  # This would keep GCC's locals out of registers. The fuzzers, built by Clang, have the check.
  $<$<CXX_COMPILER_ID:GNU>:-fno-sanitize-address-use-after-scope>
  $<$<CXX_COMPILER_ID:Clang>:-fsanitize-address-outline-instrumentation>)
target_link_options(cudec_emulator INTERFACE ${sanitizers})
foreach(size 1 2 4 8 16)
  target_link_options(cudec_emulator
                      INTERFACE LINKER:--wrap=__asan_load${size},--wrap=__asan_store${size})
endforeach()
