#pragma once

#include <string>
#include <string_view>

namespace tapline {

/// Prints one JSON object on standard output as it grows, with a line for each key and for each item of a
/// group. That is easy to read and to compare, and takes little memory. Values come as JSON text.
class JsonLines {
 public:
  void add(std::string_view key, std::string_view value);

  /// `bracket` is `[` or `{`.
  void open_group(std::string_view key, char bracket);
  void add_item(std::string_view item);
  void close_group();

  void finish();

 private:
  std::string unprinted_;
  bool has_keys_ = false;
  bool has_items_ = false;
  char closing_bracket_ = ']';
};

}  // namespace tapline
