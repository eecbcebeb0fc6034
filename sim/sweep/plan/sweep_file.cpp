#include "sim/sweep/plan/sweep_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <limits>
#include <set>
#include <unordered_set>

#include "modules/core/limits.hpp"
#include "modules/core/text.hpp"
#include "sim/output/progress.hpp"
#include "sim/sweep/plan/grid.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline::sweeps {
namespace {

constexpr std::uint64_t any_seed = std::numeric_limits<std::uint64_t>::max();

double read_seconds(const Node& node) {
  const std::string text = lower_case(node.as_text());
  const std::size_t unit_start = text.find_last_of("0123456789") + 1;
  const std::map<std::string_view, double> units{{"", 1},     {"ms", 1e-3}, {"s", 1},
                                                 {"min", 60}, {"m", 60},    {"h", 3600}};
  const auto unit = units.find(trimmed(std::string_view{text}.substr(unit_start)));
  if (unit == units.end() || text.find(':') != std::string::npos)
    node.fail(fmt::format("expected a time such as 30 s, 5 min or 2 h, found {}", in_quotes(node.text)));
  Node number = node;
  number.text.resize(unit_start);
  return number.as_real(0.001, 1e6) * unit->second;
}

std::optional<Sampling> read_sampling(const Node& file) {
  const Node* designs = file.find("sample");
  const Node* seed = file.find("sample_seed");
  if (seed && !designs) seed->fail("this needs `sample`, the number of designs to draw");
  if (!designs) return std::nullopt;
  return Sampling{designs->as_whole(1, limits::sweep_points), seed ? seed->as_whole(0, any_seed) : 1};
}

std::vector<std::string> read_sbatch(const Node* options) {
  if (!options || options->is_null()) return {};
  if (!options->is_list()) return {options->as_text()};
  std::vector<std::string> texts;
  texts.reserve(options->children.size());
  for (const Node& option : options->children) texts.push_back(option.as_text());
  return texts;
}

void check_sweep_keys(const Node& file) {
  if (!file.is_map()) file.fail("expected a sweep, with the keys `base` and `vary`");
  if (file.find("script") && !file.find("vary"))
    file.fail("this is an experiment; a sweep is a file that names it as `base` and has keys to `vary`");
  file.allow_keys({"base", "set", "target", "vary", "sample", "sample_seed", "accuracy", "require", "cost",
                   "curves", "time_limit", "sbatch"});
}

/// Checks and hashes each point without its seed. A seed cannot make a valid point invalid, so one check
/// covers all seeds.
std::map<Coordinates, std::string> check_unseeded(const Plan& plan, const Grid& grid, PointChecker& checker) {
  const auto settings_at = [&](const Coordinates& at) {
    std::vector<Setting> settings;
    for (std::size_t axis = 0; axis < at.size(); ++axis) {
      if (at[axis] != as_in_base) settings.push_back({plan.axes[axis].key, grid.nodes[axis][at[axis]]});
    }
    return settings;
  };
  // Ordered by patterns and then by script, so that each is read once.
  std::vector<std::size_t> order;
  for (std::size_t axis = 0; axis < plan.axes.size(); ++axis) {
    const std::string& key = plan.axes[axis].key;
    if (changes_workload({key})) order.insert(changes_sources({key}) ? order.begin() : order.end(), axis);
  }
  std::set<std::pair<Coordinates, Coordinates>> queue;
  for (const Point& point : plan.points) {
    const Coordinates at = plan.without_seed(point.at);
    Coordinates workload;
    for (const std::size_t axis : order) workload.push_back(at[axis]);
    queue.emplace(workload, at);
  }
  std::map<Coordinates, std::string> hashes;
  ProgressBar bar("checks");
  for (const auto& [workload, at] : queue) {
    bar.update(hashes.size(), queue.size());
    try {
      hashes[at] = checker.check(settings_at(at), plan.settings(at));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{} (at the point {})", error.what(), plan.label(at)));
    }
  }
  return hashes;
}

void check_points(Plan& plan, const Grid& grid, PointChecker& checker, const Node& vary) {
  const std::map<Coordinates, std::string> unseeded = check_unseeded(plan, grid, checker);
  const std::size_t seeds = std::ranges::find(plan.axes, Axis::Role::seed, &Axis::role) - plan.axes.begin();
  std::unordered_set<std::string_view> hashes;
  for (Point& point : plan.points) {
    const bool seeded = seeds < plan.axes.size() && point.at[seeds] != as_in_base;
    const std::uint64_t seed =
        seeded ? grid.nodes[seeds][point.at[seeds]].as_whole(0, any_seed) : checker.seed();
    point.hash = content_hash(
        fmt::format("{} {} {}", plan.program_hash, unseeded.at(plan.without_seed(point.at)), seed));
    if (!hashes.insert(point.hash).second) vary.fail("this lists a point twice: " + plan.label(point.at));
  }
}

void read_bounds(const Node& require, Goal& goal) {
  require.as_map();
  std::vector<std::string> names;
  names.reserve(measures.size());
  for (const Measure& measure : measures) names.emplace_back(measure.name);
  require.allow_keys(names);
  for (const Node& bound : require.children) {
    const std::size_t measure = measure_named(bound.key);
    goal.bounds.erase(measure);
    if (measure == fits_measure) goal.allows_misfits = !bound.is_null() && !bound.as_switch();
    if (bound.is_null()) continue;
    if (measure == accuracy_measure) {
      goal.accuracy = bound.as_real(0, 1);
    } else if (!measures[measure].is_yes_or_no) {
      const bool is_share = bound.key.ends_with("_rate") || bound.key == "f1";
      goal.bounds[measure] = is_share ? bound.as_real(0, 1) : bound.as_real(0, 1e18);
    } else if (bound.as_switch()) {
      goal.bounds[measure] = 1;
    }
  }
}

/// Areas on different families have different units, so their designs must not compete.
void keep_families_apart(Plan& plan, const PointChecker& checker) {
  std::set<const Family*> families;
  for (const auto& [name, target] : checker.targets()) families.insert(target->family);
  const auto axis = std::ranges::find(plan.axes, "target", &Axis::key);
  if (families.size() > 1 && axis != plan.axes.end()) axis->role = Axis::Role::condition;
}

std::string read_curves(const Node& key, const std::vector<Axis>& axes) {
  std::vector<std::string> keys;
  for (const Axis& axis : axes) {
    if (axis.role == Axis::Role::design) keys.push_back(axis.key);
  }
  if (keys.empty()) key.fail("this needs a key under `vary` that changes the design");
  return key.as_choice(keys);
}

}  // namespace

