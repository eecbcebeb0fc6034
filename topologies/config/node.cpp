#include "topologies/config/node.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "modules/core/text.hpp"

namespace tapline {
namespace {

constexpr std::uint64_t largest_term = 1'000'000'000;

template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  return number_from<Number>(text);
}

/// Decimal, even with a leading zero. `1e3` and `8.0` count, as far as a double is exact.
std::optional<std::uint64_t> parse_whole(std::string_view text) {
  if (const auto whole = parse_number<std::uint64_t>(text)) return whole;
  const auto real = parse_number<double>(text);
  if (real && *real >= 0 && *real <= 0x1p53 && *real == std::floor(*real))
    return static_cast<std::uint64_t>(*real);
  return std::nullopt;
}

/// `0.05`, `5e-2`, `5%` or `1/20`.
std::optional<double> parse_real(std::string_view text) {
  if (text.ends_with('%'))
    return parse_number<double>(std::string{trimmed(text.substr(0, text.size() - 1))} + "e-2");
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return parse_number<double>(text);
  const auto above = parse_number<double>(text.substr(0, slash));
  const auto below = parse_number<double>(text.substr(slash + 1));
  return above && below && *below != 0 ? std::optional{*above / *below} : std::nullopt;
}

std::string description_of(const Node& node) {
  if (node.is_null()) return "no value";
  if (node.is_scalar()) return in_quotes(node.text);
  return node.is_list() ? "a list" : "a map";
}

[[noreturn]] void refuse_value(const Node& node, std::string_view expected) {
  node.fail(fmt::format("expected {}, found {}", expected, description_of(node)));
}

std::string whole_bounds(std::uint64_t minimum, std::uint64_t maximum) {
  if (maximum == std::numeric_limits<std::uint64_t>::max()) return fmt::format("from {} up", minimum);
  return fmt::format("from {} to {}", minimum, maximum);
}

}  // namespace

Node Node::scalar(std::string text, Location where) {
  return {.type = Type::scalar, .where = std::move(where), .text = std::move(text)};
}

const std::string& Node::as_text() const {
  if (!is_scalar()) refuse_value(*this, "a single value");
  return text;
}

std::uint64_t Node::as_whole(std::uint64_t minimum, std::uint64_t maximum) const {
  const auto whole = parse_whole(text);
  if (!whole || *whole < minimum || *whole > maximum)
    refuse_value(*this, "a whole number " + whole_bounds(minimum, maximum));
  return *whole;
}

double Node::as_real(double minimum, double maximum) const {
  const auto real = parse_real(text);
  if (!real || !std::isfinite(*real) || *real < minimum || *real > maximum)
    refuse_value(*this, fmt::format("a number from {} to {}", minimum, maximum));
  return *real;
}

Fraction Node::as_fraction() const {
  const double share = as_real(0, 1);
  if (const std::size_t slash = text.find('/'); slash != std::string::npos) {
    const auto above = parse_whole(text.substr(0, slash));
    const auto below = parse_whole(text.substr(slash + 1));
    if (!above || !below || *below > largest_term)
      refuse_value(*this, fmt::format("a fraction of whole numbers up to {}", largest_term));
    return {*above, *below};
  }
  // Nine decimals are exact. More are dropped, not rounded, so that 2 of 3 meets 0.6666666666666666.
  const auto parts = static_cast<std::uint64_t>(share * largest_term + 1e-4);
  const std::uint64_t common = std::gcd(parts, largest_term);
  return {parts / common, largest_term / common};
}

bool Node::as_switch() const {
  const std::string word = lower_case(text);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  refuse_value(*this, "true or false");
}

std::string Node::as_choice(const std::vector<std::string>& choices) const {
  return choices[as_choice_index(choices)];
}

std::size_t Node::as_choice_index(const std::vector<std::string>& choices) const {
  if (!is_scalar()) refuse_value(*this, "one of " + joined(choices));
  auto found = std::ranges::find(choices, text);
  if (found == choices.end()) found = std::ranges::find(choices, lower_case(text), lower_case);
  if (found == choices.end())
    fail(fmt::format("unknown value {}; {}", in_quotes(text), suggest(text, choices)));
  return found - choices.begin();
}

Range Node::as_range(std::uint64_t minimum, std::uint64_t maximum) const {
  const std::size_t dots = text.find("..");
  const auto first = parse_whole(text.substr(0, dots));
  const auto last = dots == std::string::npos ? first : parse_whole(text.substr(dots + 2));
  // `1...5` would otherwise read as 1 to .5, and the size of the widest range would wrap to 0.
  if (!first || !last || *first < minimum || *last > maximum || text.find("...") != std::string::npos ||
      (*first == 0 && *last == std::numeric_limits<std::uint64_t>::max()))
    refuse_value(*this, "a range such as 1..8, of whole numbers " + whole_bounds(minimum, maximum));
  if (*first > *last) fail(fmt::format("the range {} is empty: it ends before it starts", in_quotes(text)));
  return {*first, *last};
}

std::string Node::as_path() const {
  if (!is_scalar() || text.empty() || text.find('\0') != std::string::npos) refuse_value(*this, "a path");
  is_path = true;
  if (const char* home = std::getenv("HOME"); home && text.starts_with("~/")) return home + text.substr(1);
  if (text.starts_with('/') || !where.file) return text;
  return where.file->substr(0, where.file->rfind('/') + 1) + text;
}

const std::vector<Node>& Node::as_list() const {
  if (!is_list()) refuse_value(*this, "a list");
  return children;
}

const std::vector<Node>& Node::as_map() const {
  if (!is_map()) refuse_value(*this, "a map of 'key: value' pairs");
  return children;
}

const Node* Node::find(std::string_view name) const {
  if (is_null()) return nullptr;
  const auto found = std::ranges::find(as_map(), name, &Node::key);
  return found == children.end() ? nullptr : &*found;
}

Node* Node::find(std::string_view name) { return const_cast<Node*>(std::as_const(*this).find(name)); }

const Node& Node::at(std::string_view name) const {
  const Node* found = find(name);
  if (!found) fail(fmt::format("the key '{}' is missing", name));
  return *found;
}

void Node::allow_keys(const std::vector<std::string>& names) const {
  if (is_null()) return;
  for (const Node& child : as_map()) {
    if (std::ranges::find(names, child.key) != names.end()) continue;
    const bool lacks_space = child.key.find(':') != std::string::npos;
    throw InputError(child.key_where,
                     fmt::format("unknown key {}; {}", in_quotes(child.key),
                                 lacks_space ? "put a space after the colon" : suggest(child.key, names)));
  }
}

void Node::set(const std::string& name, Node value) {
  if (is_null()) type = Type::map;
  value.key = name;
  if (!value.key_where.file) value.key_where = value.where;
  if (Node* old = find(name)) {
    *old = std::move(value);
  } else {
    children.push_back(std::move(value));
  }
}

void Node::fail(std::string_view cause) const {
  throw InputError(where, key.empty() ? std::string{cause} : fmt::format("{}: {}", key, cause));
}

}  // namespace tapline
