// The measured constants that streaming goes by. None affects a result.
#pragma once

#include <cudec/core/config.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::tuning {

/// A `stream_decoder` has this many waves in flight. A wave is full once this many bytes cross the
/// bus, if it has enough chunks to occupy the GPU, and else at the larger size.
inline constexpr std::size_t stream_lanes = 4;
inline constexpr std::size_t wave_bytes = std::size_t{16} << 20;
inline constexpr std::size_t wave_chunks = 128;
inline constexpr std::size_t most_wave_bytes = std::size_t{256} << 20;

/// A chunk or a run of this size repays a copy call of its own. The rest cross the bus in one
/// kernel, which keeps to a few multiprocessors and leaves the others to decode.
inline constexpr std::size_t lone_copy_bytes = std::size_t{1} << 20;
inline constexpr std::uint32_t transfer_blocks = 16;
inline constexpr std::uint32_t transfer_threads = 1024;
inline constexpr std::uint32_t transfer_team = 128;

/// Host threads copy pageable memory in tasks of this size. One more starts whenever so many wait.
inline constexpr std::size_t task_bytes = std::size_t{256} << 10;
inline constexpr std::size_t tasks_before_threads = 4;
inline constexpr std::uint32_t host_threads = 12;
inline constexpr std::uint32_t most_host_threads = 64;

/// The pinned memory that a wave's large pageable inputs pass through.
inline constexpr std::size_t most_bounce_bytes = std::size_t{32} << 20;

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::tuning
