#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace tapline {

/// A value for each step. NaN is a gap.
using StepValues = std::vector<double>;

struct Curve {
  std::string name;
  std::string style;  ///< Classes of run_report.css. `dots` are not joined.
  StepValues values;
  std::vector<std::uint64_t> steps{};  ///< Of the values, if there is not one for each step.
  std::vector<std::string> tags{};     ///< If there are any, one is shown beside each value.
};

struct Chart {
  std::string title;
  std::vector<Curve> curves;
  std::string note{};
  bool starts_at_zero = false;
  std::size_t rows = 0;    ///< Of the backdrop, numbered from 0 at the bottom.
  std::string backdrop{};  ///< A `data:` URL.
  /// Named lines across the chart.
  std::map<std::string, double> levels{};
};

/// The first and the last step.
using StepSpan = std::array<std::uint64_t, 2>;

/// Stretches that are shaded in every chart of a group.
struct Band {
  std::string name;
  std::string style;
  std::vector<StepSpan> spans{};
};

/// Something to jump to.
struct Mark {
  std::string kind;
  std::string style;
  std::uint64_t step = 0;
  StepSpan span;  ///< What the reader should see.
  std::string text;
};

/// The data's own time at each step.
struct TimeAxis {
  std::string unit;  ///< As time_axis.js names it.
  std::function<double(std::uint64_t step)> time;
  std::function<std::string(std::uint64_t step)> text;

  static TimeAxis of_steps(std::uint64_t first);
};

/// Charts that share a time axis, and zoom together.
struct ChartGroup {
  std::uint64_t steps = 0;
  TimeAxis axis = TimeAxis::of_steps(0);
  std::vector<Chart> charts{};
  std::vector<Band> bands{};
  std::vector<Mark> marks{};
};

/// Its size is bounded, however many steps there are. Charts without any value are left out.
std::string chart_group_html(ChartGroup group);

/// The scripts that a page with charts needs.
std::vector<std::string> chart_scripts();

}  // namespace tapline
