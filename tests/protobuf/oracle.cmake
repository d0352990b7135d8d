# What the protobuf tests and fuzzers share.
include_guard(GLOBAL)
set(here ${CMAKE_CURRENT_LIST_DIR})
add_library(cudec_protobuf_oracle STATIC ${here}/columns.cpp ${here}/invent.cpp ${here}/oracle.cpp
                                         ${here}/subject.cpp)
target_include_directories(cudec_protobuf_oracle PUBLIC ${here}/..)
target_compile_options(cudec_protobuf_oracle PRIVATE -O1) # compiles in half the time
target_link_libraries(cudec_protobuf_oracle PUBLIC cudec::cudec PRIVATE PkgConfig::protobuf)
