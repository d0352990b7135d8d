// LZ streams on the groups whose parts do different work at once: pairs of warps, and several
// blocks.
#include "emulated/executors.hpp"
#include "emulated/subjects.hpp"
#include "formats/all.hpp"

namespace test {
namespace {

template <class Group, thread_order Order>
struct team : emulated<Group, Order> {
  static constexpr bool only_decodes = true;
};

} // namespace

void add_emulated_teams(std::vector<subject>& list) {
  using enum thread_order;
  using pair = emulated_block<64>;
  add_lz_formats<team<pair, ascending>, team<pair, descending>, team<several_blocks, ascending>,
                 team<several_blocks, descending>>(list);
}

} // namespace test
