#include "sim/sweep/plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "modules/core/limits.hpp"
#include "modules/core/text.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"
#include "topologies/config/inputs.hpp"

namespace tapline::sweeps {

std::string Goal::bounds_text() const {
  std::vector<std::string> parts;
  for (const auto& [number, bound] : bounds) {
    const Measure& measure = measures[number];
    if (measure.is_yes_or_no) {
      parts.emplace_back(number == fits_measure ? "a fit on the part" : "exportable Verilog");
      continue;
    }
    parts.emplace_back(measure.name);
    parts.back() += measure.more_is_better ? " >= " : " <= ";
    parts.back() += bound == std::floor(bound) ? with_three_digits(bound) : fmt::format("{}", bound);
  }
  return joined(parts);
}

bool Plan::mixes_families() const {
  const auto axis = std::ranges::find(axes, "target", &Axis::key);
  return axis != axes.end() && axis->role == Axis::Role::condition;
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

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view{"_-+=.,/:%@"}.find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string{text};
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string{"'\\''"} : std::string{letter};
  return word + "'";
}

std::string shell_path(const std::string& path) {
  return shell_word(path.starts_with('-') ? "./" + path : path);
}

std::string set_option(std::string_view setting) { return " --set " + shell_word(setting); }

}  // namespace tapline::sweeps
