#include "modules/core/kind.hpp"

#include <array>
#include <stdexcept>
#include <utility>

namespace tapline {

Extra::Extra(const std::string& name) {
  for (const Value value : {none, places, field}) {
    value_ = value;
    if (this->name() == name) return;
  }
  throw std::logic_error("answers can carry places or a field, but not " + name);
}

std::string_view Extra::name() const {
  constexpr std::array names{"", "places", "field", "distances", "votes"};
  return names.at(value_);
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
