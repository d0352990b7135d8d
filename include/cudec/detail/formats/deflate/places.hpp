// Walks a Deflate stream from any place between two tokens, and stops at another.
//
// A place's position is a bit. Its mode tells whether a block's header comes next, or else which
// block it is in. So its tables can be built again, as long as its header is still in the input.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/formats/deflate/header.hpp>
#include <cudec/detail/formats/deflate/stored.hpp>
#include <cudec/detail/formats/deflate/tokens.hpp>
#include <cudec/detail/lz/output.hpp>
#include <cudec/detail/slicing/guessing.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate {

/// In a block, the lowest bit tells whether it is the final one. The rest of a dynamic block's mode
/// is the position of its header.
struct mode {
  static constexpr std::uint64_t between_blocks = slicing::place::ended - 1;
  static constexpr std::uint64_t fixed = between_blocks - 2;

  CUDEC_HOST_DEVICE static constexpr bool is_dynamic(std::uint64_t value) noexcept {
    return value < fixed;
  }
};

/// A `token_sink` with a `limit()`, which also takes each stored block whole. While it `is_lost`,
/// what looks like the end of a block is taken for a wrong guess.
template <class Sink>
concept place_sink = token_sink<Sink> && requires(Sink& sink, const_byte_span stored) {
  { sink.limit() } -> std::same_as<std::uint64_t>;
  { sink.store(stored) } -> std::same_as<cause>;
  { sink.is_lost } -> std::convertible_to<bool>;
};

template <class Group>
class place_walker {
 public:
  CUDEC_DETAIL_INLINE place_walker(Group group, const_byte_span input,
                                   stream_storage<Group>& memory) noexcept
      : reader_{group, input, memory} {}

  /// Moves `at` to the first place from the sink's limit on, or to the end of the final block.
  template <place_sink Sink>
  // NOLINTNEXTLINE(readability-function-cognitive-complexity): one call site for each reader
  [[nodiscard]] CUDEC_DETAIL_INLINE cause walk(slicing::place& at, Sink& sink) noexcept {
    auto& stream = reader_.stream;
    reader_.expect_long_block();
    CUDEC_DETAIL_NO_UNROLL
    for (; at.mode != slicing::place::ended && at.position < sink.limit();
         at.position = stream.position) {
      stream.position = at.position;
      const bool opens = at.mode == mode::between_blocks;
      if (opens) {
        const std::uint32_t header = stream.read(3);
        const auto type = static_cast<block_type>(header / 2);
        if (stream.overran()) return cause::truncated;
        if (type == block_type::reserved) return cause::reserved_field;
        at.mode = (type == block_type::dynamic ? 2 * at.position : mode::fixed) + header % 2;
        if (type == block_type::stored) {
          if (const cause broken = read_stored(sink); broken != cause::none) return broken;
          end_block(at);
          continue;
        }
      }
      if (opens || at.mode != built_) {
        const bool is_dynamic = mode::is_dynamic(at.mode);
        if (is_dynamic) stream.position = at.mode / 2 + 3;
        const cause broken =
            reader_.read_codes(is_dynamic ? block_type::dynamic : block_type::fixed);
        if (broken != cause::none) return broken;
        built_ = at.mode;
        if (!opens) stream.position = at.position;
      }
      const symbols_end end = reader_.read_symbols(sink);
      if (sink.is_lost && end.broken != cause::truncated) continue;
      if (end.broken != cause::none) return end.broken;
      if (end.ends_block) end_block(at);
    }
    return cause::none;
  }

 private:
  CUDEC_DETAIL_INLINE static void end_block(slicing::place& at) noexcept {
    at.mode = mode::between_blocks + at.mode % 2;
  }

  template <class Sink>
  CUDEC_DETAIL_INLINE cause read_stored(Sink& sink) noexcept {
    byte_reader reader{reader_.rest()};
    const_byte_span stored;
    const cause broken = take_stored_block(reader, stored);
    reader_.stream.position = 8 * (reader_.stream.input.size() - reader.remaining());
    return broken != cause::none ? broken : sink.store(stored);
  }

  token_reader<Group> reader_;
  std::uint64_t built_ = mode::between_blocks; // the mode whose tables the reader has
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate
