#include "protobuf/workloads.hpp"

#include <event.pb.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/unknown_field_set.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cudec/protobuf/descriptors.hpp>
#include <fstream>
#include <future>
#include <iterator>
#include <random>
#include <stdexcept>

namespace bench {
namespace {

namespace gp = google::protobuf;
namespace pb = cudec::protobuf;

cudec::const_byte_span bytes_of(const std::string& text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

std::string content_of(const std::filesystem::path& path) {
  std::ifstream file{path, std::ios::binary};
  if (!file) throw std::runtime_error{"cannot read " + path.string()};
  return {std::istreambuf_iterator<char>{file}, {}};
}

pb::type_set event_types() {
  gp::FileDescriptorSet set;
  Event::descriptor()->file()->CopyTo(set.add_file());
  return pb::parse_descriptors(bytes_of(set.SerializeAsString()));
}

std::string_view row_of(const message_column& column, std::size_t row) {
  return {column.data.data() + column.offsets[row], column.data.data() + column.offsets[row + 1]};
}

std::string letters(std::mt19937_64& random, std::size_t size) {
  std::string text(size, ' ');
  for (char& each : text) each = static_cast<char>('a' + random() % 26);
  return text;
}

/// Of 1 to `bits` bits, each width as likely as the next.
std::uint64_t up_to(std::mt19937_64& random, std::uint32_t bits) {
  const std::uint64_t shift = 63 - random() % bits;
  return random() >> shift;
}

std::string large_part(large_field kind) {
  constexpr std::size_t size = std::size_t{1} << 20;
  std::mt19937_64 random{2};
  Upload part;
  if (kind == large_field::string) part.set_url(letters(random, size));
  if (kind == large_field::packed_floats) part.mutable_weights()->Resize(size / 4, 0.5F);
  for (std::size_t used = 0; kind == large_field::packed_varints && used < size;) {
    const auto value = static_cast<std::uint32_t>(up_to(random, 21));
    part.add_samples(static_cast<std::int32_t>(value));
    used += gp::io::CodedOutputStream::VarintSize32(value);
  }
  return part.SerializeAsString();
}

void parse_rows(const message_column& events, std::size_t begin, std::size_t end) {
  constexpr std::size_t rows_per_arena = 256; // so that the arena stays in the cache
  std::vector<char> block(std::size_t{1} << 17);
  gp::Arena arena{block.data(), block.size()};
  for (std::size_t row = begin; row < end; ++row) {
    if (row % rows_per_arena == 0) arena.Reset();
    const std::string_view bytes = row_of(events, row);
    if (!gp::Arena::CreateMessage<Event>(&arena)->ParseFromArray(bytes.data(),
                                                                 static_cast<int>(bytes.size()))) {
      throw std::runtime_error{"libprotobuf refuses a row"};
    }
  }
}

} // namespace

message_column flat_events(std::size_t rows) {
  message_column column{event_types(), "bench.Event"};
  std::mt19937_64 random{1};
  const std::string text = letters(random, 4096);
  Event event;
  std::string row;
  while (column.rows() < rows) {
    event.set_id(static_cast<std::int64_t>(random() >> 24));
    event.set_time(random());
    event.set_count(static_cast<std::int32_t>(up_to(random, 20)));
    event.set_change(static_cast<std::int32_t>(random() % 2001) - 1000);
    event.set_amount(static_cast<double>(random() % 100'000) / 100);
    event.set_score(static_cast<float>(random() % 1000) / 1000);
    event.set_flagged(random() % 2 == 0);
    event.set_region(static_cast<std::uint32_t>(random() % 300));
    event.mutable_name()->assign(text, random() % 4000, 6 + random() % 21);
    event.mutable_url()->assign(text, random() % 4000, 20 + random() % 43);
    event.SerializeToString(&row);
    column.add(row);
  }
  return column;
}

message_column with_large_rows(const message_column& events, large_field kind, std::size_t size) {
  message_column column{events.types, "bench.Upload"};
  const std::string part = large_part(kind);
  while (column.data.size() < size) {
    if (column.rows() % 10'000 == 9'999) column.data += part;
    column.add(row_of(events, column.rows() % events.rows()));
  }
  return column;
}

message_column wide_rows(std::size_t rows, std::int32_t fields) {
  using enum pb::field_type;
  constexpr std::array types{int32, int64, float64, float32, boolean};
  pb::message_type wide{"Wide", {}};
  for (std::int32_t number = 1; number <= fields; ++number) {
    wide.fields.push_back(
        {'f' + std::to_string(number), number, types.at(wide.fields.size() % types.size())});
  }
  message_column column{{{wide}}, wide.name};
  std::mt19937_64 random{3};
  for (std::string row; column.rows() < rows; column.add(row)) {
    gp::UnknownFieldSet values;
    for (const pb::field& field : wide.fields) {
      if (field.type == int32) values.AddVarint(field.number, up_to(random, 31));
      if (field.type == int64) values.AddVarint(field.number, up_to(random, 64));
      if (field.type == float64) values.AddFixed64(field.number, random());
      if (field.type == float32) {
        values.AddFixed32(field.number, static_cast<std::uint32_t>(random()));
      }
      if (field.type == boolean) values.AddVarint(field.number, random() % 2);
    }
    values.SerializeToString(&row);
  }
  return column;
}

message_column repeated_file(const std::filesystem::path& messages,
                             const std::filesystem::path& descriptors, const std::string& root,
                             std::size_t size) {
  message_column column{pb::parse_descriptors(bytes_of(content_of(descriptors))), root};
  const std::string file = content_of(messages);
  for (cudec::byte_reader reader{{}}; column.data.size() < size;) {
    if (reader.empty()) reader = cudec::byte_reader{bytes_of(file)};
    std::uint64_t length = 0;
    cudec::const_byte_span row;
    if (cudec::read_leb128(reader, length) != cudec::cause::none || !reader.take(length, row)) {
      throw std::runtime_error{messages.string() + " is cut short"};
    }
    column.add({reinterpret_cast<const char*>(row.data()), row.size()});
  }
  return column;
}

double libprotobuf_seconds(const message_column& events, std::size_t threads, std::size_t runs) {
  std::vector<std::chrono::duration<double>> times(runs);
  for (auto& time : times) {
    const auto start = std::chrono::steady_clock::now();
    std::vector<std::future<void>> parts(threads);
    for (std::size_t i = 0; i < threads; ++i) {
      parts[i] = std::async(std::launch::async, parse_rows, std::cref(events),
                            events.rows() * i / threads, events.rows() * (i + 1) / threads);
    }
    for (std::future<void>& part : parts) part.get();
    time = std::chrono::steady_clock::now() - start;
  }
  std::ranges::sort(times);
  return times[runs / 2].count();
}

std::string libprotobuf_version() {
  return "libprotobuf " + gp::internal::VersionString(GOOGLE_PROTOBUF_VERSION);
}

} // namespace bench
