#include "topologies/netlist/variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <limits>
#include <utility>

#include "modules/core/limits.hpp"
#include "modules/core/text.hpp"

namespace tapline {
namespace {

constexpr std::size_t longest_name = 64;
constexpr std::size_t longest_value = 256;
constexpr std::size_t most_stored_items = 10 * limits::modules;
constexpr std::string_view repeat_sign = " * ";
constexpr std::uint64_t any_whole = std::numeric_limits<std::uint64_t>::max();

bool is_name_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::string name_after(const std::string& text, std::size_t dollar) {
  const auto first = text.begin() + static_cast<std::ptrdiff_t>(dollar) + 1;
  return {first, std::find_if_not(first, text.end(), is_name_letter)};
}

void check_member_count(const Node& value, std::uint64_t held, std::uint64_t added) {
  if (added > limits::modules - held)
    value.fail(fmt::format("this asks for more than the limit of {} modules", limits::modules));
}

}  // namespace

bool is_identifier(std::string_view name) {
  return !name.empty() && name.size() <= longest_name && std::ranges::all_of(name, is_name_letter) &&
         std::isalpha(static_cast<unsigned char>(name.front())) != 0;
}

bool is_conditional(const Node& value) { return value.is_map() && value.find("if") != nullptr; }

bool is_series(const Node& value) {
  return value.text.find("..") != std::string::npos || value.text.find(repeat_sign) != std::string::npos;
}

std::vector<std::string> variables_in(const Node& value) {
  std::vector<std::string> names;
  if (value.is_list()) {
    for (const Node& item : value.children) std::ranges::move(variables_in(item), std::back_inserter(names));
  }
  const std::string& text = value.text;
  for (std::size_t at = text.find('$'); at != std::string::npos; at = text.find('$', at + 1))
    names.push_back(name_after(text, at));
  return names;
}

void Variables::define(const std::string& name, const Node& value, std::size_t& stored) {
  Node expanded = expand(value);
  if (expanded.is_null() || expanded.is_map()) value.fail("expected a value, a range or a list");
  stored += expanded.children.size() + 1;
  if (stored > most_stored_items)
    value.fail(fmt::format("the parameters hold more than the limit of {} values", most_stored_items));
  values_[name] = std::move(expanded);
  std::ranges::move(variables_in(value), std::back_inserter(sources_[name]));
}

void Variables::use(const Node& value) {
  for (std::vector<std::string> pending = variables_in(value); !pending.empty();) {
    const auto [name, fresh] = used_.insert(pending.back());
    pending.pop_back();
    if (fresh) std::ranges::copy(sources_[*name], std::back_inserter(pending));
  }
}

bool Variables::allows(const Node& entry) {
  const Node* condition = entry.find("if");
  if (!condition) return true;
  use(*condition);
  return expand(*condition).as_switch();
}

const Node* Variables::branch_of(const Node& choice) {
  choice.allow_keys({"if", "then", "else"});
  const Node& then = choice.at("then");
  return allows(choice) ? &then : choice.find("else");
}

std::vector<std::string> Variables::names() const { return keys_of(values_); }

const Node& Variables::look_up(const std::string& name, const Node& user, const Node* each) const {
  if (name == "each") {
    if (!each) user.fail("'$each' has a value only in the parameters of a module with 'for_each'");
    return *each;
  }
  if (const auto found = values_.find(name); found != values_.end()) return found->second;
  std::vector<std::string> known = names();
  for (std::string& defined : known) defined.insert(defined.begin(), '$');
  if (each) known.emplace_back("$each");
  user.fail(
      fmt::format("no earlier parameter is named {}; {}", in_quotes("$" + name), suggest("$" + name, known)));
}

Node Variables::expand_text(const Node& value, const Node* each) const {
  const std::string& text = value.text;
  Node result = value;
  result.text.clear();
  std::size_t done = 0;
  for (std::size_t at = text.find('$'); at != std::string::npos; at = text.find('$', done)) {
    const std::string name = name_after(text, at);
    const Node& found = look_up(name, value, each);
    if (name.size() + 1 == text.size()) return found;
    const bool in_a_range = text.find("..") != std::string::npos;
    result.text += text.substr(done, at - done);
    result.text += in_a_range ? std::to_string(found.as_whole(0, any_whole)) : found.as_text();
    // If the result is wrong, the part that varies is the likely cause.
    result.where = found.where;
    result.key = found.key;
    done = at + 1 + name.size();
    if (result.text.size() > longest_value) break;
  }
  result.text += text.substr(done);
  if (result.text.size() > longest_value)
    value.fail(fmt::format("longer than the limit of {} characters", longest_value));
  return result;
}

Node Variables::expand(const Node& value, const Node* each) const {
  if (value.is_scalar()) return expand_text(value, each);
  if (!value.is_list()) return value;
  Node list{.type = Node::Type::list, .where = value.where, .key = value.key};
  for (const Node& item : value.children) {
    Node part = expand(item, each);
    check_member_count(value, list.children.size(), std::max<std::size_t>(part.children.size(), 1));
    if (part.is_list() && item.is_scalar()) {
      list.children.insert(list.children.end(), part.children.begin(), part.children.end());
    } else {
      part.key = value.key;
      part.as_text();
      list.children.push_back(std::move(part));
    }
  }
  return list;
}

std::vector<Node> Variables::members(const Node& value) const {
  const Node expanded = expand(value);
  std::vector<Node> result;
  for (const Node& item : expanded.is_list() ? expanded.children : std::vector{expanded}) {
    if (const std::size_t times = item.as_text().rfind(repeat_sign); times != std::string::npos) {
      Node part = item;
      part.text = item.text.substr(times + repeat_sign.size());
      const std::uint64_t count = part.as_whole(1, any_whole);
      check_member_count(item, result.size(), count);
      part.text = item.text.substr(0, times);
      result.insert(result.end(), count, part);
      continue;
    }
    if (item.text.find("..") == std::string::npos) {
      check_member_count(item, result.size(), 1);
      result.push_back(item);
      continue;
    }
    const Range range = item.as_range(0, any_whole);
    check_member_count(item, result.size(), range.size());
    for (std::uint64_t offset = 0; offset < range.size(); ++offset) {
      result.push_back(item);
      result.back().text = std::to_string(range.first + offset);
    }
  }
  if (result.empty()) expanded.fail("the list is empty, and an array needs at least one member");
  return result;
}

}  // namespace tapline
