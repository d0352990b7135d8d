// What the suffix of a file's name says of its format.
#pragma once

#include <algorithm>
#include <array>
#include <cudec/core/config.hpp>
#include <filesystem>
#include <string>
#include <string_view>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api {

struct suffix {
  std::string_view encoded;
  std::string_view name;
  std::string_view decoded = {};
};

/// A format's first is the one that the tool writes.
inline constexpr std::array suffixes{
    suffix{".zst", "zstd"},
    suffix{".zstd", "zstd"},
    suffix{".tzst", "zstd", ".tar"},
    suffix{".lz4", "lz4-frame"},
    suffix{".tlz4", "lz4-frame", ".tar"},
    suffix{".gz", "gzip"},
    suffix{".bgz", "gzip"},
    suffix{".tgz", "gzip", ".tar"},
    suffix{".sz", "snappy-framed"},
    suffix{".snappy", "snappy-raw"},
    suffix{".zz", "zlib"},
    suffix{".zlib", "zlib"},
    suffix{".deflate", "deflate"},
    suffix{".gdeflate", "gdeflate-tiles"},
    suffix{".blosc", "blosc"},
    suffix{".b2frame", "blosc"},
    suffix{".b2nd", "blosc"},
    suffix{".zip", "zip"},
    suffix{".npz", "zip", ".npy"},
};

inline const suffix* suffix_of(std::string_view path) {
  const std::string extension = std::filesystem::path{path}.extension();
  const auto* const found = std::ranges::find(suffixes, extension, &suffix::encoded);
  return found != suffixes.end() ? found : nullptr;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api
