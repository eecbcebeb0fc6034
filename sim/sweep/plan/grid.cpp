#include "sim/sweep/plan/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <set>
#include <unordered_map>

#include "modules/core/limits.hpp"
#include "modules/core/random.hpp"
#include "modules/core/text.hpp"
#include "sim/experiment/experiment.hpp"
#include "sim/sweep/plan/series.hpp"
#include "sim/text/numbers.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline::sweeps {
namespace {

/// Combinations of values, numbered from 0. `assign` writes the nth into a point's coordinates.
struct Combinations {
  std::uint64_t size = 1;
  std::set<std::size_t> axes{};
  std::function<void(std::uint64_t index, Coordinates&)> assign{};
};

std::uint64_t checked_count(__uint128_t size, const Node& node) {
  if (size > most_combinations) node.fail("more than the limit of 10^18 combinations");
  return static_cast<std::uint64_t>(size);
}

/// The combinations of the first part, then those of the next.
Combinations union_of(std::vector<Combinations> parts, const Node& node) {
  Combinations all{0};
  std::vector<std::uint64_t> ends;
  for (const Combinations& part : parts) {
    all.size = checked_count(__uint128_t{all.size} + part.size, node);
    all.axes.insert(part.axes.begin(), part.axes.end());
    ends.push_back(all.size);
  }
  all.assign = [parts = std::move(parts), ends](std::uint64_t index, Coordinates& at) {
    const std::size_t part = std::ranges::upper_bound(ends, index) - ends.begin();
    parts[part].assign(index - (ends[part] - parts[part].size), at);
  };
  return all;
}

/// Every combination, with the last factor changing fastest.
Combinations product_of(std::vector<Combinations> factors, const Node& node) {
  Combinations all;
  for (const Combinations& factor : factors) {
    all.size = checked_count(__uint128_t{all.size} * factor.size, node);
    all.axes.insert(factor.axes.begin(), factor.axes.end());
  }
  all.assign = [factors = std::move(factors)](std::uint64_t index, Coordinates& at) {
    for (std::size_t factor = factors.size(); factor-- > 0; index /= factors[factor].size)
      factors[factor].assign(index % factors[factor].size, at);
  };
  return all;
}

std::set<std::uint64_t> draw_designs(std::uint64_t among, const Sampling& sample) {
  std::set<std::uint64_t> drawn;
  Random random{sample.seed, text_key("sample")};
  while (drawn.size() < sample.designs) drawn.insert(random.below(among));
  return drawn;
}

class GridReader {
 public:
  Grid read(const Node& vary, const std::optional<Sampling>& sample) {
    const std::vector<Combinations> factors = factors_of(vary);
    if (factors.empty()) vary.fail("expected at least one key, as in `networks: 1..8`");
    std::vector<Combinations> designs;
    std::vector<Combinations> others;
    for (const Combinations& factor : factors) (assign_role(factor) ? designs : others).push_back(factor);
    if (sample && designs.empty())
      vary.fail("`sample` draws designs, and none of these keys changes the design");

    const Combinations all = product_of(factors, vary);
    const Combinations design = product_of(designs, vary);
    if (sample && sample->designs < design.size) {
      add_sample(design, product_of(others, vary), *sample, vary);
    } else {
      check_size(all.size, vary);
      for (std::uint64_t index = 0; index < all.size; ++index) all.assign(index, new_point());
    }
    return std::move(grid_);
  }

 private:
  static void check_size(__uint128_t points, const Node& vary) {
    if (points <= limits::sweep_points) return;
    vary.fail(fmt::format("{} points are more than the limit of {}; vary less, or draw a smaller `sample`",
                          with_commas(checked_count(points, vary)), with_commas(limits::sweep_points)));
  }

  Coordinates& new_point() {
    return grid_.points.emplace_back(Point{Coordinates(grid_.axes.size(), as_in_base)}).at;
  }

  void add_sample(const Combinations& designs, const Combinations& others, const Sampling& sample,
                  const Node& vary) {
    check_size(__uint128_t{sample.designs} * others.size, vary);
    for (const std::uint64_t design : draw_designs(designs.size, sample)) {
      for (std::uint64_t other = 0; other < others.size; ++other) {
        Coordinates& at = new_point();
        designs.assign(design, at);
        others.assign(other, at);
      }
    }
  }

