#pragma once

#include <cstdint>
#include <string>

#include "topologies/config/inputs.hpp"

namespace tapline {

/// A file of text, plain or in gzip, as `decoded_text` gives it, with lines that end in a line feed alone.
/// Throws InputError.
std::string read_characters(Inputs& inputs, const std::string& path, const Location& named_at,
                            std::uint64_t limit);
/// The same, refused unless it is UTF-8, and composed.
std::string read_text(Inputs& inputs, const std::string& path, const Location& named_at, std::uint64_t limit);

}  // namespace tapline
