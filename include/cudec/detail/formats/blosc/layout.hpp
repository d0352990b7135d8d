// How Blosc 1 chunks are written: blocks of one LZ4 stream each, after any byte shuffle.
// `chunk.hpp` gives the format.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/formats/blosc/chunk.hpp>
#include <cudec/detail/formats/shuffle/engine.hpp>
#include <cudec/detail/framing/writer.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

struct blosc_layout : framing::bare_layout {
  /// The chunk's size has 31 bits too.
  static constexpr std::size_t max_bytes = max_decoded_bytes - (1U << 20);
  static constexpr std::uint32_t header_bytes = 4;
  static constexpr bool stores = true;
  static constexpr bool has_table = true;
  static constexpr bool filters = true;

  std::size_t width;

  template <class Group>
  CUDEC_DETAIL_INLINE void open(Group group, const_byte_span input,
                                matches::stream& out) const noexcept {
    constexpr std::uint64_t versions = 0x01'02;
    constexpr std::uint32_t lz4 = 1 << 5;
    const std::uint32_t flags = lz4 | blosc_list::is_unsplit |
                                (shuffles() ? blosc_list::shuffles_bytes : 0) |
                                (input.empty() ? blosc_list::is_stored : 0);
    out.put(group, input.size() << 32 | (shuffles() ? width : 1) << 24 | flags << 16 | versions, 8);
    out.put(group,
            min<std::size_t>(max<std::size_t>(input.size(), 1), framing::written_block_bytes), 4);
    out.size += 4 + 4 * parts_of(input.size(), framing::written_block_bytes);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE const_byte_span filter(Group group, const_byte_span plain,
                                             std::uint8_t* scratch) const noexcept {
    if (!shuffles()) return plain;
    const byte_span planes{scratch, plain.size()};
    group.sync();
    static_cast<void>(
        shuffle_pieces<cuda::std::dynamic_extent, true>{{width}}.run(group, plain, planes));
    group.sync();
    return planes;
  }

  CUDEC_DETAIL_INLINE static void write_header(std::uint8_t* to,
                                               framing::written_block block) noexcept {
    store_number(to, block.size, header_bytes);
  }

  CUDEC_DETAIL_INLINE static void record(const matches::window& block, std::size_t begin,
                                         const matches::stream& out) noexcept {
    store_number(out.output.data() + blosc_list::header_bytes + std::size_t{4} * block.number,
                 begin, 4);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE void close(Group group, const_byte_span /*input*/,
                                 matches::stream& out) const noexcept {
    if (width == 0) out.fault = cause::invalid_parameter;
    if (group.rank() == 0 && !out.overflowed())
      store_number(out.output.data() + blosc_list::header_bytes - 4, out.size, 4);
  }

 private:
  /// Like c-blosc, it takes wider elements as bytes.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool shuffles() const noexcept {
    return width > 1 && width <= 255;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
