// The formats that the library decodes in steps, and what may follow their data.
#include "error.hpp"
#include "pieces.hpp"

namespace tool {
namespace {

using cudec::cause;

decoder::ending decode_input(job& work) {
  const std::uint64_t before = work.input.consumed();
  decoder::ending end = work.in_steps([&](cudec::byte_span room) { return work.input.read(room); });
  end.consumed += before;
  return end;
}

} // namespace

void decode_deflate(job& work) { check(decode_input(work).cause); }

void decode_members(job& work) {
  const decoder::ending end = decode_input(work);
  if (end.consumed != 0 &&
      (end.cause == cause::unknown_magic || end.cause == cause::trailing_bytes))
    throw foreign_bytes{};
  check(end.cause);
}

void decode_zstd(job& work) {
  const decoder::ending end = decode_input(work);
  if (end.consumed != 0 && end.cause == cause::unknown_magic) {
    if (end.is_at_zero) throw doubtful_padding{};
    throw foreign_bytes{};
  }
  check(end.cause);
}

} // namespace tool
