find_package(CLI11 CONFIG REQUIRED)
find_path(CUDEC_ZIP_INCLUDE zip.h REQUIRED)
find_library(CUDEC_ZIP_LIBRARY zip REQUIRED)

add_executable(cudec_tool access.cpp advice.cpp archive.cpp arguments.cpp containers.cpp decoders.cpp
                          encoding.cpp formats.cpp job.cpp main.cpp sink.cpp source.cpp steps.cpp)
target_compile_definitions(cudec_tool PRIVATE CUDEC_TOOL_VERSION="${PROJECT_VERSION}")
target_include_directories(cudec_tool SYSTEM PRIVATE ${CUDEC_ZIP_INCLUDE})
target_link_libraries(cudec_tool PRIVATE cudec_runtime CLI11::CLI11 ${CUDEC_ZIP_LIBRARY})
set_target_properties(cudec_tool PROPERTIES OUTPUT_NAME cudec)
if(SKBUILD)
  # It shares the package's kernels. Unlike a RUNPATH, an RPATH also finds what libzip needs.
  target_link_libraries(cudec_tool PRIVATE cudec::c cudec_kernels)
  target_link_options(cudec_tool PRIVATE LINKER:--disable-new-dtags)
  set_target_properties(cudec_tool PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
else()
  target_link_libraries(cudec_tool PRIVATE cudec_c_objects)
  install(TARGETS cudec_tool)
endif()
