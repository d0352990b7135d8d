// The corners of the wire format, with what libprotobuf's generated parser makes of each.
#pragma once

#include <cudec/core/result.hpp>

namespace test {

struct checked_case {
  const char* hex;
  const char* text_format;
  cudec::cause fault = cudec::cause::none;
};

inline constexpr const char* proto3_source = R"(
  syntax = "proto3";
  enum Open { Z = 0; A = 1; }
  message P {
    int32 i = 1; string s = 2; P m = 3; repeated int32 r = 4; sint32 z = 5; bool b = 6;
    optional uint64 u = 7; Open e = 8; repeated fixed32 f = 9;
    oneof choice { int32 oi = 10; P om = 11; }
    map<int32, P> mm = 12; map<string, int32> ms = 13; bytes y = 14; float x = 15;
  })";

inline constexpr const char* proto2_source = R"(
  syntax = "proto2";
  enum Closed { ONE = 1; TWO = 2; }
  enum Keyed { K0 = 0; K1 = 1; }
  message R { required int32 a = 1; required int32 b = 2; }
  message Q {
    optional int32 i = 1 [default = 7]; optional string s = 2; optional R m = 3;
    repeated Closed r = 4; optional Closed e = 5;
    optional group G = 6 { optional int32 a = 1; optional int32 b = 2; }
    map<int32, Keyed> me = 7;
    oneof choice { int32 oi = 8; Closed oe = 9; R om = 10; }
  })";

