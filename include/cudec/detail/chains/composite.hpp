// GENIE's two codecs side by side.
//
// A stream is a word that says how many words the first part has, then that part, then the second.
// The first holds the largest multiple of eight 32-bit values. A part of no values has no bytes.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/chains/stage.hpp>
#include <cudec/detail/values/engine.hpp>
#include <cudec/integers/copy.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

struct composite_layout {
  static constexpr std::size_t cut_bytes = 8 * 4;

  /// Returns `run_first(part)`, then `run_second(part, bytes of the first)`, as one result.
  template <class RunFirst, class RunSecond>
  CUDEC_DETAIL_INLINE static result read(const_byte_span input, RunFirst run_first,
                                         RunSecond run_second) noexcept {
    byte_reader reader{input};
    std::uint32_t words = 0;
    const_byte_span part;
    if (!reader.read(words) || !reader.take(std::size_t{words} * 4, part)) {
      return failure(cause::truncated);
    }
    const result first = part.empty() ? success(0) : run_first(part);
    if (first.status != status::ok) return first;
    const result second = reader.empty() ? success(0) : run_second(reader.rest(), first.bytes);
    if (second.status != status::ok) return second;
    if (first.bytes % 4 != 0 || second.bytes % 4 != 0) return failure(cause::partial_element);
    if (first.bytes % cut_bytes != 0 || second.bytes >= cut_bytes)
      return failure(cause::size_mismatch);
    return success(first.bytes + second.bytes);
  }

  /// Has `run_first(bytes, room)` encode so many bytes from the start, and `run_second(bytes,
  /// room)` all after so many.
  template <class Group, class RunFirst, class RunSecond>
  CUDEC_DETAIL_INLINE static result write(Group group, std::size_t bytes, byte_span output,
                                          RunFirst run_first, RunSecond run_second) noexcept {
    if (bytes % 4 != 0) return failure(cause::partial_element);
    if (output.size() < 4) return failure(cause::output_full);
    const std::size_t cut = bytes / cut_bytes * cut_bytes;
    const result first = cut == 0 ? success(0) : run_first(cut, output.subspan(4));
    if (first.status != status::ok) return first;
    if (first.bytes % 4 != 0) return failure(cause::partial_element);
    if (first.bytes / 4 > UINT32_MAX) return failure(cause::size_limit);
    if (group.rank() == 0)
      store_value(output.data(), 0, static_cast<std::uint32_t>(first.bytes / 4));
    group.sync();
    const result second =
        cut == bytes ? success(0) : run_second(cut, output.subspan(4 + first.bytes));
    return second.status == status::ok ? success(4 + first.bytes + second.bytes) : second;
  }
};

/// The leaf of two trees, so that a stage above fuses with both.
template <class First, class Second>
struct composite_leaf {
  using value_type = std::uint32_t;
  static constexpr bool reads_tiles = true;
  static constexpr bool encodes = is_writable<First> && is_writable<Second>;

  template <class Group>
  union storage {
    tile_storage<First, Group> read_first;
    tile_storage<Second, Group> read_second;
    write_storage<First, Group> write_first;
    write_storage<Second, Group> write_second;
  };

  First first;
  Second second;

  CUDEC_HOST_DEVICE static constexpr std::size_t max_bytes(std::size_t count) noexcept {
    return 4 + max_tree_bytes<First>(count) + max_tree_bytes<Second>(min<std::size_t>(count, 7));
  }

  template <class Group, class Sink>
  CUDEC_DETAIL_INLINE cause read(Group group, const_byte_span input, storage<Group>& memory,
                                 Sink& sink) const noexcept {
    const auto run = [&](const auto& tree, const_byte_span part, auto& own) {
      std::size_t bytes = 0;
      const cause fault =
          read_tiles(tree, group, part, own, [&](const auto& values, std::uint32_t count) {
            bytes += 4 * count;
            sink(values, count);
          });
      group.sync();
      return fault == cause::none ? success(bytes) : failure(fault);
    };
    return composite_layout::read(
               input, [&](const_byte_span part) { return run(first, part, memory.read_first); },
               [&](const_byte_span part, std::size_t /*before*/) {
                 return run(second, part, memory.read_second);
               })
        .cause;
  }

