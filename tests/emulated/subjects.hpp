// Subjects that are compiled apart from the rest, to spread the time over the cores.
#pragma once

#include <vector>

#include "conformance/subject.hpp"

namespace test {

void add_emulated_containers(std::vector<subject>& list);
void add_emulated_deflate(std::vector<subject>& list);
void add_emulated_stored_data(std::vector<subject>& list);
void add_emulated_teams(std::vector<subject>& list);
void add_emulated_zstd(std::vector<subject>& list);

} // namespace test
