#pragma once

#include <string_view>

namespace tapline {

std::string_view version();

}  // namespace tapline
