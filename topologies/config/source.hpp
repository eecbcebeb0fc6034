#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "modules/core/error.hpp"

namespace tapline {

/// The text of a YAML file, made safe to hand to the parser.
class YamlSource {
 public:
  /// Throws an InputError if the text is binary, or plainly past a limit.
  YamlSource(std::string_view text, const std::string& file);

  /// Without a byte-order mark. Lines end in a line feed alone.
  const std::string& text() const { return text_; }
  const Location& file() const { return file_; }
  /// Of a byte of `text`. Columns count characters. An offset below the last one costs a walk from the start.
  Location place(std::size_t offset);
  /// Throws an InputError if a line up to this one is indented with a tab or a no-break space.
  void refuse_odd_indent(std::uint32_t last_line);

 private:
  void refuse_unparsable();

  std::string text_;
  Location file_;
  std::size_t offset_ = 0;
  std::uint32_t line_ = 1;
  std::uint32_t column_ = 1;
};

constexpr std::string_view no_break_space = "\u00a0";
constexpr std::string_view retype_space = "this has a no-break space, as web pages do; type a plain one";

// The causes of two refusals, which the parser makes too.
std::string too_deep();
std::string too_many_values();

}  // namespace tapline
