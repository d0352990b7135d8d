# A user's project. It sets no language standard and finds nothing but cudec.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX CUDA)

if(WAY STREQUAL find_package)
  find_package(cudec 0.1 CONFIG REQUIRED)
elseif(WAY STREQUAL add_subdirectory)
  add_subdirectory(${CHECKOUT} cudec)
else()
  include(FetchContent)
  FetchContent_Declare(cudec GIT_REPOSITORY file://${CHECKOUT} GIT_TAG HEAD)
  FetchContent_MakeAvailable(cudec)
endif()

if(TARGET cudec_host_tests OR TARGET cudec_demo OR TARGET cudec_bench)
  message(FATAL_ERROR "cudec added its own programs to a user's build")
endif()

add_executable(consumer main.cpp kernels.cu)
target_link_libraries(consumer PRIVATE cudec::cudec)
