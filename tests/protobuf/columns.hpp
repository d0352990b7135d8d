// Reads Arrow's C structures into text that the oracle's can be compared with.
#pragma once

#include <cstddef>
#include <cudec/protobuf/arrow.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace test {

/// Copies from wherever an array's buffers are.
using fetcher = void (*)(void* to, const void* from, std::size_t size);

/// As `+s<id:i?,tags:+l?<item:u>>`, where `?` marks a nullable child.
std::string type_text(const ArrowSchema& type);

/// Each row, as `{id:7,tags:["a"]}`, or else `null`. A number is its bits in decimal. Null fields
/// and empty lists are left out, and maps are sorted. Throws `std::logic_error` if a null count is
/// wrong, or a null struct has a child that is not null.
std::vector<std::string> row_texts(const ArrowSchema& type, const ArrowArray& array, fetcher fetch);

inline std::string in_quotes(std::string_view text) { return '"' + std::string{text} + '"'; }

/// `parts` with commas between them, inside `brackets`.
std::string joined(const std::vector<std::string>& parts, std::string_view brackets);

} // namespace test
