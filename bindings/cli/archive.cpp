#include "archive.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cudec/detail/io/byte_writer.hpp>
#include <map>
#include <string_view>
#include <vector>

#include "advice.hpp"
#include "error.hpp"

namespace tool {
namespace {

/// Folders hold nothing, and macOS adds a file of attributes for each true one.
bool is_file(std::string_view name) {
  return !name.ends_with('/') && !name.starts_with("__MACOSX/");
}

/// A name comes from the archive, so it must not drive a terminal.
std::string printable(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return letter < ' ' || letter == 127; }, '?');
  return name;
}

std::string method_name(zip_int32_t method) {
  static const std::map<zip_int32_t, std::string> names{{ZIP_CM_DEFLATE64, "Deflate64"},
                                                        {ZIP_CM_BZIP2, "bzip2"},
                                                        {ZIP_CM_LZMA, "LZMA"},
                                                        {93, "Zstandard"},
                                                        {ZIP_CM_XZ, "XZ"}};
  const auto found = names.find(method);
  return found != names.end() ? found->second : "the method " + std::to_string(method);
}

} // namespace

zip_entry::zip_entry(const source& input, const std::optional<std::string>& name)
    : file_{input.name()} {
  if (!input.size())
    throw error{file_, "is a ZIP, whose directory is at its end", "save it as a file first"};
  const int copy = dup(input.descriptor());
  if (copy < 0) throw system_failure(file_, errno);
  int code = 0;
  archive_.reset(zip_fdopen(copy, 0, &code));
  if (!archive_) {
    close(copy);
    zip_error_t reason;
    zip_error_init_with_code(&reason, code);
    fail(&reason);
  }
  if (zip_stat_index(archive_.get(), choose(name), 0, &entry_) != 0)
    fail(zip_get_error(archive_.get()));
  const auto unsupported = [&](const std::string& feature) {
    return error{file_, "unsupported: " + printable(entry_.name) + ' ' + feature,
                 "use unzip or 7z"};
  };
  if (entry_.encryption_method != ZIP_EM_NONE) throw unsupported("is encrypted");
  if (entry_.comp_method != ZIP_CM_STORE && entry_.comp_method != ZIP_CM_DEFLATE) {
    throw unsupported("is compressed with " + method_name(entry_.comp_method));
  }
  if (entry_.comp_size > input.size()) throw bad_data{cudec::cause::truncated};
}

/// NumPy's users know an array by its name without the suffix.
zip_uint64_t zip_entry::choose(const std::optional<std::string>& name) const {
  std::vector<zip_uint64_t> files;
  std::string listing;
  std::optional<zip_uint64_t> array;
  const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(archive_.get(), 0));
  for (zip_uint64_t index = 0; index < count; ++index) {
    const char* const each = zip_get_name(archive_.get(), index, 0);
    if (each == nullptr) fail(zip_get_error(archive_.get()));
    if (name == each) return index;
    if (name && *name + ".npy" == each) array = index;
    if (!is_file(each)) continue;
    files.push_back(index);
    listing += "\n  " + printable(each);
  }
  if (array) return *array;
  if (files.empty()) throw error{file_, "has no file in it", "check that it is the right archive"};
  if (!name && files.size() == 1) return files.front();
  throw error{file_,
              name ? "has no entry " + *name : "has " + std::to_string(files.size()) + " entries",
              "name one of these with --entry:" + listing};
}

void zip_entry::decode(job& work) {
  const bool is_stored = entry_.comp_method == ZIP_CM_STORE;
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file{
      zip_fopen_index(archive_.get(), entry_.index, is_stored ? 0 : ZIP_FL_COMPRESSED), zip_fclose};
  if (!file) fail(zip_get_error(archive_.get()));
  buffer memory;
  if (is_stored) {
    for (std::uint64_t left = entry_.size; left != 0;) {
      const cudec::byte_span step = memory.first(std::min<std::uint64_t>(left, work.step_bytes));
      read(file.get(), step);
      work.deliver(step);
      left -= step.size();
    }
    // libzip checks the CRC when it meets the end.
    const zip_int64_t more = zip_fread(file.get(), memory.first(1).data(), 1);
    if (more < 0) fail(zip_file_get_error(file.get()));
    if (more != 0) throw bad_data{cudec::cause::size_mismatch};
    return;
  }

  using cudec::detail::store_number;
  std::array<std::uint8_t, 10> header{0x1f, 0x8b, 8};
  std::array<std::uint8_t, 8> trailer{};
  store_number(store_number(trailer.data(), entry_.crc, 4), entry_.size, 4);
  cudec::const_byte_span before{header.data(), header.size()};
  cudec::const_byte_span after{trailer.data(), trailer.size()};
  std::uint64_t left = entry_.comp_size;
  const auto as_member = [&](cudec::byte_span room) {
    if (before.empty() && left != 0) {
      room = room.first(std::min<std::uint64_t>(room.size(), left));
      read(file.get(), room);
      left -= room.size();
      return room.size();
    }
    cudec::const_byte_span& around = before.empty() ? after : before;
    const std::size_t count = std::min(around.size(), room.size());
    std::copy_n(around.data(), count, room.data());
    around = around.subspan(count);
    return count;
  };
  check(work.in_steps(as_member, entry_.size).cause);
  if (work.decoded_bytes() != entry_.size) throw bad_data{cudec::cause::size_mismatch};
}

void zip_entry::read(zip_file_t* file, cudec::byte_span bytes) const {
  const zip_int64_t count = zip_fread(file, bytes.data(), bytes.size());
  if (count < 0) fail(zip_file_get_error(file));
  if (static_cast<std::size_t>(count) != bytes.size()) throw bad_data{cudec::cause::truncated};
}

void zip_entry::fail(zip_error_t* reason) const {
  if (zip_error_code_zip(reason) == ZIP_ER_CRC) throw bad_data{cudec::cause::checksum_mismatch};
  const std::string text = zip_error_strerror(reason);
  zip_error_fini(reason);
  throw error{file_, "is no whole ZIP (" + text + ")", "copy or download it again"};
}

} // namespace tool
