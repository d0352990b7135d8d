# The module `cudec._native`. In the build tree, `python/` is a folder to put on the PYTHONPATH.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
set(Python_EXECUTABLE ${Python_EXECUTABLE} PARENT_SCOPE)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 3.1 CONFIG REQUIRED)

# The warnings are not for nanobind's own sources.
get_directory_property(warnings COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
nanobind_add_module(cudec_python STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS native/arrow.cpp native/call.cpp
  native/coding.cpp native/files.cpp native/frames.cpp native/gpu.cpp native/interchange.cpp native/module.cpp
  native/parquet.cpp native/placement.cu native/protobuf.cpp native/recognition.cpp native/steps.cpp)
target_compile_options(cudec_python PRIVATE ${warnings})
target_include_directories(cudec_python SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_link_libraries(cudec_python PRIVATE cudec::c cudec::cudec)
set(package ${PROJECT_BINARY_DIR}/python/cudec)
set_target_properties(cudec_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package}
                      CUDA_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN/lib)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cudec cudec/*.py*)
file(MAKE_DIRECTORY ${package}/lib)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/cudec-nvcomp ${package}/lib/cudec-nvcomp SYMBOLIC)
foreach(source ${sources})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/cudec/${source} ${package}/${source} SYMBOLIC)
endforeach()

if(SKBUILD)
  # A wheel holds no links, and needs nothing of the machine but its C and C++ runtimes.
  install(TARGETS cudec_python DESTINATION cudec COMPONENT python)
  install(FILES $<TARGET_FILE:cudec_c> RENAME $<TARGET_SONAME_FILE_NAME:cudec_c> DESTINATION cudec/lib COMPONENT python)
  install(TARGETS cudec_tool RUNTIME_DEPENDENCY_SET zip DESTINATION cudec/bin COMPONENT python)
  install(RUNTIME_DEPENDENCY_SET zip DESTINATION cudec/lib COMPONENT python
          PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|cudec|dl|gcc_s|m|pthread|rt|stdc\\+\\+))\\.so")
endif()
