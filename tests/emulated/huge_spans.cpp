// Spans whose sizes do not fit 32 bits. Only their ends are ever touched.
#include <sys/mman.h>

#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <cudec/core/decoder.hpp>
#include <memory>

#include "emulated/emulator.hpp"
#include "formats/lz4.hpp"

namespace test {
namespace {

/// 4 GiB of zeros, and `extra` bytes more.
class huge_buffer {
 public:
  explicit huge_buffer(std::size_t extra) : size_{(std::size_t{1} << 32) + extra} {
    REQUIRE(data_ != MAP_FAILED);
  }
  huge_buffer(const huge_buffer&) = delete;
  huge_buffer& operator=(const huge_buffer&) = delete;
  ~huge_buffer() { munmap(data_, size_); }

  [[nodiscard]] cudec::byte_span span() const { return {static_cast<std::uint8_t*>(data_), size_}; }

 private:
  std::size_t size_;
  void* data_ = mmap(nullptr, size_, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
};

TEMPLATE_TEST_CASE("a span may be longer than 4 GiB", "", emulated_warp, emulated_block<96>) {
  const auto decode = [](cudec::const_byte_span input, cudec::byte_span output,
                         cudec::const_byte_span dictionary = {}) {
    const auto storage = std::make_unique<cudec::storage_t<cudec::lz4_block, TestType>>();
    cudec::result outcome{};
    emulate<TestType>(thread_order::ascending, [&](TestType group) {
      outcome = cudec::decode(cudec::lz4_block{dictionary}, group, input, output, *storage);
    });
    return outcome;
  };
  const bytes tokens = repeated(lz4_sequence({'a'}, 1, 4), 100);
  const bytes block = tokens + lz4_last(bytes(12, 'a'));
  const bytes plain(512, 'a');
  bytes output(1000);

  SECTION("the output") {
    const huge_buffer spacious{10};
    CHECK(decode(view(block), spacious.span()) == cudec::success(plain.size()));
    CHECK(std::ranges::equal(spacious.span().first(plain.size()), plain));
  }
  SECTION("the dictionary") {
    const huge_buffer dictionary{10};
    CHECK(decode(view(block), {output.data(), output.size()}, dictionary.span()) ==
          cudec::success(plain.size()));
    CHECK(std::equal(plain.begin(), plain.end(), output.begin()));
  }
  SECTION("the input") {
    // Its size, cut to 32 bits, would end it just before the bad offset.
    const bytes start = tokens + lz4_sequence(bytes(12), 0xffff, 4);
    const huge_buffer input{start.size() - 2};
    std::ranges::copy(start, input.span().begin());
    CHECK(decode(input.span(), {output.data(), output.size()}) ==
          cudec::failure(cudec::cause::offset_before_start));
  }
}

} // namespace
} // namespace test
