// The subjects of the framings and filters that data is stored in.
#include "conformance/described.hpp"
#include "emulated/executors.hpp"
#include "emulated/parts.hpp"
#include "emulated/subjects.hpp"
#include "formats/all.hpp"

namespace test {
namespace {

struct c_on_host {
  static std::string name() { return "the C library's host path"; }

  template <class Format, operation Op = operation::decode>
  static std::vector<outcome> run(const std::vector<task>& tasks, const bytes& /*dictionary*/) {
    std::vector<bytes> buffers;
    std::vector<const void*> inputs;
    std::vector<void*> outputs;
    for (const task& each : tasks) {
      inputs.push_back(each.input.data());
      outputs.push_back(buffers.emplace_back(each.capacity, untouched).data());
    }
    std::vector<cudec::result> done(tasks.size());
    std::vector<cudec::result> sized(tasks.size());
    run_described<Op>(
        Format::description, tasks, inputs, outputs, done.data(), sized.data(),
        [](const auto& array) { return array.data(); }, CUDEC_ON_HOST);
    std::vector<outcome> outcomes(tasks.size());
    for (std::size_t i = 0; i < tasks.size(); ++i)
      outcomes[i] = make_outcome(from_c(done[i]), from_c(sized[i]), view(buffers[i]));
    return outcomes;
  }
};

} // namespace

/// The lists of blocks share one reader, so only those that also shuffle run on a group.
void add_emulated_stored_data(std::vector<subject>& list) {
  using warp = emulated<emulated_warp, thread_order::descending>;
  using block = emulated<emulated_block<96>, thread_order::ascending>;
  add_subjects<blosc_format, host_thread, decoding<warp>, block>(list);
  add_subjects<bit_shuffle_lz4_format, warp>(list);
  add_subjects<lz4_java_format, block, emulated_spread>(list);
  add_subjects<lz4_sized_format, host_thread>(list);
  add_subjects<lz4_parquet_format, host_thread>(list);
  add_subjects<orc_deflate_format, host_thread>(list);
  add_subjects<orc_lz4_format, host_thread>(list);
  add_subjects<orc_snappy_format, host_thread>(list);
  add_subjects<orc_zstd_format, host_thread>(list);
  add_subjects<bit_shuffle_format, warp>(list);
  add_subjects<fletcher32_format, host_thread, block>(list);
  add_subjects<crc32c_format, warp>(list);
  add_subjects<format_of<codecs::with_checksum>, warp>(list);
  add_described_chains<c_on_host>(list);
}

} // namespace test
