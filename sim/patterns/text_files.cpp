#include "sim/patterns/text_files.hpp"

#include <algorithm>
#include <utility>

#include "modules/core/text.hpp"
#include "sim/patterns/byte_stream.hpp"
#include "topologies/config/unicode.hpp"

namespace tapline {

std::string read_characters(Inputs& inputs, const std::string& path, const Location& named_at,
                            std::uint64_t limit) {
  return with_line_feeds(
      decoded_text(inflated(inputs.read(path, named_at, limit), limit, Location::in(path)), path));
}

std::string read_text(Inputs& inputs, const std::string& path, const Location& named_at,
                      std::uint64_t limit) {
  std::string text = read_characters(inputs, path, named_at, limit);
  // UTF-16 without its mark would pass for UTF-8 with a NUL after each letter.
  const std::size_t valid = std::min(valid_utf8_size(text), text.find('\0'));
  if (valid < text.size()) {
    const auto line = static_cast<std::uint32_t>(std::count(text.data(), &text[valid], '\n') + 1);
    throw InputError(Location::in(path, line), "this line is not UTF-8 text; save the file as UTF-8");
  }
  return composed(std::move(text));
}

}  // namespace tapline
