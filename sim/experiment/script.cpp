#include "sim/experiment/script.hpp"

#include <array>

namespace tapline {

std::string_view name_of(Stop stop) {
  constexpr std::array names{"steps", "end", "unknown", "ambiguous"};
  return names.at(static_cast<std::size_t>(stop));
}

FrameId StoredSequence::us_at(std::size_t position) const {
  if (has_label()) return label;
  if (position >= cs.size() && ending != Ending::cyclic) return no_frame;
  return (us.empty() ? cs : us)[position % cs.size()];
}

}  // namespace tapline
