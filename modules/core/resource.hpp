#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

namespace tapline {

/// A text file that is compiled into the program (cmake/Embed.cmake).
struct Resource {
  std::string_view name;
  std::string_view text;
};

std::span<const Resource> shipped_topologies();  ///< topologies/library/
std::span<const Resource> shipped_configs();     ///< configs/
std::span<const Resource> shipped_assets();      ///< Each assets/ folder of sim/, and chart.min.js.

inline std::optional<std::string_view> find_resource(std::span<const Resource> resources,
                                                     std::string_view name) {
  const auto found = std::ranges::find(resources, name, &Resource::name);
  return found == resources.end() ? std::nullopt : std::optional{found->text};
}

}  // namespace tapline
