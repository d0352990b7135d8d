#include <cudec/cudec.hpp>

int main() {
  const char block[] = {0x20, 'o', 'k'};
  char text[2] = {};
  cudec::result outcome{};
  const cudec::status ran = cudec::batch_decoder<cudec::lz4_block>{}.decode(
      cudec::equal_chunks(block, 3, 3), cudec::equal_chunks(text, 2, 2), &outcome, cudec::on_host);
  return ran == cudec::status::ok && outcome == cudec::success(2) && text[1] == 'k' ? 0 : 1;
}
