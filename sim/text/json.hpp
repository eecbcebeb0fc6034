#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>

namespace tapline {

/// Writes one JSON document through RapidJSON, without building a tree, so memory does not grow with its
/// size.
class JsonWriter {
 public:
  /// Receives the text piece by piece. If it throws, the writer must not be used again.
  using Sink = std::function<void(std::string_view)>;

  enum class Layout : std::uint8_t {
    one_line,
    line_per_item,  ///< Only at the top, or directly inside another container with this layout.
  };

  explicit JsonWriter(Sink sink);
  JsonWriter(const JsonWriter&) = delete;
  JsonWriter& operator=(const JsonWriter&) = delete;
  ~JsonWriter();

  void begin_object(Layout layout = Layout::one_line);
  void end_object();
  void begin_list(Layout layout = Layout::one_line);
  void end_list();
  /// Adds a line feed, and passes the rest of the text to the sink.
  void finish();

  /// Starts a member of an object. Its value comes next.
  JsonWriter& key(std::string_view name);

  void null();
  /// Bytes that are not UTF-8, as in a file's name, become U+FFFD.
  void value(std::string_view text);
  /// A whole number is written as `2.0`. NaN and infinity, which JSON lacks, are `null`.
  void value(double real);
  /// The same, but a whole number is written as `2`.
  void shortest(double real);
  /// The same, rounded to this many significant digits.
  void rounded(double real, int digits);
  /// Text that is already JSON.
  void verbatim(std::string_view json);

  template <std::integral Number>
  void value(Number number) {
    if constexpr (std::same_as<Number, bool>) {
      write_bool(number);
    } else if constexpr (std::signed_integral<Number>) {
      write_signed(number);
    } else {
      write_unsigned(number);
    }
  }

  template <typename Value>
  void value(const std::optional<Value>& optional) {
    optional ? value(*optional) : null();
  }

  template <typename Value, typename Order>
  void value(const std::map<std::string, Value, Order>& members) {
    object([&] {
      for (const auto& [name, member] : members) add(name, member);
    });
  }

  template <typename Value>
  void add(std::string_view name, const Value& member) {
    key(name).value(member);
  }

  /// Adds a text, or `null` if it is empty.
  void add_or_null(std::string_view name, std::string_view text) {
    text.empty() ? key(name).null() : add(name, text);
  }

  void object(const std::invocable auto& write_members, Layout layout = Layout::one_line) {
    begin_object(layout);
    write_members();
    end_object();
  }

  void list(const std::ranges::range auto& items, const auto& write_item, Layout layout = Layout::one_line) {
    begin_list(layout);
    for (const auto& item : items) write_item(item);
    end_list();
  }

  void list(const std::ranges::range auto& items) {
    list(items, [this](const auto& item) { this->value(item); });
  }

  /// A list of values of different types.
  void tuple(const auto&... items) {
    begin_list();
    (this->value(items), ...);
    end_list();
  }

 private:
  struct State;

  void write_bool(bool truth);
  void write_signed(std::int64_t number);
  void write_unsigned(std::uint64_t number);

  std::unique_ptr<State> state_;
};

/// The document that `write` writes, ending in a line feed.
std::string json_text(const std::function<void(JsonWriter&)>& write);

}  // namespace tapline
