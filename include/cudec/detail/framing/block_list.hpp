// What a container of independent blocks tells the code that reads it, where each block is a whole
// stream of an ordinary codec.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/framing/grammar.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::framing {

/// How a stretch of the output is shuffled, once its blocks are decoded.
struct shuffled_run {
  std::uint32_t bytes = 0; ///< Up to the end of the block that names it, or 0 for none.
  std::uint32_t width = 0;
  bool is_of_bits = false; ///< Then it has a multiple of 8 elements.
};

struct block {
  const_byte_span data;
  std::uint32_t codec = 0;    ///< Its place in the list's `codecs`.
  std::uint64_t bytes = none; ///< Decoded, if the container declares that.
  shuffled_run run = {};
};

/// The base of a list, with what its constructor finds.
struct list_header {
  struct parameters {};

  static constexpr bool declares_size = false; ///< Whether `bytes` is always set.
  static constexpr bool sizes_blocks = true;   ///< Whether all blocks but the last have `bytes`.
  static constexpr bool shuffles = false;      ///< Whether any has a `run`.

  /// Whether finding a block's size costs more than a batch gains by spreading the blocks of chunks
  /// that would fill the GPU anyway.
  static constexpr bool measures_slowly = false;

  // These only size the scratch of a batch: the blocks that a small chunk may have, and the bytes
  // for which a large one may have another.
  static constexpr std::size_t usual_blocks = 1;
  static constexpr std::size_t usual_block_bytes = SIZE_MAX;

  /// A batch runs this codec first, so that the GPU is busy while the host launches the others.
  static constexpr std::uint32_t usual_codec = 0;

  cause fault = cause::none;
  std::uint64_t bytes = none;  ///< The sum of the blocks', if the container declares it.
  std::uint64_t blocks = none; ///< How many there are, if that is known without reading them.
};

/// A cursor over the blocks of input that is not empty. Unless it has a `fault`, `read` fills in
/// the next block until it is `empty`, or names the rule that the block breaks. `codecs<List>` is
/// `List` of the blocks' codecs.
template <class List>
concept block_list =
    std::derived_from<List, list_header> &&
    requires(List list, const_byte_span input, const typename List::parameters& given, block& next,
             std::size_t bytes) {
      List{input, given};
      { list.empty() } -> std::same_as<bool>;
      { list.read(next) } -> std::same_as<cause>;
      { List::max_encoded_bytes(bytes) } -> std::same_as<std::size_t>;
    };

/// The base of a list whose constructor finds its only block.
class lone_block : public list_header {
 public:
  [[nodiscard]] CUDEC_DETAIL_INLINE bool empty() const noexcept { return is_read_; }

  CUDEC_DETAIL_INLINE cause read(block& next) noexcept {
    next = only_;
    is_read_ = true;
    return cause::none;
  }

 protected:
  CUDEC_DETAIL_INLINE void hold(const block& only) noexcept {
    only_ = only;
    bytes = only.bytes;
    blocks = 1;
  }

 private:
  block only_;
  bool is_read_ = false;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::framing