  template <class Group, class View>
  CUDEC_DETAIL_INLINE result write(Group group, View values, byte_span output,
                                   storage<Group>& memory) const noexcept {
    return composite_layout::write(
        group, 4 * values.size, output,
        [&](std::size_t cut, byte_span room) {
          return write_values(first, group, make_view(cut / 4, values.at), room,
                              memory.write_first);
        },
        [&](std::size_t cut, byte_span room) {
          const auto rest =
              make_view(values.size - cut / 4, [=](std::size_t i) { return values[cut / 4 + i]; });
          return write_values(second, group, rest, room, memory.write_second);
        });
  }
};

/// The engine for any two codecs.
template <class First, class Second>
struct composite_engine {
  template <class Group>
  using storage = pair_storage<First, Second, Group>;

  template <class Group>
  using encode_storage = encode_pair_storage<First, Second, Group>;

  First first;
  Second second;

  [[nodiscard]] CUDEC_DETAIL_INLINE constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) const noexcept
    requires has_bound<First> && has_bound<Second>
  {
    const std::size_t rest =
        cudec::max_encoded_bytes(second, min(bytes, composite_layout::cut_bytes));
    return saturating_add(cudec::max_encoded_bytes(first, bytes), saturating_add(4, rest));
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE constexpr std::size_t scratch_bytes(
      std::size_t capacity) const noexcept
    requires decodes_in_scratch<First> || decodes_in_scratch<Second>
  {
    return max(decode_scratch(first, capacity), decode_scratch(second, capacity));
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE constexpr std::size_t encode_scratch_bytes(
      std::size_t bytes) const noexcept
    requires encodes_in_scratch<First> || encodes_in_scratch<Second>
  {
    return max(encode_scratch(first, bytes), encode_scratch(second, bytes));
  }

  template <thread_group Group>
    requires decoder<First> && decoder<Second>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory, byte_span scratch = {}) const noexcept {
    return composite_layout::read(
        input,
        [&](const_byte_span part) {
          return decode_stage(first, group, part, output, memory.first, scratch);
        },
        [&](const_byte_span part, std::size_t before) {
          return decode_stage(second, group, part, output.subspan(before), memory.second, scratch);
        });
  }

  template <thread_group Group, std::same_as<byte_span>... Scratch>
    requires decoder<First> && decoder<Second> &&
             (sizeof...(Scratch) == (sizes_in_scratch<First> || sizes_in_scratch<Second> ? 1 : 0))
  CUDEC_DETAIL_INLINE result decoded_size(Group group, const_byte_span input,
                                          storage<Group>& memory, Scratch... given) const noexcept {
    const byte_span scratch{given...};
    return composite_layout::read(
        input,
        [&](const_byte_span part) { return size_stage(first, group, part, memory.first, scratch); },
        [&](const_byte_span part, std::size_t /*before*/) {
          return size_stage(second, group, part, memory.second, scratch);
        });
  }

  template <thread_group Group>
    requires encoder<First> && encoder<Second>
  CUDEC_DETAIL_INLINE result encode(Group group, const_byte_span input, byte_span output,
                                    encode_storage<Group>& memory,
                                    byte_span scratch = {}) const noexcept {
    return composite_layout::write(
        group, input.size(), output,
        [&](std::size_t cut, byte_span room) {
          return encode_stage(first, group, input.first(cut), room, memory.first, scratch);
        },
        [&](std::size_t cut, byte_span room) {
          return encode_stage(second, group, input.subspan(cut), room, memory.second, scratch);
        });
  }
};

// Not through `tree_t`, which nvcc 12.4 mistakes for another alias here.
template <class Engine>
concept has_words = std::same_as<Engine, copy> || requires(const Engine engine) {
  requires may_fuse<Engine>;
  requires sizeof(typename decltype(engine.tree())::value_type) == 4;
};

template <class Engine>
concept has_other_values = requires { typename Engine::value_type; } && !has_words<Engine> &&
                           requires { typename tree_t<Engine>; };

template <has_words Engine>
CUDEC_DETAIL_INLINE constexpr auto word_tree([[maybe_unused]] const Engine& engine) noexcept {
  if constexpr (std::same_as<Engine, copy>) {
    return plain<std::uint32_t>{};
  } else {
    return engine.tree();
  }
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
