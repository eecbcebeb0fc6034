#include "sim/sweep/store/records.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "modules/core/limits.hpp"
#include "sim/io/atomic_file.hpp"
#include "topologies/config/inputs.hpp"

namespace tapline::sweeps {

NLOHMANN_JSON_SERIALIZE_ENUM(Axis::Role,
                             {{Axis::Role::design, "design"},  // NOLINT(modernize-*): a library's macro
                              {Axis::Role::condition, "condition"},
                              {Axis::Role::seed, "seed"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Axis::Value, text, yaml)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Axis, key, role, values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Point, at, hash)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Plan, file, folder, base, program, program_hash, fixed, axes, inputs)

namespace {

std::string line_with_checksum(nlohmann::json object) {
  object["format"] = sweep_format;
  const std::string text = object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return content_hash(text) + " " + text + "\n";
}

/// Null unless the checksum holds.
nlohmann::json checked_object(std::string_view line, const std::string& file) {
  if (line.ends_with('\n')) line.remove_suffix(1);
  const std::size_t space = line.find(' ');
  if (space == std::string_view::npos || line.substr(0, space) != content_hash(line.substr(space + 1)))
    return {};
  nlohmann::json object = nlohmann::json::parse(line.substr(space + 1));
  if (const int format = object.at("format"); format > sweep_format) {
    throw InputError(Location::in(file),
                     fmt::format("this has format {}, and this release reads up to {}; use a newer tapline",
                                 format, sweep_format));
  }
  return object;
}

std::size_t topology_axes_of(const nlohmann::json& plan) {
  // A plan without that key is a search's if it has no hash of the program. Its axes are `topology` and
  // `core`.
  return plan.value("topology_axes", plan.at("program_hash").get<std::string>().empty() ? 2U : 0U);
}

}  // namespace

std::string record_line(const Record& record) {
  nlohmann::json values = nlohmann::json::object();
  for (std::size_t measure = 0; measure < measures.size(); ++measure) {
    const double value = record.outcome.values[measure];
    if (!std::isnan(value)) values[std::string{measures[measure].name}] = value;
  }
  return line_with_checksum({{"point", record.hash},
                             {"target", record.outcome.target},
                             {"evaluated_on", record.outcome.evaluated_on},
                             {"misfit", record.outcome.misfit},
                             {"areas", record.outcome.areas},
                             {"status", record.outcome.status},
                             {"message", record.outcome.message},
                             {"values", std::move(values)}});
}

std::optional<Record> parse_record(std::string_view line, const std::string& file) {
  const nlohmann::json object = checked_object(line, file);
  if (object.is_null()) return std::nullopt;
  Record record{object.at("point"), {object.at("status"), object.at("message")}};
  for (const auto& [name, value] : object.at("values").items()) {
    if (const auto measure = find_measure(name)) record.outcome.values[*measure] = value;
  }
  // Earlier releases stored none of these.
  record.outcome.target = object.value("target", "");
  record.outcome.evaluated_on = object.value("evaluated_on", "");
  record.outcome.misfit = object.value("misfit", "");
  record.outcome.areas = object.value("areas", record.outcome.areas);
  return record;
}

std::optional<Maker> maker_of(const std::string& plan_path) {
  const nlohmann::json object = checked_object(Inputs{}.read(plan_path, {}, limits::data_bytes), plan_path);
  if (object.is_null()) return std::nullopt;
  return topology_axes_of(object) > 0 ? Maker::search : Maker::sweep;
}

void write_plan(const std::string& path, const Plan& plan, const std::vector<Point>& points) {
  nlohmann::json object = plan;
  object["points"] = points;
  object["warnings"] = plan.warnings;
  object["cost"] = measures[plan.goal.cost].name;
  if (plan.goal.accuracy) object["accuracy"] = *plan.goal.accuracy;
  for (const auto& [measure, bound] : plan.goal.bounds)
    object["require"][std::string{measures[measure].name}] = bound;
  object["allows_misfits"] = plan.goal.allows_misfits;
  object["curves"] = plan.curves;
  object["topology_axes"] = plan.topology_axes;
  if (plan.time_limit) object["time_limit"] = *plan.time_limit;
  write_file(path, line_with_checksum(std::move(object)));
}

Plan read_plan(const std::string& path) {
  const nlohmann::json object = checked_object(Inputs{}.read(path, {}, limits::data_bytes), path);
  if (object.is_null())
    throw InputError(Location::in(path),
                     "this is damaged; run the sweep with its sweep file to write it again");
  Plan plan = object;
  object.at("points").get_to(plan.points);
  plan.goal.cost = find_measure(object.at("cost").get<std::string>()).value_or(plan.goal.cost);
  plan.warnings = object.value("warnings", plan.warnings);
  if (object.contains("accuracy")) plan.goal.accuracy = object.at("accuracy");
  for (const auto& [name, bound] : object.value("require", std::map<std::string, double>{})) {
    if (const auto measure = find_measure(name)) plan.goal.bounds[*measure] = bound;
  }
  plan.goal.allows_misfits = object.value("allows_misfits", false);
  plan.curves = object.value("curves", "");
  plan.topology_axes = topology_axes_of(object);
  if (object.contains("time_limit")) plan.time_limit = object.at("time_limit");
  return plan;
}

}  // namespace tapline::sweeps
