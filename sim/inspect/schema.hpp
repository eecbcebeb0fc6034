#pragma once

#include <cstdint>
#include <string>

#include "modules/core/kind.hpp"

namespace tapline {

enum class SchemaOf : std::uint8_t { config, topology, sweep };

/// assets/schema.yaml, completed from the kinds, the shipped topologies and the script's verbs.
std::string json_schema(const Registry& registry, SchemaOf file);

}  // namespace tapline
