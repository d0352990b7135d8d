# The codecs' kernels, compiled once, and the C library over them.
function(cudec_add_part name type)
  add_library(${name} ${type} EXCLUDE_FROM_ALL ${ARGN})
  # By default, only PTX is compressed.
  target_compile_options(${name} PRIVATE $<${is_nvcc}:-Xfatbin=-compress-all>)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
    target_compile_options(${name} PRIVATE $<${is_nvcc}:--compress-mode=size>)
  endif()
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                           ${CUDEC_BACKEND}_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

cudec_add_part(cudec_kernels STATIC framing_kernels.cu stage_kernels.cu deflate_kernels.cu
               framing_encoding_kernels.cu encoding_kernels.cu
               lz4_kernels.cu snappy_kernels.cu zstd_kernels.cu)
target_include_directories(cudec_kernels INTERFACE ..)
target_link_libraries(cudec_kernels PUBLIC cudec::cudec)

# The tool holds these objects itself, so that it is one file.
cudec_add_part(cudec_c_objects OBJECT stages.cpp chain_kernels.cu codecs.cpp description.cpp device.cu
               errors.cpp formats.cpp parquet.cu protobuf.cu recognition.cpp stepwise.cpp stream_ctx.cu streams.cpp
               tile_streams.cpp)
target_link_libraries(cudec_c_objects PUBLIC cudec_kernels)

add_library(cudec_c SHARED $<TARGET_OBJECTS:cudec_c_objects>)
add_library(cudec::c ALIAS cudec_c)
target_link_libraries(cudec_c PRIVATE cudec_kernels)
target_link_options(cudec_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# The names of its local symbols would be a seventh of it.
target_link_options(cudec_c PRIVATE $<$<CONFIG:Release>:LINKER:--discard-all>)
target_include_directories(cudec_c PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
if(CMAKE_HIP_PLATFORM STREQUAL amd AND CUDEC_BACKEND STREQUAL HIP)
  target_compile_definitions(cudec_c INTERFACE __HIP_PLATFORM_AMD__=1) # for the type of a stream
endif()
set_target_properties(cudec_c PROPERTIES OUTPUT_NAME cudec EXPORT_NAME c
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
if(CUDEC_BUILD_C_API)
  install(TARGETS cudec_c EXPORT cudec-targets)
  install(FILES ${PROJECT_SOURCE_DIR}/include/cudec.h TYPE INCLUDE)
else()
  set_target_properties(cudec_c PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
