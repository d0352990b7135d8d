#include "protobuf/invent.hpp"

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/wire_format.h>

#include <array>
#include <random>
#include <set>
#include <sstream>

#include "protobuf/oracle.hpp"
#include "protobuf/writer.hpp"
#include "support/numbers.hpp"

// NOLINTBEGIN(misc-no-recursion): bounded by `depth`
namespace test {
namespace {

namespace gp = google::protobuf;
using field_info = gp::FieldDescriptor;

class dice {
 public:
  explicit dice(std::uint32_t seed) : engine_{seed} {}

  std::uint64_t bits() { return engine_(); }
  int below(int limit) { return static_cast<int>(bits() % static_cast<std::uint64_t>(limit)); }
  bool one_in(int times) { return below(times) == 0; }

  template <class T, std::size_t Size>
  T pick(const std::array<T, Size>& choices) {
    return choices[bits() % Size];
  }

 private:
  std::mt19937_64 engine_;
};

class schema_writer {
 public:
  explicit schema_writer(dice& roll)
      : roll_{roll}, proto3_{roll.one_in(2)}, types_{1 + roll.below(4)} {}

  std::string write() {
    out_ << "syntax = \"proto" << (proto3_ ? 3 : 2) << "\"; package test;\n"
         << "enum E { option allow_alias = true; ZERO = 0; ONE = 1; UNO = 1; MINUS = -3;"
         << " A_NAME_OF_SOME_LENGTH = 5000; }\n";
    if (!proto3_) out_ << "enum F { TWO = 2; THREE = 3; }\n";
    for (int i = 0; i < types_; ++i) {
      out_ << "message M" << i;
      body(i == 0 && roll_.one_in(6) ? 150 : roll_.below(10) + (i == 0 ? 3 : 0));
    }
    return out_.str();
  }

 private:
  struct scalar {
    const char* type;
    const char* default_value;
  };
  static constexpr std::size_t key_types = 12;
  static constexpr std::array<scalar, 18> scalars{{{"int32", "-7"},
                                                   {"int64", "-9000000000"},
                                                   {"uint32", "4000000000"},
                                                   {"uint64", "18446744073709551615"},
                                                   {"sint32", "-1"},
                                                   {"sint64", "5"},
                                                   {"fixed32", "6"},
                                                   {"fixed64", "7"},
                                                   {"sfixed32", "-8"},
                                                   {"sfixed64", "-9"},
                                                   {"bool", "true"},
                                                   {"string", R"("n\303\251e")"},
                                                   {"float", "-inf"},
                                                   {"double", "0.1"},
                                                   {"bytes", R"("\000\377\n\\\"")"},
                                                   {"E", "MINUS"},
                                                   {"string", R"("")"},
                                                   {"E", "UNO"}}};

  void body(int fields) {
    out_ << " {\n";
    std::set<int> used;
    messages_ = 0;
    for (int i = 0; i < fields; ++i) {
      if (!roll_.one_in(8)) {
        field(used, false);
        continue;
      }
      out_ << "oneof o" << names_++ << " {\n";
      for (int k = roll_.below(4); k >= 0; --k) field(used, true);
      out_ << "}\n";
    }
    out_ << "}\n";
  }

  int new_number(std::set<int>& used) {
    int number = 1 + roll_.below(roll_.pick(std::array{15, 15, 40, 3000, 536'000'000}));
    while ((number >= 19'000 && number < 20'000) || !used.insert(number).second) ++number;
    return number;
  }

