#include "modules/core/version.hpp"

namespace tapline {

std::string_view version() { return TAPLINE_VERSION; }

}  // namespace tapline
