#include <deque>
#include <map>

#include "arrays/executor.hpp"
#include "arrays/trees.hpp"

namespace test {
namespace {

struct host_arrays {
  static constexpr std::size_t tasks_per_turn = SIZE_MAX;
  static std::string name() { return "a host batch"; }

  struct memory {
    cudec::byte_span place(const bytes& content, std::size_t /*skew*/) {
      return {buffers.emplace_back(content).data(), content.size()};
    }
    static bytes fetch(cudec::const_byte_span placed) { return copy_of(placed); }

    std::deque<bytes> buffers;
  };

  template <class Codec>
  static void run(std::vector<array_call<Codec, array_operation::decode>>& calls) {
    using call = array_call<Codec, array_operation::decode>;
    const std::size_t count = calls.size();
    std::vector<cudec::result> done(count);
    std::vector<cudec::result> sized(count);
    run_as_batch<operation::decode>(cudec::per_chunk{column(calls, &call::codec).data(), count},
                                    cudec::chunks(column(calls, &call::input).data(), count),
                                    cudec::chunks(column(calls, &call::output).data(), count),
                                    done.data(), sized.data(), {}, cudec::on_host);
    for (std::size_t i = 0; i < count; ++i) calls[i].results = {done[i], sized[i]};
  }

  template <class Codec>
  static void run(std::vector<array_call<Codec, array_operation::encode>>& calls) {
    cudec::storage_t<Codec, cudec::thread> storage;
    for (auto& call : calls) call.results = call(cudec::thread{}, storage, call.codec);
  }
};

} // namespace

const array_subject& on_host(const tree& kinds) {
  static const std::map<std::string, array_subject> all = [] {
    std::map<std::string, array_subject> by_name;
    trees::for_each_tree([&]<class Codec>(Codec /*codec*/) {
      array_subject subject = decoding_subject<Codec, host_arrays>();
      add_encoder<Codec, host_arrays>(subject);
      by_name.emplace(name_of(subject.kinds), subject);
    });
    return by_name;
  }();
  return all.at(name_of(kinds));
}

} // namespace test
