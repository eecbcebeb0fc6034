#include "modules/core/kind.hpp"

namespace tapline {

void add_place_kinds(Registry& /*registry*/) {}

}  // namespace tapline
