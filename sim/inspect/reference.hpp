#pragma once

#include <string>

#include "modules/core/kind.hpp"

namespace tapline {

/// A line for each kind.
std::string kinds_summary(const Registry& registry);
/// Ports, parameters and statistics, for a terminal.
std::string kind_text(const Kind& kind);
std::string kind_markdown(const Kind& kind);
/// The page docs/kinds.md.
std::string kinds_markdown(const Registry& registry);

}  // namespace tapline
