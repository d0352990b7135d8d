# A user's project in HIP. It sets no language standard, and names no back end.
cmake_minimum_required(VERSION 3.28)
project(consumer LANGUAGES CXX HIP)

add_subdirectory(${CHECKOUT} cudec)

add_executable(consumer main.cpp batches.hip in_kernel.hip)
target_compile_options(consumer PRIVATE -Wall -Wextra -Wconversion -Wshadow -Werror)
target_include_directories(consumer SYSTEM PRIVATE ${CMAKE_HIP_COMPILER_ROCM_ROOT}/include)
target_link_libraries(consumer PRIVATE cudec::cudec)
