// The subject on a GPU, and what only a GPU has the time or the interface for.

#include <catch2/catch_test_macros.hpp>

#include "gpu/device_memory.cuh"
#include "protobuf/cases.hpp"
#include "protobuf/subject.hpp"
#include "protobuf/writer.hpp"

namespace test {
namespace {

#ifdef __HIP__
constexpr ArrowDeviceType device_type = ARROW_DEVICE_ROCM;
#else
constexpr ArrowDeviceType device_type = ARROW_DEVICE_CUDA;
#endif

void fetch(void* to, const void* from, std::size_t size) {
  check(cudaMemcpy(to, from, size, cudaMemcpyDeviceToHost));
}

using device_decoder = pb::decoder<pb::stream_allocator>;

decoded_batch decode_on_gpu(const pb::schema& schema, const message_batch& batch) {
  device_memory memory;
  std::vector<const void*> pointers;
  std::vector<std::size_t> sizes;
  for (const bytes& row : batch.rows) {
    pointers.push_back(memory.place(row, sizes.size() % 17).data());
    sizes.push_back(row.size());
  }
  cudec::result* const results = memory.upload(std::vector<cudec::result>(sizes.size()));
  std::int32_t* const ids = memory.upload(std::vector<std::int32_t>(sizes.size()));
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  ArrowDeviceArray array{};
  const pb::outcome done = device_decoder{schema, {stream}}.decode(
      cudec::chunks(memory.upload(pointers), memory.upload(sizes), sizes.size()), array,
      {batch.bad_rows, batch.validity.empty() ? nullptr : memory.upload(batch.validity),
       batch.validity_offset, results, SIZE_MAX, batch.has_headers, ids},
      stream);
  CHECK((done.status != cudec::status::ok || array.device_type == device_type));
  decoded_batch got{done, download(results, sizes.size()), consume(schema, array, fetch),
                    download(ids, sizes.size())};
  check(cudaStreamDestroy(stream));
  return got;
}

/// A view of no built-in kind: `count` rows that go round `spans`.
struct cycled_rows {
  const cudec::chunk<const void>* spans;
  std::size_t period;
  std::size_t count;

  [[nodiscard]] std::size_t size() const { return count; }
  [[nodiscard]] static bool valid() { return true; }
  __host__ __device__ cudec::chunk<const void> operator[](std::size_t i) const {
    return spans[i % period];
  }
};

cycled_rows cycle(device_memory& memory, const std::vector<bytes>& rows, std::size_t count) {
  std::vector<cudec::chunk<const void>> spans;
  spans.reserve(rows.size());
  for (const bytes& row : rows) spans.push_back({memory.place(row, 3).data(), row.size()});
  return {memory.upload(spans), rows.size(), count};
}

TEST_CASE("protobuf: rows of many bands of tiles, through a view of the user's") {
  skip_without_gpu();
  const bytes descriptors = compile_proto(proto3_source);
  const pb::schema schema{view(descriptors), "P", {.max_recursion = 2}};
  const std::vector<bytes> rows{delimited(2, {'a', 'b'}),
                                delimited(4, {1, 2, 3}),
                                {0xff},
                                delimited(12, delimited(2, delimited(2, {'c'}))),
                                {0x38, 9}};
  const std::vector<std::string> expected = decode_on_host(schema, {rows}).rows;
  device_memory memory;
  ArrowDeviceArray array{};
  const pb::outcome done = device_decoder{schema, {nullptr}}.decode(
      cycle(memory, rows, 700'000), array, {pb::on_bad_row::set_null}, nullptr);
  CHECK(done.bad_rows == 140'000);
  const std::vector<std::string> got = consume(schema, array, fetch);
  REQUIRE(got.size() == 700'000);
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < got.size(); ++i) wrong += got[i] == expected[i % rows.size()] ? 0 : 1;
  CHECK(wrong == 0);
}

TEST_CASE("protobuf: offsets past 2^31 need the large types") {
  skip_without_memory(std::size_t{12} << 30);
  constexpr std::size_t each = std::size_t{1} << 20;
  constexpr std::size_t count = 4100;
  const bytes descriptors = compile_proto(
      "syntax = 'proto3'; message P { repeated P m = 1; bytes y = 2; repeated bool b = 3; }");
  bytes payload(each, 1);
  payload.back() = 0;
  for (const auto& [number, path] : {std::pair{2U, "m.y"}, std::pair{3U, "m.b"}}) {
    device_memory memory;
    const cycled_rows rows = cycle(memory, {delimited(1, delimited(number, payload))}, count);
    const auto decode = [&, field = path](bool large, ArrowDeviceArray& array) {
      const pb::schema schema{view(descriptors), "P", {.fields = {field}, .large_offsets = large}};
      return device_decoder{schema, {nullptr}}.decode(rows, array, nullptr);
    };
    ArrowDeviceArray array{};
    const pb::outcome refused = decode(false, array);
    CHECK(refused.status == cudec::status::unsupported);
    CHECK(refused.cause == cudec::cause::size_limit);
    CHECK(refused.column == path);

    REQUIRE(decode(true, array).status == cudec::status::ok);
    const ArrowArray& column = *array.array.children[0]->children[0]->children[0];
    CHECK(download(static_cast<const std::size_t*>(column.buffers[1]) + count - 1, 2) ==
          std::vector{(count - 1) * each, count * each});
    const auto* const values = static_cast<const std::uint8_t*>(
        number == 2 ? column.buffers[2] : column.children[0]->buffers[1]);
    CHECK(download(values + count * each / (number == 2 ? 1 : 8) - 2, 2) ==
          (number == 2 ? bytes{1, 0} : bytes{0xff, 0x7f}));
    array.array.release(&array.array);
  }
}

TEST_CASE("protobuf: with no device, a call is a cuda_error") {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) == cudaSuccess) SKIP("there is a GPU");
  const pb::schema schema{pb::type_set{{{"Empty", {}}}}, "Empty"};
  ArrowDeviceArray array{};
  CHECK(
      device_decoder{schema, {nullptr}}.decode(cycled_rows{nullptr, 1, 1}, array, nullptr).status ==
      cudec::status::cuda_error);
}

__global__ void sum_varints(cudec::const_byte_span message, std::uint64_t* sum) {
  pb::field_reader reader{message};
  for (pb::wire_field field{}; reader.next(field);) {
    if (field.type == pb::wire_type::varint) *sum += field.value;
  }
}

TEST_CASE("protobuf: a user's kernel reads fields", "[reduced]") {
  skip_without_gpu();
  device_memory memory;
  std::uint64_t* const sum = memory.upload(std::vector<std::uint64_t>(1));
  sum_varints<<<1, 1>>>(memory.place({8, 0x96, 1, 0x12, 2, 8, 9, 0x18, 4, 0x18}, 1), sum);
  CHECK(download(sum, 1)[0] == 154);
}

} // namespace

std::vector<message_subject> message_subjects() {
  skip_without_gpu();
  return {{"the GPU", decode_on_gpu}};
}

} // namespace test
