#pragma once

#include <algorithm>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tapline {

/// A text file that is compiled into the program (cmake/Embed.cmake).
struct Resource {
  std::string_view name;
  std::string_view text;
};

std::span<const Resource> shipped_verilog();     ///< The .v files under modules/
std::span<const Resource> shipped_topologies();  ///< topologies/library/
std::span<const Resource> shipped_configs();     ///< configs/
std::span<const Resource> shipped_targets();     ///< sim/cost/targets/
std::span<const Resource> shipped_assets();      ///< Each assets/ folder of sim/, and chart.min.js.

inline std::string_view shipped_asset(std::string_view name) {
  const std::span<const Resource> assets = shipped_assets();
  const auto found = std::ranges::find(assets, name, &Resource::name);
  if (found == assets.end()) throw std::logic_error("there is no asset " + std::string{name});
  return found->text;
}

}  // namespace tapline