  void field(std::set<int>& used, bool in_oneof) {
    const int name = names_++;
    const int number = new_number(used);
    const bool is_message = messages_ < 3 && roll_.one_in(3);
    messages_ += is_message ? 1 : 0;
    scalar value = roll_.pick(scalars);
    const std::string message = 'M' + std::to_string(roll_.below(types_));
    if (is_message) value = {message.c_str(), nullptr};
    if (!in_oneof && roll_.one_in(6)) {
      out_ << "map<" << scalars.at(roll_.one_in(2) ? 11 : roll_.bits() % key_types).type << ", "
           << value.type << "> f" << name << " = " << number << ";\n";
      return;
    }
    const bool repeated = !in_oneof && roll_.one_in(3);
    out_ << (repeated ? "repeated " : singular_label(in_oneof, is_message));
    if (!proto3_ && is_message && roll_.one_in(3)) {
      const int before = messages_;
      out_ << "group G" << name << " = " << number;
      body(roll_.below(3));
      messages_ = before;
      return;
    }
    if (!proto3_ && roll_.one_in(15)) value = {"F", "THREE"};
    out_ << value.type << " f" << name << " = " << number;
    if (!proto3_ && !repeated && value.default_value != nullptr && roll_.one_in(2)) {
      out_ << " [default = " << value.default_value << ']';
    }
    out_ << ";\n";
  }

  const char* singular_label(bool in_oneof, bool is_message) {
    if (in_oneof) return "";
    if (proto3_) return roll_.one_in(3) ? "optional " : "";
    return !is_message && roll_.one_in(8) ? "required " : "optional ";
  }

  dice& roll_;
  bool proto3_;
  int types_;
  int names_ = 0;
  int messages_ = 0; // among the fields of the type in hand
  std::ostringstream out_;
};

class message_writer {
 public:
  explicit message_writer(dice& roll) : roll_{roll} {}

  bytes row(const gp::Descriptor& type) {
    budget_ = 60 + 2 * type.field_count();
    bytes out;
    fields(out, type, 0);
    return out;
  }

