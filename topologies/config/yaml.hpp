#pragma once

#include <string>
#include <string_view>

#include "topologies/config/node.hpp"

namespace tapline {

/// Reads one YAML document. `file` is the name that locations carry. Throws InputError.
Node parse_yaml(std::string_view text, const std::string& file);

/// YAML that `parse_yaml` reads back as the same values. `inline_form` puts it on one line.
std::string emit_yaml(const Node& node, bool inline_form = false);

}  // namespace tapline
