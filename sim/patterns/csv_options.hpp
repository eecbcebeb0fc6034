#pragma once

#include <optional>
#include <vector>

#include "topologies/config/node.hpp"

namespace tapline {

/// The end of an open range of columns, such as `2..`.
constexpr std::uint64_t last_column = 0;

/// What the user has settled. The rest is found from the text.
struct CsvOptions {
  std::optional<char> separator;
  std::optional<char> decimal;
  std::optional<bool> header;
  std::vector<Range> columns;  ///< Those that make the frame, counted from 1. Empty: the reader chooses.
  std::optional<Node> label;   ///< The column, by number or heading, that labels the recording in each row.
  std::optional<std::size_t> pixels;  ///< Of the frame, if `size` is given.
};

/// From the keys of a config's `patterns`. Throws InputError.
CsvOptions csv_options(const Node& options);
/// Those that `columns` names in a table of this width, counted from 0.
std::vector<std::size_t> chosen_columns(const CsvOptions& options, std::size_t width, const Location& file);

}  // namespace tapline