/// Of type `P`. libprotobuf accepts the tag of over 32 bits, but its conformance suite does not.
inline constexpr checked_case proto3_cases[]{
    {"", ""},
    {"08 01 08 02", "i: 2"},
    {"08 05 08 00", ""},
    {"38 00", "u: 0"},
    {"7d 00 00 00 80", "x: -0.0"},
    {"12 01 61 08 01", R"(i: 1 s: "a")"},
    {"12 01 61 12 01 62", R"(s: "b")"},
    {"08 ff ff ff ff ff ff ff ff ff 01", "i: -1"},
    {"08 ff ff ff ff 0f", "i: -1"},
    {"08 85 80 80 80 10", "i: 5"},
    {"28 83 80 80 80 10", "z: -2"},
    {"30 80 80 80 80 10", "b: true"},
    {"08 81 80 00", "i: 1"},
    {"38 ff ff ff ff ff ff ff ff ff 7f", "u: 18446744073709551615"},
    {"38 81 80 80 80 80 80 80 80 80 02", "u: 1"},
    {"38 81 80 80 80 80 80 80 80 80 00", "u: 1"},
    {"08 80 80 80 80 80 80 80 80 80 80 00", "", cudec::cause::invalid_varint},
    {"88 80 80 80 00 01", "i: 1"},
    {"88 80 80 80 80 00 01", "", cudec::cause::invalid_varint},
    {"88 80 80 80 40 01", "", cudec::cause::invalid_tag},
    {"f8 ff ff ff 0f 01", ""},
    {"12 81 80 80 80 00 61", R"(s: "a")"},
    {"12 81 80 80 80 80 00 61", "", cudec::cause::invalid_varint},
    {"12 81 80 80 80 10 61", "", cudec::cause::truncated},
    {"08 01 00", "", cudec::cause::invalid_tag},
    {"02 00", "", cudec::cause::invalid_tag},
    {"0e 00", "", cudec::cause::invalid_tag},
    {"0f 00", "", cudec::cause::invalid_tag},
    {"08", "", cudec::cause::truncated},
    {"08 80", "", cudec::cause::truncated},
    {"7d 00 00", "", cudec::cause::truncated},
    {"12 02 61", "", cudec::cause::truncated},
    {"1a 01 08 08 01", "", cudec::cause::truncated},
    {"1a 00", "m { }"},
    {"1a 02 08 01 1a 02 30 01", "m { i: 1 b: true }"},
    {"1a 02 20 01 1a 02 20 02", "m { r: 1 r: 2 }"},
    {"1a 02 08 01 1a 02 08 00", "m { }"},
    {"1a 04 1a 02 08 01 1a 04 1a 02 30 01", "m { m { i: 1 b: true } }"},
    {"1a 01 08 1a 01 01", "", cudec::cause::truncated},
    {"20 01 22 02 02 03 08 09 20 04", "i: 9 r: 1 r: 2 r: 3 r: 4"},
    {"22 00", ""},
    {"22 01 80 22 01 01", "", cudec::cause::truncated},
    {"4a 05 01 00 00 00 02", "", cudec::cause::partial_element},
    {"0a 01 05", ""},
    {"08 01 0d 02 00 00 00", "i: 1"},
    {"48 01", ""},
    {"50 00", "oi: 0"},
    {"5a 02 08 01 50 02", "oi: 2"},
    {"5a 02 08 01 5a 02 30 01", "om { i: 1 b: true }"},
    {"5a 02 08 01 50 02 5a 02 30 01", "om { b: true }"},
    {"50 02 58 01", "oi: 2"},
    {"5a 01 08 50 02", "", cudec::cause::truncated},
    {"6a 05 0a 01 61 10 01 6a 05 0a 01 61 10 02", R"(ms { key: "a" value: 2 })"},
    {"6a 00", R"(ms { key: "" value: 0 })"},
    {"6a 05 10 01 0a 01 61", R"(ms { key: "a" value: 1 })"},
    {"6a 08 0a 01 61 10 01 0a 01 62", R"(ms { key: "b" value: 1 })"},
    {"62 02 08 01", "mm { key: 1 value { } }"},
    {"62 06 08 01 12 02 08 01 62 06 08 01 12 02 30 01", "mm { key: 1 value { b: true } }"},
    {"62 0a 08 01 12 02 08 01 12 02 30 01", "mm { key: 1 value { i: 1 b: true } }"},
    {"62 02 08 01 62 07 08 81 00 12 02 30 01", "mm { key: 1 value { b: true } }"},
    {"6a 07 0a 01 61 10 01 18 01", R"(ms { key: "a" value: 1 })"},
    {"82 01 01 ff 08 01", "i: 1"},
    {"83 01 08 05 84 01", ""},
    {"1b 08 05 1c", ""},
    {"83 01 8c 01", "", cudec::cause::unmatched_group},
    {"83 01", "", cudec::cause::unmatched_group},
    {"0c", "", cudec::cause::unmatched_group},
    {"1a 02 83 01 84 01", "", cudec::cause::unmatched_group},
    {"83 01 00 00 84 01", "", cudec::cause::invalid_tag},
    {"40 09", "e: 9"},
    {"12 05 f0 9f 98 80 00", R"(s: "\360\237\230\200\000")"},
    {"12 02 c0 80", "", cudec::cause::invalid_utf8},
    {"12 03 ed a0 80", "", cudec::cause::invalid_utf8},
    {"12 04 f4 90 80 80", "", cudec::cause::invalid_utf8},
    {"12 01 c3", "", cudec::cause::invalid_utf8},
    {"12 01 ff 12 01 61", "", cudec::cause::invalid_utf8},
    {"6a 03 0a 01 ff", "", cudec::cause::invalid_utf8},
    {"72 01 ff", R"(y: "\377")"},
};

/// Of type `Q`.
inline constexpr checked_case proto2_cases[]{
    {"", ""},
    {"08 07", "i: 7"},
    {"12 01 ff", R"(s: "\377")"},
    {"28 02 28 09", "e: TWO"},
    {"28 81 80 80 80 10", "e: ONE"},
    {"22 03 01 09 02", "r: ONE r: TWO"},
    {"40 05 48 09", "oi: 5"},
    {"3a 04 08 01 10 09", ""},
    {"3a 06 08 01 10 09 10 01", "me { key: 1 value: K1 }"},
    {"1a 02 08 01", "", cudec::cause::missing_required},
    {"1a 02 08 01 1a 02 10 02", "m { a: 1 b: 2 }"},
    {"52 00 40 01", "oi: 1"},
    {"33 08 01 34 33 10 02 34", "G { a: 1 b: 2 }"},
    {"32 02 08 01", ""},
    {"3a 06 08 01 10 01 10 09", ""},
};

} // namespace test
