// Moves an array's parameters into a codec, and back.
#pragma once

#include <concepts>
#include <cstddef>
#include <cudec/cudec.hpp>
#include <map>
#include <utility>

#include "arrays/array.hpp"

namespace test {

namespace fastlanes = cudec::fastlanes;

// Each `link` calls `pair(member of the codec, member of the stage)`, and returns the encoding.

template <class T>
void link(fastlanes::patch_list<T>& list, stage& own, auto pair) {
  pair(list.positions, own.positions);
  pair(list.values, own.patches);
  pair(list.base, own.base);
  pair(list.chunks, own.index);
  pair(list.skip, own.skip);
}

template <class T>
encoding link(fastlanes::bitpacked<T>& codec, stage& own, auto pair) {
  pair(codec.width, own.width);
  pair(codec.count, own.count);
  pair(codec.offset, own.offset);
  link(codec.patches, own, pair);
  return encoding::bitpacked;
}

template <class T>
encoding link(fastlanes::frame_of_reference<T>& codec, stage& own, auto pair) {
  pair(codec.reference, own.reference);
  return encoding::reference;
}

template <class T>
encoding link(fastlanes::delta<T>& codec, stage& own, auto pair) {
  pair(codec.bases, own.table);
  pair(codec.count, own.count);
  pair(codec.offset, own.offset);
  return encoding::delta;
}

template <class T, class Code>
encoding link(fastlanes::dictionary<T, Code>& codec, stage& own, auto pair) {
  pair(codec.table, own.table);
  return encoding::dictionary;
}

template <class T, class Index>
encoding link(fastlanes::rle<T, Index>& codec, stage& own, auto pair) {
  pair(codec.table, own.table);
  pair(codec.table_offsets, own.index);
  pair(codec.count, own.count);
  pair(codec.offset, own.offset);
  return encoding::rle;
}

template <class T>
encoding link(fastlanes::alp<T>& codec, stage& own, auto pair) {
  pair(codec.e, own.e);
  pair(codec.f, own.f);
  link(codec.patches, own, pair);
  return encoding::alp;
}

template <class T>
encoding link(cudec::zigzag<T>& /*codec*/, stage& /*own*/, auto /*pair*/) {
  return encoding::zigzag;
}

template <class T>
encoding link(cudec::delta<T>& /*codec*/, stage& /*own*/, auto /*pair*/) {
  return encoding::running_sum;
}

template <class Pair, class... Stages> // nvcc 12.4 mistranslates `auto` after a pack
void link_all(cudec::serial<Stages...>& chain, tree& stages, Pair pair) {
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    ((stages[Index].kind = link(chain.template stage<Index>(), stages[Index], pair)), ...);
  }(std::index_sequence_for<Stages...>{});
}

template <class... Stages>
tree kinds_of(cudec::serial<Stages...> chain) {
  tree kinds{stage{{}, sizeof(cudec::value_t<Stages>)}...};
  link_all(chain, kinds, [](auto&... /*members*/) {});
  return kinds;
}

/// Where the side buffers lie for an executor.
using placement = std::map<const side_buffer*, cudec::byte_span>;

struct to_codec {
  const placement* places;

  template <std::integral Number>
  void operator()(Number& member, std::uint64_t value) const {
    member = static_cast<Number>(value);
  }

  template <class T>
  void operator()(fastlanes::array_ref<T>& member, const side_buffer& buffer) const {
    member = {start(buffer), buffer.data.size() / sizeof(T)};
  }

  void operator()(fastlanes::index_ref& member, const side_buffer& buffer) const {
    member = {start(buffer), buffer.data.size() / buffer.width,
              static_cast<std::uint32_t>(buffer.width)};
  }

  [[nodiscard]] void* start(const side_buffer& buffer) const {
    return buffer.data.empty() ? nullptr : places->at(&buffer).data();
  }
};

/// Takes the sizes of side buffers, but not their contents.
struct from_codec {
  template <std::integral Number>
  void operator()(Number member, std::uint64_t& value) const {
    value = static_cast<std::make_unsigned_t<Number>>(member);
  }

  void operator()(const auto& member, side_buffer& buffer) const {
    buffer.data.resize(member.size() * buffer.width);
  }
};

} // namespace test
