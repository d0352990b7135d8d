find_package(CLI11 CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)

add_executable(cudec_tool access.cpp advice.cpp archive.cpp arguments.cpp containers.cpp decoders.cpp
                          encoding.cpp formats.cpp frames.cpp job.cpp main.cpp members.cpp sink.cpp
                          source.cpp)
target_compile_definitions(cudec_tool PRIVATE CUDEC_TOOL_VERSION="${PROJECT_VERSION}")
# The kernels bring the runtime. FindCUDAToolkit would want a libcudart.so, which pip's lacks.
target_include_directories(cudec_tool SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_link_libraries(cudec_tool PRIVATE cudec_c_objects CLI11::CLI11 PkgConfig::zip)
set_target_properties(cudec_tool PROPERTIES OUTPUT_NAME cudec)
install(TARGETS cudec_tool)
