# Tests of how the library compiles, links and installs.

# Every header stands alone in plain C++, and in CUDA too if that changes what it says.
set(include ${PROJECT_SOURCE_DIR}/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${include} ${include}/*.hpp)
add_library(cudec_headers_alone OBJECT)
target_link_libraries(cudec_headers_alone PRIVATE cudec::cudec)
# Parsing these takes most of the time. They would hide a missing core/config.hpp, hence the check.
target_precompile_headers(cudec_headers_alone PRIVATE <cuda/std/span> <cuda/std/utility>)
foreach(header ${headers})
  set(languages cpp)
  file(READ ${include}/${header} text)
  if(text MATCHES "__CUDA|CUDEC_DETAIL_(CUDA|GPU_COMPILER|ON_GPU|SM)")
    list(APPEND languages cu)
  endif()
  set(check "")
  if(text MATCHES CUDEC_DETAIL_ABI)
    set(check "#ifndef CUDEC_DETAIL_ABI\n#error It lacks core/config.hpp\n#endif\n")
  endif()
  foreach(language ${languages})
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${header}.${language})
    file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n${check}")
    target_sources(cudec_headers_alone PRIVATE ${source})
  endforeach()
endforeach()
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/cudec/core/config.hpp.cpp
                            PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

add_test(NAME "with no device, a call is a cuda_error" COMMAND cudec_link_tests [no-device])
add_test(NAME "GPU: a .cpp file calls a decoder from a .cu file" COMMAND cudec_link_tests [device])
set_tests_properties("with no device, a call is a cuda_error"
                     PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)
set_tests_properties("GPU: a .cpp file calls a decoder from a .cu file"
                     PROPERTIES SKIP_REGULAR_EXPRESSION ${catch_skipped} LABELS gpu)

function(add_diagnostic_test mistake message)
  add_library(cudec_${mistake} OBJECT EXCLUDE_FROM_ALL mistakes.cpp)
  target_compile_definitions(cudec_${mistake} PRIVATE ${mistake})
  target_link_libraries(cudec_${mistake} PRIVATE cudec::cudec)
  set(name "for ${mistake}, the compiler says: ${message}")
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} -t cudec_${mistake})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "assertion failed[^\n]*${message}"
                                          RESOURCE_LOCK build_folder)
endfunction()
add_diagnostic_test(WITHOUT_STORAGE "a codec needs a trivial member type")
add_diagnostic_test(WITHOUT_DECODE "a codec needs .result decode.group")
add_diagnostic_test(WITHOUT_DECODED_SIZE "a codec needs .result decoded_size")
add_diagnostic_test(WITHOUT_BOUND "but the last needs .std::size_t max_encoded_bytes")
add_diagnostic_test(EMPTY_CHAIN "a chain needs at least one stage")
add_diagnostic_test(NOT_A_STAGE "every stage of a chain must be a decoder")
add_diagnostic_test(MIXED_WIDTHS "reads integers of another width")
add_diagnostic_test(WIDE_COMPOSITE "the parts of a composite hold 32-bit values")
add_diagnostic_test(NO_ENCODER "an encoder needs .storage., .encode.")
add_diagnostic_test(HALF_DERIVED "a codec needs a trivial member type")

# These give one error and no more.
foreach(mistake ARRAY_AS_SPAN CONST_SPAN CONST_CHUNKS FLOAT_DELTA)
  set(message "an output must not be const")
  if(mistake STREQUAL ARRAY_AS_SPAN)
    set(message "inputs and outputs are spans")
  elseif(mistake STREQUAL FLOAT_DELTA)
    set(message "this stage takes integers")
  endif()
  add_diagnostic_test(${mistake} ${message})
  set_tests_properties("for ${mistake}, the compiler says: ${message}"
                       PROPERTIES FAIL_REGULAR_EXPRESSION " error: .* error: ")
endforeach()

set(prefix ${CMAKE_CURRENT_BINARY_DIR}/installed)
add_test(NAME "it installs" COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
set_tests_properties("it installs" PROPERTIES FIXTURES_SETUP installed)
foreach(way find_package add_subdirectory FetchContent)
  add_test(NAME "a project can use it through ${way}"
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consume ${CMAKE_COMMAND} -G ${CMAKE_GENERATOR} -DWAY=${way}
            -DCHECKOUT=${PROJECT_SOURCE_DIR} -DCMAKE_PREFIX_PATH=${prefix}
            -DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER} -DCMAKE_CUDA_ARCHITECTURES=75)
endforeach()
set_tests_properties("a project can use it through find_package" PROPERTIES FIXTURES_REQUIRED installed)
if(NOT EXISTS ${PROJECT_SOURCE_DIR}/.git)
  set_tests_properties("a project can use it through FetchContent" PROPERTIES DISABLED ON)
endif()

add_test(NAME "nvcc needs only the include folder"
         COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 -arch=sm_75 -I${include} -o nvcc_alone.o
                 -c ${CMAKE_CURRENT_SOURCE_DIR}/linking/decoder.cu)
# The GPU tests generate such kernels' code. Only the front ends treat a template differently.
add_test(NAME "the manual's kernel compiles for every codec and group"
         COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 -arch=compute_75 -I${include} --Werror=all-warnings
                 --fdevice-syntax-only -o kernels.o -c ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu)

find_library(CUDEC_NVRTC nvrtc HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} NO_DEFAULT_PATH)
if(CUDEC_NVRTC)
  add_executable(cudec_nvrtc nvrtc.cpp)
  target_include_directories(cudec_nvrtc SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_link_libraries(cudec_nvrtc PRIVATE ${CUDEC_NVRTC})
  set(toolkit_includes ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  list(TRANSFORM toolkit_includes REPLACE "(.+)" "-I\\1;-I\\1/cccl")
  add_test(NAME "NVRTC compiles the manual's kernel for every codec and group"
           COMMAND cudec_nvrtc ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu -std=c++20 -default-device
                   -arch=compute_75 -fdevice-syntax-only -I${include} ${toolkit_includes})
else()
  message(STATUS "This toolkit has no NVRTC, so that is not tested")
endif()

if(CUDEC_BUILD_EXAMPLES)
  add_executable(cudec_old_gpu_demo old_gpu.cpp $<TARGET_OBJECTS:cudec_demo>)
  set_target_properties(cudec_old_gpu_demo PROPERTIES LINKER_LANGUAGE CUDA)
  target_include_directories(cudec_old_gpu_demo SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_link_libraries(cudec_old_gpu_demo PRIVATE PkgConfig::lz4)
  target_link_options(cudec_old_gpu_demo PRIVATE
    LINKER:--wrap=cudaDriverGetVersion,--wrap=cudaGetDeviceProperties,--wrap=cudaGetDeviceProperties_v2)
  foreach(part GPU driver)
    add_test(NAME "the demo runs on the host if the ${part} is too old"
             COMMAND cudec_old_gpu_demo ${PROJECT_SOURCE_DIR}/README.md)
  endforeach()
  set_tests_properties("the demo runs on the host if the GPU is too old" PROPERTIES
    PASS_REGULAR_EXPRESSION "capability 6.1, and cudec needs 7.5.*verified on one CPU thread")
  set_tests_properties("the demo runs on the host if the driver is too old" PROPERTIES
    ENVIRONMENT OLD_DRIVER=1 PASS_REGULAR_EXPRESSION "CUDA 11.4, which is too old.*verified on one CPU thread")
endif()

if(CUDEC_BUILD_C_API)
  set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/cudec_c_tests)
  get_filename_component(toolkit ${CMAKE_CUDA_COMPILER}/../.. ABSOLUTE)
  add_test(NAME "a C project builds" COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/c_consumer ${CMAKE_CURRENT_BINARY_DIR}/c_consumer
    --build-generator ${CMAKE_GENERATOR}
    --build-options -DCMAKE_PREFIX_PATH=${prefix} -DCUDAToolkit_ROOT=${toolkit}
                    -DCMAKE_RUNTIME_OUTPUT_DIRECTORY=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  add_test(NAME "the C library checks its arguments, and fails with no device"
           COMMAND ${program} no-device)
  add_test(NAME "GPU: a C program uses every entry point" COMMAND ${program})
  set_tests_properties("a C project builds" PROPERTIES FIXTURES_REQUIRED installed FIXTURES_SETUP c)
  set_tests_properties("the C library checks its arguments, and fails with no device"
                       PROPERTIES FIXTURES_REQUIRED c ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)
  set_tests_properties("GPU: a C program uses every entry point"
                       PROPERTIES FIXTURES_REQUIRED c SKIP_RETURN_CODE ${skipped} LABELS gpu)
endif()
