#include "modules/core/kind.hpp"

#include <stdexcept>
#include <utility>

namespace tapline {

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
