#include "modules/core/kind.hpp"

#include <array>
#include <stdexcept>
#include <utility>

namespace tapline {

std::string_view name_of(Extra extra) {
  constexpr std::array names{"", "places", "field", "distances", "votes"};
  return names.at(static_cast<std::size_t>(extra));
}

void Registry::add(Kind kind) {
  if (kinds_.contains(kind.name)) throw std::logic_error("two kinds are named " + kind.name);
  Kind& place = kinds_[kind.name];
  place = std::move(kind);
}

const Kind* Registry::find(std::string_view name) const {
  const auto found = kinds_.find(name);
  return found == kinds_.end() ? nullptr : &found->second;
}

}  // namespace tapline
