// A call's arguments and memory, and the reader of fields.
#include <catch2/catch_test_macros.hpp>
#include <map>

#include "protobuf/cases.hpp"
#include "protobuf/subject.hpp"
#include "protobuf/writer.hpp"

namespace test {
namespace {

using cudec::cause;
using cudec::status;

struct ledger {
  std::map<void*, std::size_t> live = {};
  std::size_t calls = 0;
  std::size_t total = 0;
  std::size_t failing_call = SIZE_MAX;
};

/// Its memory is never aligned.
struct counting_allocator {
  ledger* books;

  [[nodiscard]] void* allocate(std::size_t size) const {
    if (books->calls++ == books->failing_call) return nullptr;
    char* const block = new char[size + 1];
    void* const memory = block + 1;
    books->total += books->live[memory] = size;
    return memory;
  }

  void deallocate(void* memory, std::size_t size) const {
    CHECK(books->live.extract(memory).mapped() == size);
    delete[] (static_cast<char*>(memory) - 1);
  }
};

struct counted_decoder {
  ledger books;
  ArrowDeviceArray array = {};

  template <class Messages>
  pb::outcome decode(const Messages& messages) {
    const bytes descriptors = compile_proto(proto3_source);
    const pb::schema schema{view(descriptors), "P", {.fields = {"i", "m.s", "r", "ms"}}};
    return pb::decoder{schema, counting_allocator{&books}}.decode(messages, array, cudec::on_host);
  }

