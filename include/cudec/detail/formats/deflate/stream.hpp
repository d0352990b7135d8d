// Decodes one Deflate stream, block by block, with any group.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/formats/deflate/header.hpp>
#include <cudec/detail/formats/deflate/stored.hpp>
#include <cudec/detail/formats/deflate/tokens.hpp>
#include <cudec/detail/lz/output.hpp>
#include <cudec/detail/lz/token_list.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate {

/// Appends to an output, or, unless `Write`, only to its size.
template <class Group, bool Write>
class stream_decoder {
 public:
  CUDEC_DETAIL_INLINE stream_decoder(Group group, const_byte_span input, lz::long_output& out,
                                     stream_storage<Group>& memory) noexcept
      : group_{group}, reader_{group, input, memory}, out_{out}, memory_{memory} {}

  /// Decodes up to the end of the final block. The output is not yet visible to the whole group.
  [[nodiscard]] CUDEC_DETAIL_INLINE cause run() noexcept {
    for (bool is_final = false; !is_final;) {
      const std::uint32_t header = reader_.stream.read(3);
      if (reader_.stream.overran()) return cause::truncated;
      is_final = header % 2 != 0;
      const auto type = static_cast<block_type>(header / 2);
      if (type == block_type::reserved) return cause::reserved_field;
      const cause broken = type == block_type::stored ? read_stored() : decode_block(type);
      if (broken != cause::none) return broken;
    }
    return cause::none;
  }

  /// The bytes after those that `run` read from.
  [[nodiscard]] CUDEC_DETAIL_INLINE const_byte_span rest() const noexcept { return reader_.rest(); }

 private:
  struct sink {
    lz::token_writer<Group, Write> writer;
    lz::long_output& out;

    CUDEC_DETAIL_INLINE cause take(lz::listing listed) noexcept {
      out.slide<Write>();
      return writer.write(listed);
    }
  };

  CUDEC_DETAIL_INLINE cause read_stored() noexcept {
    byte_reader reader{rest()};
    out_.slide<Write>();
    const cause broken = read_stored_block(reader, out_, append_to<Write>(group_, out_));
    reader_.stream.position = 8 * (reader_.stream.input.size() - reader.remaining());
    return broken;
  }

  CUDEC_DETAIL_INLINE cause decode_block(block_type type) noexcept {
    if (const cause broken = reader_.read_codes(type); broken != cause::none) return broken;
    sink tokens{{group_, out_, memory_.tokens, memory_.marks, memory_.sums}, out_};
    return reader_.read_symbols(tokens).broken;
  }

  Group group_;
  token_reader<Group> reader_;
  lz::long_output& out_;
  stream_storage<Group>& memory_;
};

/// Decodes the stream that `input` begins with, and moves `input` past it.
template <bool Write, class Group>
[[nodiscard]] CUDEC_DETAIL_INLINE cause inflate(Group group, const_byte_span& input,
                                                lz::long_output& out,
                                                stream_storage<Group>& memory) noexcept {
  stream_decoder<Group, Write> decoder{group, input, out, memory};
  const cause broken = decoder.run();
  if (broken == cause::none) input = decoder.rest();
  return broken;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate
