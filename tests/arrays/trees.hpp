// The FastLanes trees that the array suite covers. A signed type takes the same steps as an
// unsigned one, so each width has one or the other.
#pragma once

#include <cstdint>
#include <cudec/cudec.hpp>
#include <type_traits>

namespace test::trees {

using namespace cudec::fastlanes;
using cudec::serial;
using std::int16_t, std::int32_t, std::int64_t, std::int8_t;
using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;

template <class T>
using packed = bitpacked<std::make_unsigned_t<T>>;

template <class T>
using falling = serial<delta<T>, frame_of_reference<T>, packed<T>>;

template <class Float, class Integer>
using decimals = serial<alp<Float>, frame_of_reference<Integer>, packed<Integer>>;

template <class T, class Add>
void for_each_of_type(Add add) {
  add(serial<bitpacked<T>>{});
  add(serial<frame_of_reference<std::make_signed_t<T>>, packed<T>>{});
  add(serial<zigzag<T>, packed<T>>{});
  add(serial<delta<T>>{});
  add(serial<delta<T>, bitpacked<T>>{});
  add(falling<std::make_signed_t<T>>{});
  add(serial<dictionary<T, uint8_t>, bitpacked<uint8_t>>{});
}

/// Calls `add(codec)` for every tree.
template <class Add>
void for_each_tree(Add add) {
  for_each_of_type<uint8_t>(add);
  for_each_of_type<int16_t>(add);
  for_each_of_type<uint32_t>(add);
  for_each_of_type<int64_t>(add);
  add(serial<rle<uint16_t>, bitpacked<uint16_t>>{});
  add(serial<rle<float>, bitpacked<uint16_t>>{});
  add(serial<rle<int16_t, uint8_t>, delta<uint8_t>, bitpacked<uint8_t>>{});
  add(serial<rle<uint32_t, uint8_t>, delta<uint8_t>, bitpacked<uint8_t>>{});
  add(decimals<float, int32_t>{});
  add(decimals<double, int64_t>{});
  add(serial<cudec::delta<uint32_t>, bitpacked<uint32_t>>{});
}

/// A few that have all kinds of step between them, for every group and operation.
template <class Add>
void for_each_main_tree(Add add) {
  add(falling<int8_t>{});
  add(falling<int64_t>{});
  add(decimals<float, int32_t>{});
  add(serial<cudec::delta<uint32_t>, bitpacked<uint32_t>>{});
}

} // namespace test::trees
