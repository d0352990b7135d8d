// An allocator of the host's whose memory holds rubbish, as a GPU's may.
#pragma once

#include <cstring>
#include <cudec/protobuf/memory.hpp>

namespace test {

struct dirty_allocator : cudec::protobuf::host_allocator {
  static void* allocate(std::size_t size) {
    return std::memset(host_allocator::allocate(size), 0xa5, size);
  }
};

} // namespace test
