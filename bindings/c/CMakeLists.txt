# The kernels of the byte formats, compiled once, and the C library over them.
set(position_independent_and_hidden POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                    CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_library(cudec_byte_formats STATIC EXCLUDE_FROM_ALL deflate_kernels.cu encoding_kernels.cu
                                                       lz4_kernels.cu snappy_kernels.cu zstd_kernels.cu)
target_include_directories(cudec_byte_formats INTERFACE ..)
target_compile_options(cudec_byte_formats PRIVATE -Xfatbin=-compress-all) # by default, only PTX is
target_link_libraries(cudec_byte_formats PUBLIC cudec::cudec)
set_target_properties(cudec_byte_formats PROPERTIES ${position_independent_and_hidden})

if(CUDEC_BUILD_C_API)
  add_library(cudec_c SHARED batches.cu streams.cpp tile_streams.cpp)
  add_library(cudec::c ALIAS cudec_c)
  target_link_libraries(cudec_c PRIVATE cudec_byte_formats)
  target_link_options(cudec_c PRIVATE LINKER:--exclude-libs,ALL)
  target_include_directories(cudec_c PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  set_target_properties(cudec_c PROPERTIES ${position_independent_and_hidden} OUTPUT_NAME cudec
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} EXPORT_NAME c
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  install(TARGETS cudec_c EXPORT cudec-targets)
  install(FILES ${PROJECT_SOURCE_DIR}/include/cudec.h TYPE INCLUDE)
endif()
