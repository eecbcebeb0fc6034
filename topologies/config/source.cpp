#include "topologies/config/source.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "modules/core/limits.hpp"
#include "topologies/config/text.hpp"

namespace tapline {
namespace {

/// Undoes what copying from a web page does: Markdown's fences, and no-break spaces where YAML needs plain
/// ones. From a quote to the end of its line, and from the first block of text on, they may be the user's
/// data.
std::string without_web_marks(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00a0";
  constexpr std::string_view fence = "```";
  if (text.find(no_break_space) == std::string_view::npos && text.find(fence) == std::string_view::npos)
    return std::string{text};
  std::string result;
  bool in_quotation = false;
  bool needs_space = true;
  while (!text.empty() && !text.starts_with(": |") && !text.starts_with(": >")) {
    const bool starts_line = result.empty() || result.back() == '\n';
    const bool is_blank = needs_space && !in_quotation && text.starts_with(no_break_space);
    char letter = is_blank ? ' ' : text.front();
    if (starts_line && text.starts_with(fence)) letter = '#';
    result += letter;
    text.remove_prefix(is_blank ? no_break_space.size() : 1);
    in_quotation = letter != '\n' && (in_quotation || letter == '"' || letter == '\'');
    needs_space = letter == '\n' || letter == ':' || (needs_space && (letter == ' ' || letter == '-'));
  }
  return result.append(text);
}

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
  text_ = without_web_marks(with_line_feeds(std::string{text}));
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

void YamlSource::refuse_tab_indent(std::uint32_t last_line) {
  std::size_t start = 0;
  for (std::uint32_t line = 1; line <= last_line && start < text_.size(); ++line) {
    const std::size_t end = std::min(text_.find('\n', start), text_.size());
    const std::string_view row = std::string_view{text_}.substr(start, end - start);
    const std::size_t word = row.find_first_not_of(" \t");
    if (word != std::string_view::npos && row[word] != '#') {
      if (const std::size_t tab = row.find('\t'); tab < word)
        throw InputError(place(start + tab), "this line is indented with a tab; YAML needs spaces");
    }
    start = end + 1;
  }
}

}  // namespace tapline
