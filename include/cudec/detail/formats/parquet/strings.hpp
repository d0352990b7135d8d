// Parquet's DELTA_LENGTH_BYTE_ARRAY and DELTA_BYTE_ARRAY.
//
// The first is the strings' lengths, as `deltas.hpp` has them, and then all their bytes. The second
// is how many bytes each string shares with the one before, and then the rest of each, as the
// first. Both decode to the buffers of an Arrow array: an int32 offset for each string and one
// more, and then the bytes.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/parquet/deltas.hpp>
#include <cudec/detail/values/tiles.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

using length_tree = delta_tree<std::uint32_t>;

/// It gives where each string ends, with wrap-around.
using end_tree = over<running_sum<std::uint32_t>, length_tree>;

/// A stream of lengths, and what follows it.
struct length_list {
  const std::uint8_t* data;
  std::size_t size;
  std::size_t rest_size;
  std::uint32_t count;
  cause fault;

  [[nodiscard]] CUDEC_DETAIL_INLINE const_byte_span stream() const noexcept { return {data, size}; }

  [[nodiscard]] CUDEC_DETAIL_INLINE const_byte_span rest() const noexcept {
    return {data + size, rest_size};
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t offset_bytes() const noexcept {
    return 4 * (std::size_t{count} + 1);
  }
};

template <class Group>
struct string_storage {
  tile_storage<end_tree, Group> ends;
  length_list found;
};

/// An array of 32-bit values at any alignment.
struct number_array {
  std::uint8_t* data;

  CUDEC_DETAIL_INLINE std::uint32_t operator[](std::size_t index) const noexcept {
    return load_value<std::uint32_t>(data, index);
  }
};

/// Finds the end of the stream that `input` begins with. Has a barrier before it uses `memory`.
template <class Group>
CUDEC_DETAIL_INLINE length_list find_lengths(Group group, const_byte_span input,
                                             string_storage<Group>& memory) noexcept {
  return from_first_team(group, memory.found, [&](auto team) {
    delta_walker<std::uint32_t> walker{input};
    const auto count = static_cast<std::uint32_t>(walker.stated().bytes);
    const result size = input.empty() ? failure(cause::truncated) : walker.skip(team);
    return length_list{input.data(), size.bytes, input.size() - size.bytes, count, size.cause};
  });
}

/// Writes 0 and the running sums of lengths that have no fault. Returns whether they ascend to
/// `total`, which is below 2^31, so that no length is negative. Ends with a barrier.
template <class Group>
CUDEC_DETAIL_INLINE bool write_ends(Group group, const length_list& lengths, std::size_t total,
                                    number_array to, string_storage<Group>& memory) noexcept {
  if (group.rank() == 0) store_value(to.data, 0, std::uint32_t{0});
  read_packs(end_tree{}, group, lengths.stream(), memory.ends,
             [&](std::size_t index, const auto& ends, std::uint32_t count, std::size_t /*end*/) {
               store_some(to.data + 4 * (index + 1), ends, count);
             });
  group.sync();
  bool is_wrong = to[lengths.count] != total;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t first = 0; first < lengths.count; first += Group::size) {
    const std::uint32_t i = min(first + group.rank(), lengths.count - 1);
    is_wrong = is_wrong || to[i] > to[i + 1];
  }
  return !any_of(group, is_wrong);
}

CUDEC_DETAIL_INLINE result size_of_strings(const length_list& lengths,
                                           std::uint64_t bytes) noexcept {
  if (lengths.fault != cause::none) return failure(lengths.fault);
  return bytes > INT32_MAX ? failure(cause::size_limit) : success(lengths.offset_bytes() + bytes);
}

struct delta_length_engine {
  template <class Group>
  using storage = string_storage<Group>;

  CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(std::size_t bytes) noexcept {
    // A length takes hardly more than its offset.
    return bytes > max_values ? SIZE_MAX : delta_leaf<std::uint32_t>::max_bytes(bytes / 4 + 1);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static result decoded_size(Group group, const_byte_span input,
                                                 storage<Group>& memory) noexcept {
    const length_list lengths = find_lengths(group, input, memory);
    return size_of_strings(lengths, lengths.rest_size);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static result decode(Group group, const_byte_span input, byte_span output,
                                           storage<Group>& memory) noexcept {
    const length_list lengths = find_lengths(group, input, memory);
    const result size = size_of_strings(lengths, lengths.rest_size);
    if (size.status != status::ok) return size;
    if (size.bytes > output.size()) return failure(cause::output_full);
    if (!write_ends(group, lengths, lengths.rest_size, {output.data()}, memory))
      return failure(cause::size_mismatch);
    copy_bytes(group, output.data() + lengths.offset_bytes(), lengths.rest().data(),
               static_cast<std::uint32_t>(lengths.rest_size));
    return size;
  }
};

class delta_string_engine {
 public:
  template <class Group>
  using storage = string_storage<Group>;

  CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(std::size_t bytes) noexcept {
    return saturating_multiply(delta_length_engine::max_encoded_bytes(bytes), 2);
  }

  /// For the prefixes, which take as much as the offsets.
  CUDEC_HOST_DEVICE static constexpr std::size_t scratch_bytes(std::size_t capacity) noexcept {
    return capacity;
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static result decoded_size(Group group, const_byte_span input,
                                                 storage<Group>& memory) noexcept {
    return survey(group, input, SIZE_MAX, memory).size;
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static result decode(Group group, const_byte_span input, byte_span output,
                                           storage<Group>& memory, byte_span scratch) noexcept {
    const auto [prefixes, suffixes, size] = survey(group, input, output.size(), memory);
    if (size.status != status::ok) return size;
    if (size.bytes > output.size()) return failure(cause::output_full);
    if (prefixes.offset_bytes() > scratch.size()) return failure(cause::scratch_too_small);

    const number_array shared{scratch.data()};
    const number_array own{output.data()};
    const std::size_t shared_bytes = size.bytes - suffixes.offset_bytes() - suffixes.rest_size;
    if (!write_ends(group, prefixes, shared_bytes, shared, memory) ||
        !write_ends(group, suffixes, suffixes.rest_size, own, memory))
      return failure(cause::size_mismatch);
    const bool is_wrong = team_index(group) == 0 && !join(team_of(group), suffixes, shared, own,
                                                          output.data() + suffixes.offset_bytes());
    if (any_of(group, is_wrong)) return failure(cause::size_mismatch);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t first = 1; first <= suffixes.count; first += Group::size) {
      const std::uint32_t i = first + group.rank();
      if (i <= suffixes.count) store_value(own.data, i, own[i] + shared[i]);
    }
    return size;
  }

 private:
  struct parts {
    length_list prefixes;
    length_list suffixes;
    result size;
  };

  template <class Group>
  CUDEC_DETAIL_INLINE static parts survey(Group group, const_byte_span input, std::size_t capacity,
                                          storage<Group>& memory) noexcept {
    const length_list prefixes = find_lengths(group, input, memory);
    if (prefixes.fault != cause::none) return {{}, {}, failure(prefixes.fault)};
    const length_list suffixes = find_lengths(group, prefixes.rest(), memory);
    if (suffixes.fault != cause::none) return {{}, {}, failure(suffixes.fault)};
    if (prefixes.count != suffixes.count) return {{}, {}, failure(cause::size_mismatch)};
    // A few bytes can hold very many lengths.
    if (prefixes.offset_bytes() > capacity) return {{}, {}, failure(cause::output_full)};
    std::uint64_t sum = 0;
    read_packs(length_tree{}, group, prefixes.stream(), memory.ends.child,
               [&]<class Pack>(std::size_t /*index*/, const Pack& lengths, std::uint32_t count,
                               std::size_t /*end*/) {
                 CUDEC_DETAIL_UNROLL
                 for (std::uint32_t k = 0; k < Pack::size; ++k) sum += k < count ? lengths[k] : 0;
               });
    sum = scan(group, sum, memory.ends.sums).total;
    return {prefixes, suffixes, size_of_strings(suffixes, sum + suffixes.rest_size)};
  }

  /// Writes the strings, from the running sums of their prefixes and suffixes. Returns false at a
  /// prefix that is longer than the string before.
  ///
  /// A lane has the same positions in every string, so it only reads what it has written itself.
  template <class Team>
  CUDEC_DETAIL_INLINE static bool join(Team team, const length_list& suffixes, number_array shared,
                                       number_array own, std::uint8_t* to) noexcept {
    std::uint32_t before = 0; // the length of the last string, which ends at `to`
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; i < suffixes.count; ++i) {
      const std::uint32_t prefix = shared[i + 1] - shared[i];
      if (prefix > before) return false;
      const std::uint32_t length = prefix + (own[i + 1] - own[i]);
      const std::uint8_t* const suffix = suffixes.rest().data() + own[i];
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t first = 0; first < length; first += Team::size) {
        const std::uint32_t at = first + team.rank();
        if (at < length) to[at] = at < prefix ? (to - before)[at] : suffix[at - prefix];
      }
      to += before = length;
    }
    return true;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
