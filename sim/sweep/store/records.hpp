#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sim/sweep/plan/plan.hpp"
#include "sim/sweep/store/outcome.hpp"

namespace tapline::sweeps {

/// Of stored plans and outcomes, and of results.json. Rises when a key goes away or changes its meaning.
constexpr int sweep_format = 1;

struct Record {
  std::string hash;  ///< The point's.
  Outcome outcome;
};

/// One line, with its line feed: a checksum, a space and JSON.
std::string record_line(const Record& record);
/// None if the line is torn or damaged. Throws an InputError that names `file` if its format is newer.
std::optional<Record> parse_record(std::string_view line, const std::string& file);

/// With only these of its points.
void write_plan(const std::string& path, const Plan& plan, const std::vector<Point>& points);
/// Throws InputError.
Plan read_plan(const std::string& path);
/// Throws an InputError if a later release stored this plan in a format that we do not know.
void refuse_later_format(const std::string& plan_path);

}  // namespace tapline::sweeps
