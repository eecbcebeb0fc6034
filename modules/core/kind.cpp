#include "modules/core/kind.hpp"

#include <stdexcept>
#include <utility>

namespace tapline {

void Registry::add(Kind kind) {
  const std::string name = kind.name;
  if (!kinds_.try_emplace(name, std::move(kind)).second)
    throw std::logic_error("two kinds are named " + name);
}

const Kind* Registry::find(std::string_view name) const {
  const auto found = kinds_.find(name);
  return found == kinds_.end() ? nullptr : &found->second;
}

}  // namespace tapline
