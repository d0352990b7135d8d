# A project in C alone, which uses the installed C library.
cmake_minimum_required(VERSION 3.22)
project(c_consumer LANGUAGES C)

find_package(cudec 0.1 CONFIG REQUIRED COMPONENTS c)
find_package(CUDAToolkit REQUIRED) # for the program's own device memory

add_executable(cudec_c_tests columns.c handles.c main.c)
target_compile_options(cudec_c_tests PRIVATE -std=c99 -Wall -Wextra -Wpedantic -Wconversion -Werror)
target_compile_definitions(cudec_c_tests PRIVATE
  PACKAGE_VERSION=${cudec_VERSION_MAJOR}*10000+${cudec_VERSION_MINOR}*100+${cudec_VERSION_PATCH})
target_link_libraries(cudec_c_tests PRIVATE cudec::c CUDA::cudart_static)

# As a program for iderex/cudec finds and links it.
find_package(cudec CONFIG REQUIRED)
add_executable(cudec_c_version version.c)
target_link_libraries(cudec_c_version PRIVATE cudec::cudec)