void check_goal(const Goal& goal, const PointChecker& checker, const Node& keys) {
  const auto asked = [&](std::string_view key) -> const Node& {
    const Node* own = keys.find(key);
    return own ? *own : keys.at("require").at(key);
  };
  if (goal.accuracy && !checker.measures_accuracy())
    asked("accuracy").fail("nothing measures it; give the base's script an `evaluate` entry or an `expect`");
  const auto is_fpga = [](const auto& named) { return named.second->is_fpga(); };
  if (goal.bounds.contains(fits_measure) && std::ranges::none_of(checker.targets(), is_fpga))
    asked("fits").fail("there is no part to fit; name an FPGA, as in `target: ice40-hx8k`");
}

void read_goal(const Node& map, Plan& plan) {
  if (const Node* require = map.find("require"); require && !require->is_null())
    read_bounds(*require, plan.goal);
  if (const Node* accuracy = map.find("accuracy")) plan.goal.accuracy = accuracy->as_real(0, 1);
  if (const Node* limit = map.find("time_limit")) plan.time_limit = read_seconds(*limit);
  if (const Node* cost = map.find("cost")) {
    std::vector<std::string> costs{"energy"};
    for (const Measure& measure : measures) {
      if (measure.is_cost) costs.emplace_back(measure.name);
    }
    const std::string name = cost->as_choice(costs);
    plan.goal.cost = measure_named(name == "energy" ? "energy_estimate_pj" : name);
  }
}

Sweep load_sweep(const std::string& path, const Node& overrides, const Registry& registry) {
  Node file = Inputs{}.read_yaml(path, {});
  check_sweep_keys(file);
  for (const Node& value : overrides.children) {
    // One requirement or setting from the command line keeps the file's others.
    Node* map = value.key == "require" || value.key == "set" ? file.find(value.key) : nullptr;
    if (!map || !map->is_map()) {
      file.set(value.key, value);
      continue;
    }
    for (const Node& item : value.children) map->set(item.key, item);
  }
  const Node& base = file.at("base");
  const Node& vary = file.at("vary");
  // One by one: GCC 12 destroys a member in nested braces twice if a later initialiser throws.
  Sweep sweep;
  sweep.sbatch = read_sbatch(file.find("sbatch"));
  Plan& plan = sweep.plan;
  plan.file = *file.where.file;
  plan.folder = std::filesystem::absolute(plan.file).parent_path();
  plan.program = program_invocation_short_name;
  plan.program_hash = running_program_hash();
  read_goal(file, plan);

  std::vector<Setting> fixed;
  const auto fix = [&](const Node& value) {
    fixed.push_back({value.key, value});
    plan.fixed.push_back(value.key + "=" + emit_yaml(value, true));
  };
  if (const Node* set = file.find("set"); set && !set->is_null()) std::ranges::for_each(set->as_map(), fix);
  if (const Node* target = file.find("target")) fix(*target);
  Grid grid = expand_grid(vary, read_sampling(file));
  plan.axes = std::move(grid.axes);
  plan.points = std::move(grid.points);
  PointChecker checker(base, fixed, registry);
  // A node with no location keeps a relative path as it was typed.
  plan.base = Node::scalar(base.text).as_path();
  check_points(plan, grid, checker, vary);
  check_goal(plan.goal, checker, file);
  keep_families_apart(plan, checker);
  if (const Node* curves = file.find("curves")) plan.curves = read_curves(*curves, plan.axes);
  sweep.targets = checker.targets();
  plan.inputs = checker.inputs();
  plan.warnings = checker.warnings();
  return sweep;
}

}  // namespace tapline::sweeps
