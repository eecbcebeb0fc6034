#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/sweep/plan/measures.hpp"

namespace tapline::sweeps {

/// One varied key: a column of the results.
struct Axis {
  enum class Role : std::uint8_t {
    design,     ///< What the user is choosing.
    condition,  ///< Such as noise. Designs are compared only under equal conditions.
    seed,       ///< What means are taken over.
  };
  struct Value {
    std::string text;  ///< For tables.
    std::string yaml;  ///< For `--set`.
  };

  std::string key;
  Role role = Role::design;
  std::vector<Value> values{};
};

/// For each axis, the position of a value in it, or `as_in_base`.
using Coordinates = std::vector<std::uint32_t>;
constexpr std::uint32_t as_in_base = std::numeric_limits<std::uint32_t>::max();

struct Point {
  Coordinates at;
  std::string hash{};  ///< Of everything that affects its outcome.
};

/// What the user asks of the results.
struct Goal {
  std::optional<double> accuracy;
  std::size_t cost = area_measure;
  std::map<std::size_t, double> bounds{};  ///< What `require` asks of each measure.
  bool allows_misfits = false;             ///< Whether a design that is too large for its FPGA may win.
  /// Whether an estimated clock counts only up to `safe_mhz`. It need not if the winner will be routed.
  bool keeps_margin = true;

  /// Whether it says enough for a design to be chosen.
  bool chooses() const { return accuracy || !bounds.empty(); }
  /// `steps_per_second >= 1,000, a fit on the part`.
  std::string bounds_text() const;
};

/// A sweep, expanded and checked, as plain data: enough to run its points on any host that shares the files.
struct Plan {
  std::string file;                ///< The sweep file, as typed.
  std::string folder;              ///< That file's folder, absolute. Points run in it.
  std::string base;                ///< The base config, relative to that folder.
  std::string program;             ///< The name by which the program was started.
  std::string program_hash;        ///< Covers a user's own kinds too.
  std::vector<std::string> fixed;  ///< `KEY=VALUE`, for every point.
  std::vector<Axis> axes;
  std::vector<Point> points;
  std::map<std::string, std::string> inputs;  ///< The hash of each file that any point reads.
  std::vector<std::string> warnings;          ///< From checking the points.
  Goal goal;
  std::optional<double> time_limit;  ///< Seconds per point.
  std::string curves;                ///< The key for each of whose values the report draws a curve, if any.
  /// In a search, how many of the first axes name a design's topology. 0 in a sweep.
  std::size_t topology_axes = 0;
  std::string board;  ///< As a search's `--board` named it. It is not saved.

  /// A search measures only what its own goal needs, so its results answer no other.
  bool is_search() const { return topology_axes > 0; }
  /// Whether its targets give areas in different units. If so, no design wins on all of them at once.
  bool mixes_families() const;
  /// Empty for `as_in_base`.
  std::string_view cell(const Coordinates& at, std::size_t axis) const;
  /// The coordinates, with every axis of another role set to `as_in_base`.
  Coordinates only(const Coordinates& at, std::initializer_list<Axis::Role> roles) const;
  Coordinates without_seed(const Coordinates& at) const {
    return only(at, {Axis::Role::design, Axis::Role::condition});
  }
  /// `networks=3 noise=0.1`, safe to print.
  std::string label(const Coordinates& at) const;
  /// `KEY=VALUE` for each axis that has a value there.
  std::vector<std::string> settings(const Coordinates& at) const;
  /// The shell command that runs one point from `folder`. With no coordinates, the part that all points
  /// share.
  std::string command(const Coordinates& at, std::string_view verb = "run") const;
};

/// The start of a path, up to and with its last slash.
std::string folder_part(const std::string& path);
/// The content hash of the running program.
std::string running_program_hash();

/// Quotes text, if need be, as one word for a POSIX shell.
std::string shell_word(std::string_view text);
/// The same for a path. One that starts with `-` gets `./`, so that it is not taken for an option.
std::string shell_path(const std::string& path);
/// ` --set KEY=VALUE`, quoted for a shell.
std::string set_option(std::string_view setting);

}  // namespace tapline::sweeps
