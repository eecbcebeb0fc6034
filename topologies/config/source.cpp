#include "topologies/config/source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "modules/core/limits.hpp"
#include "modules/core/text.hpp"

namespace tapline {
namespace {

bool marks_a_value(unsigned char byte) {
  return byte == ',' || byte == ':' || byte == '!' || byte == '&' || byte == '*' || byte == '?' ||
         byte == '-';
}

}  // namespace

std::string too_deep() {
  return fmt::format("nested deeper than the limit of {} levels", limits::yaml_depth);
}

std::string too_many_values() {
  return fmt::format("more than the limit of {} values, with aliases expanded", limits::yaml_nodes);
}

YamlSource::YamlSource(std::string_view text, const std::string& file) : file_(Location::in(file)) {
  if (text.size() > limits::yaml_bytes)
    throw InputError(file_, fmt::format("larger than the limit of {} bytes", limits::yaml_bytes));
  while (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  text_ = with_line_feeds(std::string{text});
  refuse_unparsable();
}

// yaml-cpp may queue a whole line's tokens before it reports the first, so the marks of values are counted
// here. Those in quotes and comments count too, hence the slack in the depth.
void YamlSource::refuse_unparsable() {
  constexpr std::uint64_t slack = 100;
  std::uint64_t depth = 0;
  std::uint64_t values = 0;
  for (std::size_t at = 0; at < text_.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text_[at]);
    if (byte < ' ' && byte != '\n' && byte != '\t')
      throw InputError(place(at), fmt::format("control character {:#04x}: this is not YAML text", byte));
    const bool opens = byte == '[' || byte == '{';
    if (opens && ++depth > slack * limits::yaml_depth) throw InputError(place(at), too_deep());
    if ((byte == ']' || byte == '}') && depth > 0) --depth;
    if ((opens || marks_a_value(byte)) && ++values > limits::yaml_nodes)
      throw InputError(place(at), too_many_values());
  }
}

Location YamlSource::place(std::size_t offset) {
  offset = std::min(offset, text_.size());
  if (offset < offset_) {
    offset_ = 0;
    line_ = column_ = 1;
  }
  for (; offset_ < offset; ++offset_) {
    if (text_[offset_] == '\n') {
      ++line_;
      column_ = 1;
    } else if ((static_cast<unsigned char>(text_[offset_]) & 0xc0U) != 0x80U) {
      ++column_;
    }
  }
  return {file_.file, line_, column_};
}

void YamlSource::refuse_odd_indent(std::uint32_t last_line) {
  std::size_t start = 0;
  for (std::uint32_t line = 1; line <= last_line && start < text_.size(); ++line) {
    const std::size_t end = std::min(text_.find('\n', start), text_.size());
    const std::string_view row = std::string_view{text_}.substr(start, end - start);
    const std::size_t word = row.find_first_not_of(" \t");
    if (word != std::string_view::npos && row[word] != '#') {
      if (const std::size_t tab = row.find('\t'); tab < word)
        throw InputError(place(start + tab), "this line is indented with a tab; YAML needs spaces");
    }
    if (word != std::string_view::npos && row.substr(word).starts_with(no_break_space))
      throw InputError(place(start + word), retype_space);
    start = end + 1;
  }
}

}  // namespace tapline
