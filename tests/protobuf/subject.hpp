// The places where a decoder runs, and the comparison of its output with the oracle's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/protobuf.hpp>
#include <functional>
#include <string>
#include <vector>

#include "protobuf/columns.hpp"
#include "protobuf/oracle.hpp"
#include "support/bytes.hpp"

namespace test {

namespace pb = cudec::protobuf;

struct message_batch {
  std::vector<bytes> rows;
  pb::on_bad_row bad_rows = pb::on_bad_row::set_null;
  bytes validity = {}; ///< None if empty.
  std::size_t validity_offset = 0;
  bool has_headers = false; ///< Confluent's.
};

struct decoded_batch {
  pb::outcome done;
  std::vector<cudec::result> results;
  std::vector<std::string> rows; ///< As `row_texts`, if there was an array.
  std::vector<std::int32_t> schema_ids = std::vector<std::int32_t>(results.size());
};

struct message_subject {
  std::string name;
  std::function<decoded_batch(const pb::schema&, const message_batch&)> decode;
};

/// Each program defines this. It may skip the calling test.
std::vector<message_subject> message_subjects();

/// The public call `on_host`, over one buffer and its offsets.
decoded_batch decode_on_host(const pb::schema& schema, const message_batch& batch);

/// Reads an array and releases it. Returns nothing if it is released already.
std::vector<std::string> consume(const pb::schema& schema, ArrowDeviceArray& array, fetcher fetch);

std::string type_text(const pb::schema& schema);

/// Throws `std::logic_error` at the first row that the oracle reads otherwise. Returns how many of
/// them it decided and found good.
std::size_t compare_rows(const proto_oracle& oracle, const std::vector<bytes>& rows,
                         const decoded_batch& got);

} // namespace test
