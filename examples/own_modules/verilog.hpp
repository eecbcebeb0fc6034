#pragma once

#include "modules/core/resource.hpp"

namespace tapline {

/// This project's .v files, which `tapline_embed` in CMakeLists.txt compiles into the program.
std::span<const Resource> own_verilog();

inline Resource own_verilog_file(std::string_view name) {
  return *std::ranges::find(own_verilog(), name, &Resource::name);
}

}  // namespace tapline
