find_package(CLI11 CONFIG REQUIRED)
find_package(CUDAToolkit REQUIRED)

add_executable(cudec_tool containers.cpp decoders.cpp encoding.cpp files.cpp formats.cpp job.cpp
                          main.cpp pieces.cpp)
target_compile_definitions(cudec_tool PRIVATE CUDEC_TOOL_VERSION="${PROJECT_VERSION}")
target_link_libraries(cudec_tool PRIVATE cudec_byte_formats CLI11::CLI11 CUDA::cudart_static)
set_target_properties(cudec_tool PROPERTIES OUTPUT_NAME cudec)
install(TARGETS cudec_tool)
