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

/// In Unicode's NFC, where a letter and its accent are one character. Text that is not UTF-8 stays as it is.
std::string composed(std::string text);
/// Without what people vary as they type a word: case, the width of letters, and punctuation at the end.
std::string folded(const std::string& text);

}  // namespace tapline
