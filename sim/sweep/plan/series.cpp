#include "sim/sweep/plan/series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>

#include "sim/sweep/plan/measures.hpp"

namespace tapline::sweeps {
namespace {

Series single_value(const Node& node) {
  if (node.is_null()) node.fail("expected a value, a list of values or a range such as 1..8");
  return {1, [node](std::uint64_t) { return node; }};
}

bool is_range_text(const Node& node) {
  return node.is_scalar() && std::isdigit(static_cast<unsigned char>(node.text[0])) != 0 &&
         node.text.find("..") != std::string::npos && node.text.find_first_of("$/") == std::string::npos;
}

Series whole_range(const Node& node) {
  if (std::ranges::count(node.text, '.') > 2 && node.text.find("...") == std::string::npos)
    node.fail("a range holds whole numbers; for others write {from: 0, to: 0.2, step: 0.05}");
  const Range range = node.as_range(0, std::numeric_limits<std::uint64_t>::max());
  return {range.size(), [range, where = node.where](std::uint64_t index) {
            return Node::scalar(std::to_string(range.first + index), where);
          }};
}

Series progression(const Node& node) {
  constexpr double largest = 1e12;
  constexpr double smallest = 1e-9;
  const Node* step = node.find("step");
  const Node* times = node.find("times");
  if (step && times) times->fail("give `step` or `times`, not both");
  const double from = node.at("from").as_real(times ? smallest : -largest, largest);
  const double to = node.at("to").as_real(from, largest);
  const double add = step ? step->as_real(smallest, largest) : 1;
  const double factor = times ? times->as_real(1.001, largest) : 1;
  if (!step && !times && (from != std::floor(from) || to != std::floor(to)))
    node.fail("the key 'step' is missing");
  const double steps = times ? std::log(to / from) / std::log(factor) : (to - from) / add;
  if (steps >= static_cast<double>(most_combinations)) node.fail("the step is too small for this span");
  const auto at = [=, where = node.where](std::uint64_t index) {
    const auto position = static_cast<double>(index);
    const double value = factor == 1 ? from + position * add : from * std::pow(factor, position);
    // Sums such as -0.3 + 3 x 0.1 miss zero.
    return Node::scalar(fmt::format("{}", std::abs(value) < 1e-12 ? 0 : without_float_noise(value)), where);
  };
  return {static_cast<std::uint64_t>(without_float_noise(steps)) + 1, at};
}

/// The binomial coefficient, or `most_combinations + 1` if it is larger than that.
std::uint64_t binomial(std::uint64_t pool, std::uint64_t chosen) {
  __uint128_t count = 1;
  for (std::uint64_t taken = 0; taken < std::min(chosen, pool - chosen); ++taken) {
    count = count * (pool - taken) / (taken + 1);
    if (count > most_combinations) return most_combinations + 1;
  }
  return static_cast<std::uint64_t>(count);
}

/// The subsets of `{choose: K, from: A..B}`, in lexicographic order.
Series subsets(const Node& node) {
  node.allow_keys({"choose", "from"});
  const Range pool = node.at("from").as_range(0, 10'000);
  const std::uint64_t size = node.at("choose").as_whole(1, pool.size());
  const auto at = [=, where = node.where](std::uint64_t index) {
    Node list{.type = Node::Type::list, .where = where};
    for (std::uint64_t next = pool.first; list.children.size() < size; ++next) {
      const std::uint64_t with_next = binomial(pool.last - next, size - list.children.size() - 1);
      if (index < with_next) {
        list.children.push_back(Node::scalar(std::to_string(next), where));
      } else {
        index -= with_next;
      }
    }
    return list;
  };
  return {binomial(pool.size(), size), at};
}

Series series_of(const Node& node, bool range_is_a_value) {
  if (is_series_rule(node)) {
    node.allow_keys({"from", "to", "step", "times", "choose"});
    return node.find("choose") ? subsets(node) : progression(node);
  }
  return is_range_text(node) && !range_is_a_value ? whole_range(node) : single_value(node);
}

}  // namespace

bool is_series_rule(const Node& node) {
  return node.is_map() &&
         (node.find("from") != nullptr || node.find("to") != nullptr || node.find("choose") != nullptr);
}

std::vector<Series> read_series(const std::string& key, const Node& node) {
  if (!node.is_list()) return {series_of(node, false)};
  if (node.children.empty()) node.fail("the list is empty");
  const bool takes_ranges = key == "delays" || key.ends_with(".hold");
  std::vector<Series> all;
  for (Node item : node.children) {
    item.key = key;
    all.push_back(series_of(item, takes_ranges || item.quoted));
  }
  return all;
}

}  // namespace tapline::sweeps
