#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "modules/core/kind.hpp"
#include "sim/io/signals.hpp"
#include "sim/sweep/run/point.hpp"
#include "sim/sweep/store/records.hpp"

namespace tapline::sweeps {

constexpr std::size_t most_jobs = 10'000;

/// The cores that this process may use.
std::size_t usable_cores();

/// What to do for a point, and where its outcome goes.
struct PointWork {
  std::function<PointOutcome(const Point&)> in_child;
  std::function<void(Record&&)> take;
  std::optional<double> time_limit{};  ///< Seconds for each.
};

/// Does the work for each point in a process of its own, `jobs` at a time. Stops early on a signal. No
/// process outlives the call, or this process. `done_before` is for the progress bar.
void run_each(const std::vector<Point>& points, const PointWork& work, std::size_t jobs, StopSignals& stop,
              std::size_t done_before = 0);

/// Simulates the points through `run_each`, and appends each outcome to a journal in the store.
void run_points(const Plan& plan, const std::vector<Point>& points, std::size_t jobs,
                const std::string& store, const Registry& registry, StopSignals& stop);

/// Throws if any target has no router, or if a tool is missing.
void check_router(const Targets& targets);

/// Places and routes one point in a child process, and says so on standard error. `measure` loads the point's
/// experiment and passes it to its argument. The outcome is pending if a signal came. Throws if a tool itself
/// fails.
PointOutcome route_point(const Plan& plan, const Point& point,
                         const std::function<PointOutcome(const Measurer&)>& measure, StopSignals& stop);

}  // namespace tapline::sweeps
