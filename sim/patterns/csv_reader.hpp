#pragma once

#include <string_view>

#include "sim/patterns/array.hpp"
#include "sim/patterns/csv_options.hpp"

namespace tapline {

/// Throws an InputError if the text is faulty or could be read in two ways.
DecodedArray read_csv(std::string_view text, const CsvOptions& options, const Location& file);

}  // namespace tapline
