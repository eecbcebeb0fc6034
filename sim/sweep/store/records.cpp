#include "sim/sweep/store/records.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <functional>

#include "modules/core/limits.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/text/json.hpp"
#include "sim/text/json_reader.hpp"
#include "topologies/config/inputs.hpp"

namespace tapline::sweeps {

namespace {

const std::vector<std::string>& role_names() {
  static const std::vector<std::string> names{"design", "condition", "seed"};
  return names;
}

std::string line_with_checksum(const std::function<void(JsonWriter&)>& add_members) {
  const std::string line = json_text([&](JsonWriter& json) {
    json.begin_object();
    json.add("format", sweep_format);
    add_members(json);
    json.end_object();
  });
  return content_hash(std::string_view{line}.substr(0, line.size() - 1)) + " " + line;
}

/// Null unless the checksum holds.
Node checked_object(std::string_view line, const std::string& file) {
  if (line.ends_with('\n')) line.remove_suffix(1);
  const std::size_t space = line.find(' ');
  if (space == std::string_view::npos || line.substr(0, space) != content_hash(line.substr(space + 1)))
    return {};
  Node object = parse_json(line.substr(space + 1), Location::in(file)).value_or(Node{});
  if (const std::uint64_t format = any_whole(object.at("format")); format > sweep_format) {
    object.fail(fmt::format("this has format {}, and this release reads up to {}; use a newer tapline",
                            format, sweep_format));
  }
  return object;
}

/// Null for a key that earlier releases did not store.
const Node& stored_or_null(const Node& object, std::string_view key) {
  static const Node null;
  const Node* value = object.find(key);
  return value ? *value : null;
}

std::size_t topology_axes_of(const Node& plan) {
  if (const Node* count = plan.find("topology_axes")) return any_whole(*count);
  // An older plan is a search's if it has no hash of the program. Its axes are `topology` and `core`.
  return plan.at("program_hash").text.empty() ? 2 : 0;
}

void write_axis_values(JsonWriter& json, const Axis& axis) {
  json.begin_object();
  json.add("key", axis.key);
  json.add("role", role_names().at(static_cast<std::size_t>(axis.role)));
  json.key("values").list(axis.values, [&](const Axis::Value& value) {
    json.object([&] {
      json.add("text", value.text);
      json.add("yaml", value.yaml);
    });
  });
  json.end_object();
}

Axis read_axis_values(const Node& stored) {
  Axis axis{stored.at("key").text, static_cast<Axis::Role>(stored.at("role").as_choice_index(role_names()))};
  for (const Node& value : stored.at("values").children)
    axis.values.push_back({value.at("text").text, value.at("yaml").text});
  return axis;
}

void add_goal(JsonWriter& json, const Goal& goal) {
  json.add("cost", measures[goal.cost].name);
  if (goal.accuracy) json.add("accuracy", goal.accuracy);
  json.key("require").object([&] {
    for (const auto& [measure, bound] : goal.bounds) json.add(measures[measure].name, bound);
  });
  json.add("allows_misfits", goal.allows_misfits);
}

Goal stored_goal(const Node& plan) {
  Goal goal;
  goal.cost = find_measure(plan.at("cost").text).value_or(goal.cost);
  if (const Node* accuracy = plan.find("accuracy")) goal.accuracy = any_real(*accuracy);
  for (const Node& bound : stored_or_null(plan, "require").children) {
    if (const auto measure = find_measure(bound.key)) goal.bounds[*measure] = any_real(bound);
  }
  goal.allows_misfits = stored_or_null(plan, "allows_misfits").text == "true";
  return goal;
}

constexpr std::array plan_texts{std::pair{"file", &Plan::file},
                                std::pair{"folder", &Plan::folder},
                                std::pair{"base", &Plan::base},
                                std::pair{"program", &Plan::program},
                                std::pair{"program_hash", &Plan::program_hash},
                                std::pair{"curves", &Plan::curves}};

constexpr std::array outcome_texts{
    std::pair{"status", &PointOutcome::status}, std::pair{"message", &PointOutcome::message},
    std::pair{"target", &PointOutcome::target}, std::pair{"evaluated_on", &PointOutcome::evaluated_on},
    std::pair{"misfit", &PointOutcome::misfit}};

}  // namespace

std::string record_line(const Record& record) {
  const PointOutcome& outcome = record.outcome;
  return line_with_checksum([&](JsonWriter& json) {
    json.add("point", record.hash);
    for (const auto& [key, text] : outcome_texts) json.add(key, outcome.*text);
    json.key("areas").list(outcome.areas, [&](const auto& area) { json.tuple(area.first, area.second); });
    json.key("values").object([&] {
      for (std::size_t measure = 0; measure < measures.size(); ++measure) {
        if (std::isfinite(outcome.values[measure])) json.add(measures[measure].name, outcome.values[measure]);
      }
    });
  });
}

std::optional<Record> parse_record(std::string_view line, const std::string& file) {
  const Node object = checked_object(line, file);
  if (object.is_null()) return std::nullopt;
  PointOutcome outcome;
  for (const auto& [key, text] : outcome_texts) outcome.*text = stored_or_null(object, key).text;
  for (const Node& area : stored_or_null(object, "areas").children)
    outcome.areas.emplace_back(area.children.at(0).text, any_real(area.children.at(1)));
  for (const Node& value : object.at("values").children) {
    if (const auto measure = find_measure(value.key)) outcome.values[*measure] = any_real(value);
  }
  return Record{object.at("point").text, std::move(outcome)};
}

std::optional<Maker> maker_of(const std::string& plan_path) {
  const Node object = checked_object(Inputs{}.read(plan_path, {}, limits::data_bytes), plan_path);
  if (object.is_null()) return std::nullopt;
  return topology_axes_of(object) > 0 ? Maker::search : Maker::sweep;
}

void write_plan(const std::string& path, const Plan& plan, const std::vector<Point>& points) {
  const std::string line = line_with_checksum([&](JsonWriter& json) {
    for (const auto& [key, text] : plan_texts) json.add(key, plan.*text);
    json.key("fixed").list(plan.fixed);
    json.key("axes").list(plan.axes, [&](const Axis& axis) { write_axis_values(json, axis); });
    json.key("points").list(points, [&](const Point& point) {
      json.object([&] {
        json.key("at").list(point.at);
        json.add("hash", point.hash);
      });
    });
    json.add("inputs", plan.inputs);
    json.key("warnings").list(plan.warnings);
    add_goal(json, plan.goal);
    json.add("topology_axes", plan.topology_axes);
    if (plan.time_limit) json.add("time_limit", plan.time_limit);
  });
  write_file(path, line);
}

Plan read_plan(const std::string& path) {
  const Node object = checked_object(Inputs{}.read(path, {}, limits::data_bytes), path);
  if (object.is_null())
    throw InputError(Location::in(path),
                     "this is damaged; run the sweep with its sweep file to write it again");
  Plan plan;
  for (const auto& [key, text] : plan_texts) plan.*text = stored_or_null(object, key).text;
  for (const Node& setting : object.at("fixed").children) plan.fixed.push_back(setting.text);
  for (const Node& axis : object.at("axes").children) plan.axes.push_back(read_axis_values(axis));
  for (const Node& stored : object.at("points").children) {
    Point& point = plan.points.emplace_back(Point{{}, stored.at("hash").text});
    for (const Node& position : stored.at("at").children)
      point.at.push_back(static_cast<std::uint32_t>(any_whole(position)));
  }
  for (const Node& hash : object.at("inputs").children) plan.inputs[hash.key] = hash.text;
  for (const Node& warning : stored_or_null(object, "warnings").children)
    plan.warnings.push_back(warning.text);
  plan.goal = stored_goal(object);
  plan.topology_axes = topology_axes_of(object);
  if (const Node* limit = object.find("time_limit")) plan.time_limit = any_real(*limit);
  return plan;
}

}  // namespace tapline::sweeps
