#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/sweep/plan/measures.hpp"
#include "sim/sweep/plan/plan.hpp"

namespace tapline::sweeps {

/// How a point ended.
struct PointOutcome {
  std::string status = "pending";  ///< Or `ok`, `timeout`, `crashed`, `error`, `stale`.
  std::string message{};           ///< Why it failed, or else its warnings.
  Measurements values = no_measurements;
  std::string target{};
  std::string evaluated_on{};  ///< `stored`, `unseen` or `mixed` data; empty without an `evaluate` entry.
  std::string misfit{};        ///< Why the design does not fit the part.
  std::vector<std::pair<std::string, double>> areas{};  ///< Largest groups of modules first.

  bool ok() const { return status == "ok"; }
  bool pending() const { return status == "pending"; }
};

/// What place and route measured, by the point that stood for its design.
using Routes = std::map<std::size_t, PointOutcome>;

/// The format of stored plans, outcomes and results.json. Goes up when a key is removed or changes its
/// meaning.
constexpr int sweep_format = 1;

struct Record {
  std::string hash;  ///< The point's.
  PointOutcome outcome;
};

/// One line, with its line feed: a checksum, a space and JSON.
std::string record_line(const Record& record);
/// None if the line is torn or damaged. Throws an InputError that names `file` if its format is newer.
std::optional<Record> parse_record(std::string_view line, const std::string& file);

/// Writes the plan with `points` in place of its own.
void write_plan(const std::string& path, const Plan& plan, const std::vector<Point>& points);
/// Throws InputError.
Plan read_plan(const std::string& path);

enum class Maker : std::uint8_t { sweep, search };
/// The command that stored a plan; none if the plan is damaged. Throws an InputError if its format is newer.
std::optional<Maker> maker_of(const std::string& plan_path);

}  // namespace tapline::sweeps
