# One program, which is compiled against nvCOMP's headers, and linked with nvCOMP and with the static form.
# The release is the wheel's that cuDF requires.
execute_process(COMMAND ${Python_EXECUTABLE} -c "import nvidia.libnvcomp as wheel; print(wheel.__path__[0])"
                OUTPUT_VARIABLE wheel OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
add_library(cudec_nvcomp_cases OBJECT cudec_only.cpp either.cpp)
target_compile_options(cudec_nvcomp_cases PRIVATE -O1)
target_include_directories(cudec_nvcomp_cases SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} ${wheel}/include)
target_link_libraries(cudec_nvcomp_cases PUBLIC cudec_oracles Catch2::Catch2WithMain)

add_executable(cudec_nvcomp_tests)
# It uses none of the kernels, but they bring CUDA's runtime.
target_link_libraries(cudec_nvcomp_tests PRIVATE cudec_nvcomp_cases ${wheel}/lib64/libnvcomp.so.5 cudec_kernels)
add_executable(cudec_nvcomp_tests_static)
target_link_libraries(cudec_nvcomp_tests_static PRIVATE cudec_nvcomp_cases cudec_nvcomp_static)

set(command ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/run ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_test(NAME "nvCOMP's interface" COMMAND ${command} host)
add_test(NAME "GPU: nvCOMP's interface" COMMAND ${command} gpu)
set_tests_properties("GPU: nvCOMP's interface" PROPERTIES SKIP_RETURN_CODE ${skipped} LABELS gpu)
