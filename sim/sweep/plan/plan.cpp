#include "sim/sweep/plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "modules/core/limits.hpp"
#include "modules/core/text.hpp"
#include "sim/sweep/plan/shell_words.hpp"
#include "sim/text/printable.hpp"
#include "topologies/config/inputs.hpp"

namespace tapline::sweeps {

std::string Goal::bounds_text() const {
  std::vector<std::string> parts;
  for (const auto& [number, bound] : bounds) {
    const Measure& measure = measures[number];
    parts.emplace_back(measure.name);
    if (measure.is_yes_or_no) continue;
    parts.back() += measure.more_is_better ? " >= " : " <= ";
    parts.back() += bound == std::floor(bound) ? amount_text(bound) : fmt::format("{}", bound);
  }
  return joined(parts);
}

std::string_view Plan::cell(const Coordinates& at, std::size_t axis) const {
  return at[axis] == as_in_base ? std::string_view{} : axes[axis].values[at[axis]].text;
}

Coordinates Plan::only(const Coordinates& at, std::initializer_list<Axis::Role> roles) const {
  Coordinates kept = at;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (std::ranges::find(roles, axes[axis].role) == roles.end()) kept[axis] = as_in_base;
  }
  return kept;
}

std::string Plan::label(const Coordinates& at) const {
  const std::vector<std::string> parts = settings(at);
  return parts.empty() ? "the base" : printable(joined(parts, " "));
}

std::vector<std::string> Plan::settings(const Coordinates& at) const {
  std::vector<std::string> parts;
  for (std::size_t axis = 0; axis < at.size(); ++axis) {
    if (at[axis] != as_in_base) parts.push_back(axes[axis].key + "=" + axes[axis].values[at[axis]].yaml);
  }
  return parts;
}

std::string Plan::command(const Coordinates& at, std::string_view verb) const {
  std::string text = fmt::format("{} {} {}", shell_word(program), verb, shell_path(base));
  for (const std::string& setting : fixed) text += set_option(setting);
  for (const std::string& setting : settings(at)) text += set_option(setting);
  return text;
}

std::string folder_part(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

std::string running_program_hash() {
  Inputs inputs;
  inputs.note("/proc/self/exe", {}, limits::data_bytes);
  return inputs.hashes().begin()->second;
}

}  // namespace tapline::sweeps
