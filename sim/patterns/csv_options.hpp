#pragma once

#include <optional>
#include <vector>

#include "topologies/config/node.hpp"

namespace tapline {

/// What the user has settled. The rest is found from the text.
struct CsvOptions {
  std::optional<char> separator;
  std::optional<char> decimal;
  std::optional<bool> header;
  std::vector<std::size_t> columns;  ///< Those that make the frame, counted from 0. Empty: all with numbers.
};

/// From the keys of a config's `patterns`. Throws InputError.
CsvOptions csv_options(const Node& options);

}  // namespace tapline
