// A run of gzip members or of zlib streams, whose contents are joined. Each ends with a checksum,
// so zeros may follow any of them.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/padding.hpp>
#include <cudec/detail/lz/output.hpp>
#include <cudec/group/thread.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate {

/// The rules of one wrapper around a Deflate stream.
///
/// - `read<Write>(group, input, out, storage)` moves `input` past one member, whose bytes it
///   appends to `out`. It gives `unknown_magic` only if `input` does not begin like a member.
/// - `foreign` is the cause for such bytes right after a member.
template <class Reader>
concept member_reader = requires(Reader members, const_byte_span& input, lz::long_output& out,
                                 typename Reader::template storage<thread>& memory) {
  { members.template read<true>(thread{}, input, out, memory) } -> std::same_as<cause>;
  { Reader::foreign } -> std::convertible_to<cause>;
};

template <bool Write, member_reader Reader, class Group, class Storage>
CUDEC_DETAIL_INLINE result read_members(Reader members, Group group, const_byte_span input,
                                        byte_span bytes, Storage& memory) noexcept {
  std::uint64_t total = 0;
  cause foreign = cause::unknown_magic;
  do {
    auto out =
        Write ? lz::long_output::into(bytes.subspan(total), {}) : lz::long_output::nowhere({});
    const cause broken = members.template read<Write>(group, input, out, memory);
    if (broken != cause::none) return failure(broken == cause::unknown_magic ? foreign : broken);
    total += out.total();
    foreign = !input.empty() && input.front() == 0 ? cause::trailing_bytes : Reader::foreign;
    input = skip_zeros(team_of(group), input);
  } while (!input.empty());
  return success(total);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate
