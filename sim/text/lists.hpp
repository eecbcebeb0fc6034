#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace tapline {

constexpr std::size_t abridged_items = 5;

/// The first few items, and how many more there are, counting `unlisted` others.
std::string abridged(const std::vector<std::string>& items, std::size_t unlisted = 0);

}  // namespace tapline
