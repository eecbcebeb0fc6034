#include "sim/text/lists.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "modules/core/text.hpp"

namespace tapline {

std::string abridged(const std::vector<std::string>& items, std::size_t unlisted) {
  const std::size_t shown = std::min(items.size(), abridged_items);
  const std::string text = joined({items.begin(), items.begin() + static_cast<std::ptrdiff_t>(shown)});
  const std::size_t more = items.size() - shown + unlisted;
  return more == 0 ? text : fmt::format("{} and {} more", text, more);
}

}  // namespace tapline
