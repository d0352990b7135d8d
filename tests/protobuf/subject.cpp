#include "protobuf/subject.hpp"

#include <sstream>
#include <stdexcept>

namespace test {
namespace {

/// libprotobuf drops a tag's bits above 32, where the conformance suite demands an error.
bool may_have_wide_tag(const bytes& row) {
  std::size_t open = 0;
  for (const std::uint8_t byte : row) {
    if (open >= 4 && byte >= 0x10 && byte < 0x80) return true;
    open = byte >= 0x80 ? open + 1 : 0;
  }
  return false;
}

} // namespace

std::string type_text(const pb::schema& schema) {
  ArrowSchema type = schema.to_arrow();
  std::string text = type_text(type);
  type.release(&type);
  return text;
}

std::vector<std::string> consume(const pb::schema& schema, ArrowDeviceArray& array, fetcher fetch) {
  if (array.array.release == nullptr) return {};
  ArrowSchema type = schema.to_arrow();
  std::vector<std::string> rows = row_texts(type, array.array, fetch);
  type.release(&type);
  array.array.release(&array.array);
  return rows;
}

decoded_batch decode_on_host(const pb::schema& schema, const message_batch& batch) {
  bytes data;
  std::vector<std::int32_t> offsets{0};
  for (const bytes& row : batch.rows) {
    data.insert(data.end(), row.begin(), row.end());
    offsets.push_back(static_cast<std::int32_t>(data.size()));
  }
  decoded_batch got{{}, std::vector<cudec::result>(batch.rows.size()), {}};
  ArrowDeviceArray array{};
  got.done = pb::decoder{schema, pb::host_allocator{}}.decode(
      cudec::offset_chunks(data.data(), offsets.data(), batch.rows.size()), array,
      {batch.bad_rows, batch.validity.empty() ? nullptr : batch.validity.data(),
       batch.validity_offset, got.results.data(), SIZE_MAX, batch.has_headers,
       got.schema_ids.data()},
      cudec::on_host);
  got.rows = consume(schema, array, cudec::detail::pb::host_executor::download);
  return got;
}

std::size_t compare_rows(const proto_oracle& oracle, const std::vector<bytes>& rows,
                         const decoded_batch& got) {
  std::size_t good = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::optional<std::string> expected = oracle.row_text(rows[i]);
    const cudec::cause fault = got.results.at(i).cause;
    if (!expected || (fault == cudec::cause::invalid_tag && may_have_wide_tag(rows[i]))) continue;
    good += fault == cudec::cause::none ? 1 : 0;
    if (got.rows.at(i) == *expected && (*expected == "null") == (fault != cudec::cause::none)) {
      continue;
    }
    std::ostringstream report;
    report << "row " << i << " (" << to_string(fault) << ") is\n"
           << got.rows[i].substr(0, 2000) << "\nand not\n"
           << expected->substr(0, 2000) << "\nfrom" << std::hex;
    for (std::size_t k = 0; k < rows[i].size() && k < 500; ++k) report << ' ' << +rows[i][k];
    throw std::logic_error{report.str()};
  }
  return good;
}

} // namespace test
