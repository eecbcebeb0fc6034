#pragma once

#include <string>

#include "topologies/config/node.hpp"

namespace tapline {

/// One `--set KEY=VALUE`.
struct Setting {
  std::string key;
  Node value;
};

Setting parse_setting(const std::string& key_and_value);

/// Applies a setting to a config, as the table in docs/configs.md says.
void apply_setting(Node& config, const Setting& setting);
/// Whether a setting can change the frames or the script, and not just the design that runs them.
bool changes_workload(const Setting& setting);
/// Whether it also changes which files or patterns the frames come from.
bool changes_sources(const Setting& setting);

}  // namespace tapline
