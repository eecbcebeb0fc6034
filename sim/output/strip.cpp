#include "sim/output/strip.hpp"

#include <algorithm>
#include <set>

#include "modules/core/text.hpp"

namespace tapline {
namespace {

std::set<std::size_t> positions_kept(const Cut& cut) {
  std::set<std::size_t> kept;
  std::size_t head = cut.length;
  if (cut.length > cut.most) {
    kept.insert(cut.length - 1);
    if (cut.focus) kept.insert({std::max<std::size_t>(*cut.focus, 1) - 1, *cut.focus});
    // The mark for what is left out takes a place too.
    head = std::max(cut.most, kept.size() + 2) - kept.size() - 1;
  }
  for (std::size_t position = 0; position < head; ++position) kept.insert(position);
  return kept;
}

}  // namespace

std::string Strip::text() const {
  std::vector<std::string> labels;
  labels.reserve(stills.size());
  for (const Still& still : stills) labels.push_back(still.label);
  return labels.empty() ? "(nothing)" : joined(labels, " ");
}

Strip make_strip(std::string title, const Patterns& patterns, std::size_t size, const Cut& cut,
                 const std::function<Still(std::size_t)>& still_at) {
  Strip strip{std::move(title), &patterns};
  std::size_t next = 0;
  const auto skip_to = [&](std::size_t position) {
    if (position == next + 1) strip.stills.push_back(still_at(next));
    if (position > next + 1) strip.stills.push_back({.label = "…", .left_out = position - next});
  };
  for (const std::size_t position : positions_kept(cut)) {
    if (position >= size) break;
    skip_to(position);
    strip.stills.push_back(still_at(position));
    next = position + 1;
  }
  skip_to(size);
  return strip;
}

}  // namespace tapline
