#include "advice.hpp"

#include <cerrno>
#include <cstring>
#include <new>

namespace tool {
namespace {

std::string advice_for(cudec::cause broken, const circumstances& run) {
  using enum cudec::cause;
  if (run.encodes && broken == partial_element)
    return "its size is no multiple of the type's, so check --format";
  switch (broken) {
    case missing_dictionary: return "name the one it was compressed with in --dictionary";
    case wrong_dictionary:
    case invalid_dictionary: return "check that --dictionary is the one it was compressed with";
    case old_version: return "use the format's own tool";
    case blosc2_format: return "Blosc 2 is unsupported, so write it again as Blosc 1";
    case size_limit:
      return run.encodes
                 ? "one block or stream must hold under 2 GiB, so write zstd, lz4-frame or gzip"
                 : "it passes one of cudec's limits, such as 2 GiB for a block, "
                   "so use the format's own tool";
    case unknown_magic:
      if (run.is_format_named) return "check --format";
      break;
    case truncated:
      return std::string{"it ends too soon, so copy or download it again"} +
             (run.is_format_named ? ", or check --format" : "");
    case offset_before_start:
    case checksum_mismatch:
      if (run.has_dictionary) return "it is damaged, or was compressed with another --dictionary";
      if (run.takes_dictionary && broken == offset_before_start) {
        return "it is damaged, or it needs the --dictionary that it was compressed with";
      }
      break;
    default: break;
  }
  return run.is_format_named
             ? "it is damaged or of another format, so copy it again or check --format"
             : "it is damaged, so copy or download it again";
}

/// As `--memory` takes it, rounded up or down.
std::string size_text(std::uint64_t bytes, bool rounds_up) {
  const bool is_large = bytes >= std::uint64_t{10} << 20;
  const std::uint64_t unit = is_large ? 1 << 20 : 1 << 10;
  return std::to_string((bytes + (rounds_up ? unit - 1 : 0)) / unit) + (is_large ? "MiB" : "KiB");
}

error refusal(const over_budget& piece, const circumstances& run) {
  const std::string size = size_text(piece.needed_bytes, piece.is_enough);
  const std::string need = piece.what + ((piece.is_enough ? " needs " : " needs over ") + size);
  return {run.file, "over_budget",
          need + (run.is_gpu_full ? ", so free some of the GPU's memory, or pass --host"
                                  : ", so raise --memory")};
}

} // namespace

void explain(const circumstances& run) {
  try {
    throw;
  } catch (const bad_data& broken) {
    throw error{run.file, cudec::to_string(broken.cause), advice_for(broken.cause, run)};
  } catch (const doubtful_padding&) {
    throw error{run.file, "zeros follow a frame that has no checksum to show that it is whole",
                "copy it again, or cut them off if they are padding"};
  } catch (const over_budget& piece) {
    throw refusal(piece, run);
  } catch (const gpu_failure& failure) {
    throw error{run.file, failure.what(), "pass --host to use the CPU"};
  } catch (const std::bad_alloc&) {
    throw error{run.file, "the host is out of memory",
                "free some, or take smaller steps with --memory"};
  }
}

error system_failure(const std::string& file, int code) {
  const auto advice = [&] {
    switch (code) {
      case ENOSPC:
      case EDQUOT:
      case EFBIG: return "free some space, or write elsewhere";
      case EROFS: return "write elsewhere";
      case EACCES:
      case EPERM: return "check its permissions and its folder's";
      case ENOENT:
      case ENOTDIR:
      case ELOOP:
      case ENAMETOOLONG: return "check its path";
      case EISDIR: return "name the files in it, or pack them with tar";
      case EPIPE: return "check the program that reads it";
      case EBADF: return "check how it is redirected";
      default: return "check the file and the device that holds it";
    }
  };
  return {file, std::strerror(code), advice()};
}

} // namespace tool