  pb::outcome decode(const std::vector<bytes>& rows) {
    return decode(cudec::chunks(rows.data(), rows.size()));
  }
};

TEST_CASE("protobuf: a child that was moved out keeps the memory until its own release") {
  counted_decoder run;
  REQUIRE(run.decode(std::vector<bytes>{delimited(3, delimited(2, {'x'}))}).status == status::ok);
  CHECK(run.array.device_type == ARROW_DEVICE_CPU);
  ArrowArray& root = run.array.array;
  ArrowArray child = *root.children[1];
  root.children[1]->release = nullptr;
  root.release(&root);
  CHECK(root.release == nullptr);
  REQUIRE(run.books.live.size() == 1);
  CHECK(*static_cast<const char*>(child.children[0]->buffers[2]) == 'x');
  child.release(&child);
  CHECK(run.books.live.empty());
}

TEST_CASE("protobuf: a failed allocation is out_of_memory, and leaks nothing") {
  for (std::size_t failing = 0;; ++failing) {
    counted_decoder run{{.failing_call = failing}};
    const status outcome = run.decode(std::vector<bytes>{bytes{8, 1}}).status;
    if (run.books.calls <= failing) {
      CHECK(failing >= 3);
      REQUIRE(outcome == status::ok);
      run.array.array.release(&run.array.array);
      break;
    }
    CHECK(outcome == status::out_of_memory);
    CHECK(run.array.array.release == nullptr);
    CHECK(run.books.live.empty());
  }
}

TEST_CASE("protobuf: a length that the input does not hold takes no memory") {
  counted_decoder run;
  const pb::outcome done =
      run.decode(std::vector<bytes>{bytes{0x22, 0xff, 0xff, 0xff, 0xff, 0x07, 1}});
  CHECK(done.cause == cause::truncated);
  CHECK(run.books.total < 8192);
  CHECK(run.books.live.empty());
}

TEST_CASE(
    "protobuf: empty messages cost their columns, within the bound, and a budget refuses them") {
  constexpr std::size_t columns = 200;
  constexpr std::size_t elements = 5000;
  pb::message_type wide{"Wide", {}};
  bytes every_field;
  for (std::uint32_t number = 1; number <= columns; ++number) {
    wide.fields.push_back(
        {"s" + std::to_string(number), static_cast<std::int32_t>(number), pb::field_type::string});
    every_field = std::move(every_field) + delimited(number, {'x'});
  }
  const pb::message_type root{
      "Root", {{"all", 1, pb::field_type::message, pb::field_label::repeated, "Wide"}}};
  const pb::schema schema{pb::type_set{{root, wide}}, "Root", {.large_offsets = true}};
  const bytes row = delimited(1, every_field) + repeated(delimited(1, {}), elements - 1);

  const auto decode = [&](std::size_t budget, ledger& books) {
    ArrowDeviceArray array{};
    pb::outcome done = pb::decoder{schema, counting_allocator{&books}}.decode(
        cudec::chunks(&row, 1), array, {.memory_budget = budget}, cudec::on_host);
    REQUIRE((array.array.release != nullptr) == (done.status == status::ok));
    if (done.status == status::ok) array.array.release(&array.array);
    return done;
  };
  ledger refused;
  const pb::outcome refusal = decode(1 << 20, refused);
  CHECK(refusal.status == status::out_of_memory);
  CHECK(refusal.cause == cause::over_budget);
  CHECK(refused.total <= 1 << 20);
  CHECK(refusal.needed_bytes > 24 * columns * elements);
  CHECK(refusal.needed_bytes <=
        25 * (columns + 1) * elements + 48 * row.size() + 2048 * (columns + 3));

  ledger granted;
  CHECK(decode(refusal.needed_bytes - 1, refused).cause == cause::over_budget);
  CHECK(decode(refusal.needed_bytes, granted).status == status::ok);
  CHECK(granted.total >= refusal.needed_bytes);
  CHECK(granted.total <= refusal.needed_bytes + 256);

  ledger untouched_books;
  CHECK(decode(0, untouched_books).cause == cause::over_budget);
  CHECK(untouched_books.calls == 0);
}

TEST_CASE("protobuf: a sliced column decodes, and a bad description is named") {
  const bytes data{8, 1, 8, 2, 8, 3};
  const std::vector<std::int64_t> offsets{0, 2, 4, 6, 5};
  counted_decoder run;
  REQUIRE(run.decode(cudec::offset_chunks(data.data(), offsets.data() + 1, 2)).status ==
          status::ok);
  const auto* const values =
      static_cast<const std::int32_t*>(run.array.array.children[0]->buffers[1]);
  CHECK(std::vector(values, values + run.array.array.length) == std::vector{2, 3});
  run.array.array.release(&run.array.array);

  const pb::outcome backwards = run.decode(cudec::offset_chunks(data.data(), offsets.data(), 4));
  CHECK(backwards.cause == cause::invalid_chunk);
  CHECK(backwards.first_bad_row == 3);
  const std::int64_t* const missing = nullptr;
  CHECK(run.decode(cudec::offset_chunks(data.data(), missing, 1)).status ==
        status::invalid_argument);

  // Neither is read.
  constexpr std::size_t large = std::size_t{1} << 31;
  CHECK(run.decode(cudec::equal_chunks(data.data(), large, large)).cause == cause::size_limit);
  CHECK(run.decode(cudec::equal_chunks(data.data(), 2 * large, 1)).status == status::unsupported);
}

TEST_CASE("protobuf: the field reader gives each wire type, and stops at a fault") {
  const bytes message{0x08, 0x96, 1,   0x11, 1,    0,    0, 0, 0, 0, 0,    2,    0x1a,
                      2,    'h',  'i', 0x23, 0x24, 0x2d, 7, 0, 0, 1, 0x0f, 0x08, 1};
  pb::field_reader reader{view(message)};
  std::vector<std::uint64_t> seen;
  pb::wire_field field{};
  while (reader.next(field)) {
    seen.insert(seen.end(), {field.number, static_cast<std::uint64_t>(field.type), field.value});
    CHECK(field.payload.data() == (field.number == 3 ? &message[14] : nullptr));
  }
  CHECK(seen == std::vector<std::uint64_t>{1, 0, 150, 2, 1, 0x0200'0000'0000'0001, 3, 2, 2, 4, 3, 0,
                                           4, 4, 0, 5, 5, 0x0100'0007});
  CHECK(reader.fault() == cause::invalid_tag);
  CHECK(!reader.next(field));
}

} // namespace
} // namespace test
