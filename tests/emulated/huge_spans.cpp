// Spans whose sizes do not fit 32 bits. Only their ends are ever touched.
#include <sys/mman.h>

#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <cudec/cudec.hpp>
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
    std::ranges::copy(start, input.span().data());
    CHECK(decode(input.span(), {output.data(), output.size()}) ==
          cudec::failure(cudec::cause::offset_before_start));
  }
}

/// Says that its stream fills the output.
struct filler {
  template <class Group>
  struct storage {};

  static cudec::result encode(cudec::thread /*group*/, cudec::const_byte_span /*input*/,
                              cudec::byte_span output, storage<cudec::thread>& /*memory*/) {
    return cudec::success(output.size());
  }
  static std::size_t max_encoded_bytes(std::size_t /*bytes*/) { return SIZE_MAX; }
};

TEST_CASE("GENIE's encoders refuse a count that their first word cannot hold") {
  const huge_buffer buffer{(std::size_t{3} << 32) + 4};
  const auto encode = []<class Codec>(Codec codec, auto input, cudec::byte_span output) {
    cudec::encode_storage_t<Codec, cudec::thread> storage;
    return cudec::encode(codec, cudec::thread{}, input, output, storage);
  };
  const cudec::result too_large = cudec::failure(cudec::cause::size_limit);
  const cudec::byte_span fits = buffer.span().subspan(4); // 2^32 words
  CHECK(encode(cudec::bp32{}, fits, {}) == too_large);
  CHECK(encode(cudec::bp32{}, fits.subspan(4), {}) == cudec::failure(cudec::cause::output_full));

  const cudec::composite<filler, cudec::copy> pair;
  CHECK(encode(pair, view(bytes(32)), buffer.span()) == too_large);
  CHECK(encode(pair, view(bytes(32)), fits) == cudec::success(fits.size()));
}

} // namespace
} // namespace test