 private:
  void fields(bytes& out, const gp::Descriptor& type, int depth) {
    for (int i = 0; i < type.field_count(); ++i) {
      if (type.field(i)->is_required() && !roll_.one_in(100)) field(out, *type.field(i), depth);
    }
    const int most = depth < 6 ? 2 * type.field_count() + 1 : 1;
    for (int left = roll_.below(most); left > 0 && budget_ > 0; --left) {
      const field_info& next = *type.field(roll_.below(type.field_count()));
      if (roll_.one_in(15)) stray(out, roll_.one_in(2) ? next.number() : 19'500, 0);
      for (int times = next.is_repeated() ? roll_.below(4) : 0; times >= 0; --times) {
        field(out, next, depth);
      }
    }
  }

  /// A field of any wire type. With a declared number, it may happen to be of the right one.
  void stray(bytes& out, int number, int depth) {
    const int wire = roll_.pick(std::array{0, 1, 2, 3, 5});
    tag(out, number, wire);
    if (wire == 2) {
      with_size(out, {});
    } else if (wire != 3) {
      number_of(out, wire, false);
    } else {
      while (depth < 3 && roll_.one_in(2)) stray(out, 1 + roll_.below(20), depth + 1);
      tag(out, number, 4);
    }
  }

  void field(bytes& out, const field_info& declared, int depth) {
    --budget_;
    const int wire = gp::internal::WireFormat::WireTypeForFieldType(declared.type());
    const bool is_small =
        declared.enum_type() != nullptr || declared.containing_type()->options().map_entry();
    const bool packed = declared.is_packable() && roll_.one_in(2);
    tag(out, declared.number(), packed ? 2 : wire);
    bytes payload;
    if (packed) {
      for (int left = length(); left > 0; --left) number_of(payload, wire, is_small);
    } else if (declared.message_type() != nullptr) {
      fields(wire == 3 ? out : payload, *declared.message_type(), depth + 1);
      if (wire == 3) {
        tag(out, declared.number(), 4);
        return;
      }
    } else if (wire == 2) {
      payload = text(is_small && !roll_.one_in(5) ? roll_.below(2) : length());
    } else {
      number_of(out, wire, is_small);
      return;
    }
    with_size(out, payload);
  }

  int length() { return roll_.below(roll_.one_in(40) ? 700 : roll_.pick(std::array{3, 10, 40})); }

  bytes text(int characters) {
    static constexpr std::array<std::string_view, 8> edges{
        "\u0080", "\u07ff", "\u0800", "\ud7ff", "\ue000", "\uffff", "\U00010000", "\U0010ffff"};
    const bool ascii = roll_.one_in(2);
    bytes out;
    for (; characters > 0; --characters) {
      const std::string_view wide = roll_.pick(edges);
      if (ascii || roll_.one_in(2)) {
        out.push_back(static_cast<std::uint8_t>('a' + roll_.below(3)));
      } else {
        out.insert(out.end(), wide.begin(), wide.end());
      }
    }
    if (!out.empty() && roll_.one_in(300)) out[roll_.bits() % out.size()] ^= 0x80;
    return out;
  }

  void number_of(bytes& out, int wire, bool is_small) {
    static constexpr std::array<std::int64_t, 9> small{
        0, 1, 1, 2, 3, -3, 5000, INT32_MIN, (1LL << 32) + 1};
    const std::uint64_t any = roll_.bits();
    const std::uint64_t value = is_small && !roll_.one_in(8)
                                    ? static_cast<std::uint64_t>(roll_.pick(small))
                                    : any >> roll_.below(64);
    if (wire == 0) {
      put_varint(out, value, padded(10));
    } else {
      out = std::move(out) + little_endian(value, wire == 1 ? 8 : 4);
    }
  }

  std::size_t padded(std::size_t most) { return roll_.one_in(12) ? 1 + roll_.bits() % most : 1; }

  void tag(bytes& out, int number, int wire) {
    put_varint(out, static_cast<std::uint64_t>(number * 8LL + wire), padded(5));
  }

  void with_size(bytes& out, const bytes& payload) {
    put_varint(out, payload.size(), padded(5));
    out.insert(out.end(), payload.begin(), payload.end());
  }

  dice& roll_;
  int budget_ = 0; // of fields in this row
};

std::string invent_path(dice& roll, const gp::Descriptor& type, int depth) {
  const field_info& field = *type.field(roll.below(type.field_count()));
  const gp::Descriptor* const inner =
      field.is_map() ? field.message_type()->map_value()->message_type() : field.message_type();
  if (inner == nullptr || inner->field_count() == 0 || depth == 3 || roll.one_in(3)) {
    return field.name();
  }
  return field.name() + '.' + invent_path(roll, *inner, depth + 1);
}

} // namespace

invented_batch invent_batch(std::uint32_t seed, std::size_t rows) {
  dice roll{seed};
  invented_batch made;
  made.source = schema_writer{roll}.write();
  made.descriptors = compile_proto(made.source);
  made.options = {.max_recursion = roll.one_in(2) ? 1U : 2U,
                  .enums_as_names = roll.one_in(2),
                  .fill_defaults = roll.one_in(2),
                  .large_offsets = roll.one_in(3)};
  const proto_oracle types{made.descriptors, "test.M0", {}};
  for (int left = roll.one_in(3) ? 1 + roll.below(6) : 0; left > 0; --left) {
    made.options.fields.push_back(invent_path(roll, types.root(), 0));
  }
  message_writer writer{roll};
  while (made.rows.size() < rows) made.rows.push_back(writer.row(types.root()));
  return made;
}

void mutate(std::vector<bytes>& rows, std::uint32_t seed) {
  dice roll{seed};
  for (bytes& row : rows) {
    for (int left = 1 + roll.below(2); left > 0 && !row.empty(); --left) {
      const auto at = row.begin() + roll.below(static_cast<int>(row.size()));
      switch (roll.below(6)) {
        case 0: row.erase(at, row.end()); break;
        case 1: row.erase(at); break;
        case 2: row.insert(at, static_cast<std::uint8_t>(roll.bits())); break;
        case 3: *at = static_cast<std::uint8_t>(roll.bits()); break;
        default: *at ^= static_cast<std::uint8_t>(1 << roll.below(8));
      }
    }
  }
}

} // namespace test
// NOLINTEND(misc-no-recursion)