  /// Returns whether the factor is part of the design. It is if any of its keys is, as when a cue length is
  /// tied to a number of networks.
  bool assign_role(const Combinations& factor) {
    const bool is_design = !std::ranges::all_of(
        factor.axes, [&](std::size_t axis) { return changes_workload({grid_.axes[axis].key}); });
    for (const std::size_t number : factor.axes) {
      Axis& axis = grid_.axes[number];
      if (!is_design) axis.role = Axis::Role::condition;
      if (axis.key == "seed") axis.role = Axis::Role::seed;
    }
    return is_design;
  }

  std::vector<Combinations> factors_of(const Node& map) {
    std::vector<Combinations> factors;
    std::set<std::size_t> taken;
    const auto add = [&](Combinations factor, const Node& entry) {
      for (const std::size_t axis : factor.axes) {
        if (!taken.insert(axis).second)
          throw InputError(entry.key_where, in_quotes(grid_.axes[axis].key) + " is varied twice");
      }
      factors.push_back(std::move(factor));
    };
    for (const Node& entry : map.as_map()) {
      if (entry.key == "one_of") {
        add(alternatives(entry), entry);
      } else if (names_a_module(entry)) {
        for (const Node& inner : entry.children) add(values_of(entry.key + "." + inner.key, inner), inner);
      } else {
        add(values_of(entry.key, entry), entry);
      }
    }
    return factors;
  }

  /// As in `net: {lanes: [8, 32]}`.
  static bool names_a_module(const Node& entry) {
    return entry.is_map() && !entry.children.empty() && !is_series_rule(entry) &&
           !changes_workload({entry.key}) && entry.key != "topology" && entry.key != "energy" &&
           entry.key != "set";
  }

  Combinations alternatives(const Node& list) {
    if (list.as_list().empty()) list.fail("the list is empty");
    std::vector<Combinations> parts;
    parts.reserve(list.children.size());
    for (const Node& item : list.children) parts.push_back(product_of(factors_of(item), item));
    return union_of(std::move(parts), list);
  }

  Combinations values_of(const std::string& key, const Node& node) {
    const std::size_t axis = axis_named(key, node.key_where);
    std::vector<Combinations> parts;
    for (const Series& series : read_series(key, node)) {
      const auto known = std::make_shared<std::unordered_map<std::uint64_t, std::uint32_t>>();
      parts.push_back({series.size, {axis}, [=, this](std::uint64_t index, Coordinates& at) {
                         const auto [value, fresh] = known->try_emplace(index);
                         if (fresh) value->second = position_of(axis, series.at(index));
                         at[axis] = value->second;
                       }});
    }
    return union_of(std::move(parts), node);
  }

  std::size_t axis_named(const std::string& key, const Location& where) {
    if (find_measure(key) || key == "status" || key == "message" || key == "command" ||
        key == "evaluated_on" || key == "ruled_out_by")
      throw InputError(
          where, in_quotes(key) +
                     " cannot be varied: it names a column of the results; for a parameter, write MODULE." +
                     key);
    const auto [axis, fresh] = axis_numbers_.try_emplace(key, grid_.axes.size());
    if (fresh) {
      constexpr std::size_t most_axes = 100;
      if (axis->second == most_axes) throw InputError(where, "more than the limit of 100 varied keys");
      grid_.axes.push_back({key});
      grid_.nodes.emplace_back();
      key_locations_.push_back(where);
    }
    return axis->second;
  }

  std::uint32_t position_of(std::size_t axis, Node node) {
    std::vector<Axis::Value>& values = grid_.axes[axis].values;
    const std::string yaml = emit_yaml(node, true);
    const auto [position, fresh] =
        positions_.try_emplace({axis, yaml}, static_cast<std::uint32_t>(values.size()));
    if (fresh) {
      values.push_back({node.is_scalar() ? node.text : yaml, yaml});
      node.key = grid_.axes[axis].key;
      node.key_where = key_locations_[axis];
      grid_.nodes[axis].push_back(std::move(node));
    }
    return position->second;
  }

  Grid grid_;
  std::vector<Location> key_locations_;
  std::map<std::string, std::size_t> axis_numbers_;
  std::map<std::pair<std::size_t, std::string>, std::uint32_t> positions_;
};

}  // namespace

Grid expand_grid(const Node& vary, const std::optional<Sampling>& sample) {
  return GridReader{}.read(vary, sample);
}

}  // namespace tapline::sweeps
