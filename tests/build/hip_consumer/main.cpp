// In plain C++, a call takes a hipStream_t. It decodes on a GPU, or fails with none.
#include <hip/hip_runtime_api.h>

#include <cudec/cudec.hpp>

namespace {

struct batch {
  char block[3] = {0x20, 'o', 'k'};
  char text[2] = {};
  cudec::result outcome{};

  cudec::status decode(hipStream_t stream) {
    return cudec::batch_decoder<cudec::lz4_block>{}.decode(
        cudec::equal_chunks(block, 3, 3), cudec::equal_chunks(text, 2, 2), &outcome, stream);
  }
};

} // namespace

int main() {
  batch* pinned = nullptr;
  if (hipHostMalloc(&pinned, sizeof(batch)) != hipSuccess)
    return batch{}.decode(nullptr) == cudec::status::cuda_error ? 0 : 1;
  *pinned = {};
  const bool ran =
      pinned->decode(nullptr) == cudec::status::ok && hipDeviceSynchronize() == hipSuccess;
  return ran && pinned->outcome == cudec::success(2) && pinned->text[1] == 'k' ? 0 : 1;
}
