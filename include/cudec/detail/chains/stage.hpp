// Runs any codec as a part of another, on any group. One that was written for a single thread runs
// on the group's first.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/values/engine.hpp>
#include <cudec/group/thread.hpp>
#include <cudec/values/map.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <class Stage>
concept stage = value_map<Stage> || decoder<Stage> || encoder<Stage>;

/// The engine of a codec or of a `value_map`.
template <class Stage>
CUDEC_DETAIL_INLINE constexpr auto stage_engine(const Stage& part) noexcept {
  if constexpr (value_map<Stage>) {
    return engine_over_plain(part);
  } else {
    return engine_of(part);
  }
}

template <class Stage>
using stage_engine_t = decltype(stage_engine(cuda::std::declval<const Stage&>()));

template <class Engine>
  requires may_fuse<Engine>
using tree_t = decltype(cuda::std::declval<const Engine&>().tree());

template <class Storage>
struct group_stage {
  Storage shared;
};

template <class Storage>
struct lone_stage {
  Storage alone;
  result outcome;
};

/// The storage of a stage, for each direction. It is empty for one that the stage lacks.
template <class Codec, class Group>
CUDEC_HOST_DEVICE auto storage_for_decoding() noexcept {
  if constexpr (decoder<Codec, Group>) {
    return group_stage<storage_t<Codec, Group>>{};
  } else if constexpr (decoder<Codec>) {
    return lone_stage<storage_t<Codec, thread>>{};
  } else {
    return std::false_type{};
  }
}

template <class Codec, class Group>
CUDEC_HOST_DEVICE auto storage_for_encoding() noexcept {
  if constexpr (encoder<Codec, Group>) {
    return group_stage<encode_storage_t<Codec, Group>>{};
  } else if constexpr (encoder<Codec>) {
    return lone_stage<encode_storage_t<Codec, thread>>{};
  } else {
    return std::false_type{};
  }
}

template <class Codec, class Group>
using stage_storage = decltype(storage_for_decoding<Codec, Group>());

template <class Codec, class Group>
using encode_stage_storage = decltype(storage_for_encoding<Codec, Group>());

/// Makes `call(group, storage)` with the whole group if `Together`, or else with one thread.
CUDEC_DETAIL_CALLS_USER_CODE
template <bool Together, class Group, class Storage, class Call>
CUDEC_DETAIL_INLINE result run_stage(Group group, Storage& memory, Call call) noexcept {
  if constexpr (Together) {
    return call(group, memory.shared);
  } else {
    group.sync();
    if (group.rank() == 0) memory.outcome = call(thread{}, memory.alone);
    group.sync();
    const result outcome = memory.outcome;
    group.sync();
    return outcome;
  }
}

template <class Codec, class Group>
CUDEC_DETAIL_INLINE result decode_stage(const Codec& codec, Group group, const_byte_span input,
                                        byte_span output, stage_storage<Codec, Group>& memory,
                                        byte_span scratch) noexcept {
  return run_stage<decoder<Codec, Group>>(group, memory, [&](auto threads, auto& storage) {
    return cudec::decode(codec, threads, input, output, storage, scratch);
  });
}

template <class Codec, class Group>
CUDEC_DETAIL_INLINE result size_stage(const Codec& codec, Group group, const_byte_span input,
                                      stage_storage<Codec, Group>& memory,
                                      byte_span scratch) noexcept {
  return run_stage<decoder<Codec, Group>>(group, memory, [&](auto threads, auto& storage) {
    return cudec::decoded_size(codec, threads, input, storage, scratch);
  });
}

template <class Codec, class Group>
CUDEC_DETAIL_INLINE result encode_stage(const Codec& codec, Group group, const_byte_span input,
                                        byte_span output,
                                        encode_stage_storage<Codec, Group>& memory,
                                        byte_span scratch) noexcept {
  return run_stage<encoder<Codec, Group>>(group, memory, [&](auto threads, auto& storage) {
    return cudec::encode(codec, threads, input, output, storage, scratch);
  });
}

/// The storage of two stages that take turns.
template <class First, class Second, class Group>
union pair_storage {
  stage_storage<First, Group> first;
  stage_storage<Second, Group> second;
};

template <class First, class Second, class Group>
union encode_pair_storage {
  encode_stage_storage<First, Group> first;
  encode_stage_storage<Second, Group> second;
};

/// Indexes a list that is a `head` and a `tail`.
template <std::size_t Index, class List>
CUDEC_HOST_DEVICE constexpr auto& member_at(List& list) noexcept {
  if constexpr (Index == 0) {
    return list.head;
  } else {
    return member_at<Index - 1>(list.tail);
  }
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
