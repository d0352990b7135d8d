// Makes each stage, and the chains that it begins or ends. They nest as those of `serial` do.
#include "stages.hpp"

#include <algorithm>
#include <array>

#include "any_stage.hpp"
#include "stage_names.hpp"

CUDEC_CHAIN_KERNELS(extern); // NOLINT(misc-use-internal-linkage): they are templates of the library

namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api {
namespace {

/// `make(call)` gives the codec for one call.
template <class Make>
class stage_from final : public stage {
  using codec = std::invoke_result_t<Make, const call&>;

 public:
  explicit stage_from(Make make) : make_{std::move(make)} {}

  [[nodiscard]] status run(const call& batch) const noexcept override {
    return batch.stream == CUDEC_ON_HOST ? run_at(batch, on_host)
                                         : run_at(batch, stream_ref{batch.stream});
  }

  [[nodiscard]] std::size_t workspace_bytes(
      operation op, const batch_shape& shape,
      const stage_settings& settings) const noexcept override {
    const call nothing = empty_call(settings);
    if constexpr (encoder<codec>) {
      if (op == operation::encode) return batch_encoder{make_(nothing)}.workspace_bytes(shape);
    }
    const batch_decoder decoder{make_(nothing)};
    return op == operation::size ? size_workspace_bytes(decoder, shape)
                                 : decoder.workspace_bytes(shape);
  }

  [[nodiscard]] std::size_t max_encoded_bytes(std::size_t bytes) const noexcept override {
    return cudec::max_encoded_bytes(make_(empty_call({})), bytes);
  }

  [[nodiscard]] std::function<step()> in_steps(
      [[maybe_unused]] const stage_settings& settings, [[maybe_unused]] const byte_source& source,
      [[maybe_unused]] const stepwise_options& options,
      [[maybe_unused]] cudec_stream_t stream) const override {
    if constexpr (stepwise_codec<codec>) {
      const auto make = [&](auto where) {
        return std::make_shared<stepwise_decoder<codec>>(make_(empty_call(settings)), source,
                                                         options, where);
      };
      return [decoder = stream == CUDEC_ON_HOST ? make(on_host) : make(stream_ref{stream})] {
        return decoder->next();
      };
    } else {
      return {};
    }
  }

 private:
  static call empty_call(const stage_settings& settings) noexcept {
    return {operation::size, equal_view<const void>{}, no_outputs, nullptr, {}, settings, nullptr};
  }

  template <class Where>
  [[nodiscard]] status run_at(const call& batch, Where where) const noexcept {
    const batch_decoder decoder{make_(batch)};
    if (batch.op == operation::size)
      return decoder.decoded_sizes(batch.inputs, batch.results, batch.options, where);
    if (batch.op == operation::decode)
      return decoder.decode(batch.inputs, batch.outputs, batch.results, batch.options, where);
    if constexpr (encoder<codec>) {
      if (encodes) {
        return batch_encoder{make_(batch)}.encode(batch.inputs, batch.outputs, batch.results,
                                                  batch.options, where);
      }
    }
    return status::unsupported;
  }

  Make make_;
};

template <class Make>
shared_stage make_stage(bool encodes, bool takes_dictionary, bool takes_level, Make make) {
  auto made = std::make_shared<stage_from<Make>>(std::move(make));
  made->encodes = encodes;
  made->takes_dictionary = takes_dictionary;
  made->takes_level = takes_level;
  return made;
}

/// Two stages in a row. `join(first, second)` gives their engine from an `any_stage` for each.
template <bool InPlace = false, class Join>
shared_stage make_chain(const shared_stage& first, std::size_t index, const shared_stage& second,
                        Join join) {
  return make_stage(
      first->encodes && second->encodes, first->takes_dictionary || second->takes_dictionary,
      first->takes_level || second->takes_level, [=](const call& batch) {
        const std::size_t most = batch.options.max_chunk_bytes;
        return join(any_stage<InPlace>{first.get(), index, most, &batch},
                    any_stage<false>{second.get(), 0, first->max_encoded_bytes(most), &batch});
      });
}

shared_stage before_any(const link& own, const shared_stage& rest) {
  return make_chain(own.alone, own.index, rest, [](auto first, auto second) {
    return chain_after<decltype(first)>{first, second};
  });
}

shared_stage in_place_before(const link& own, const shared_stage& rest) {
  return make_chain<true>(own.alone, own.index, rest, [](auto first, auto second) {
    return chain_after<decltype(first)>{first, second};
  });
}

template <class Sum>
shared_stage seal(const link& earlier, const shared_stage& own) {
  return make_chain(earlier.alone, earlier.index, own, [](auto first, auto second) {
    return chain_before<Sum>{first, {second.whole->settings.verify_checksum}};
  });
}

template <class Codec>
link make_link(std::size_t index, [[maybe_unused]] arguments given) {
  Codec codec;
  if constexpr (requires { codec.width; }) codec.width = std::max<std::size_t>(given.width, 1);
  if constexpr (requires { codec.block_elements; }) codec.block_elements = given.block_elements;
  const auto with_settings = [=]([[maybe_unused]] const call& batch) {
    Codec own = codec;
    if constexpr (requires { own.dictionary; }) own.dictionary = batch.settings.dictionary;
    if constexpr (requires { own.verify_checksum; })
      own.verify_checksum = batch.settings.verify_checksum;
    if constexpr (requires { own.write_checksum; })
      own.write_checksum = batch.settings.write_checksum;
    if constexpr (requires { own.level; }) own.level = batch.settings.level;
    if constexpr (requires { own.use_dictionary; }) own.use_dictionary = true;
    return own;
  };
  link made{
      make_stage(
          encoder<Codec>, requires { codec.dictionary; }, requires { codec.level; }, with_settings),
      index, before_any};
  if constexpr (works_in_place<Codec>) {
    made.before = in_place_before;
  } else if constexpr (std::same_as<Codec, copy>) {
    made.before = [](const link& /*own*/, const shared_stage& rest) { return rest; };
    made.after = [](const link& earlier, const shared_stage& /*own*/) { return earlier.alone; };
  } else if constexpr (preserves_size<Codec>) { // a shuffle, which has kernels that work through a
                                                // copy
    made.before = [=](const link& own, const shared_stage& rest) {
      return make_chain(own.alone, own.index, rest, [=](auto /*first*/, auto second) {
        return chain_after<engine_t<Codec>>{codec.engine(), second};
      });
    };
  } else if constexpr (is_checksum<engine_t<Codec>>) {
    made.after = seal<typename engine_t<Codec>::sum>;
  }
  return made;
}

template <class Codec>
constexpr entry entry_of(named<Codec> given) {
  entry made{given.name, "", 0, make_link<Codec>};
  if constexpr (requires { Codec{}.width; }) made.takes = ":WIDTH";
  if constexpr (std::same_as<Codec, blosc>) made.takes = "[:WIDTH]";
  if constexpr (requires { Codec{}.block_elements; }) made.takes = ":WIDTH[:BLOCK]";
  if constexpr (requires { typename Codec::integer_type; }) {
    made.takes = ":TYPE";
    made.integer_bits = 8 * sizeof(typename Codec::integer_type);
  }
  return made;
}

constexpr auto entries =
    std::apply([](auto... all) { return std::array{entry_of(all)...}; }, stage_names);

} // namespace

std::span<const entry> all_entries() noexcept { return entries; }

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api
