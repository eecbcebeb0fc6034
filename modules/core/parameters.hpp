#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace tapline {

/// An exact fraction, so that 2 votes out of 3 meet a threshold of 2/3. Both terms are at most 10^9.
struct Fraction {
  std::uint64_t numerator = 0;
  std::uint64_t denominator = 1;

  bool met_by(std::uint64_t part, std::uint64_t whole) const {
    return part * denominator >= numerator * whole;
  }
  bool operator==(const Fraction&) const = default;
};

/// A whole number, a real, a fraction, a switch, or one of a list of words.
using ParameterValue = std::variant<std::uint64_t, double, Fraction, bool, std::string>;

/// How `tapline search` may vary a setting.
enum class Searched : std::uint8_t {
  no,
  method,       ///< It chooses between ways of working, each of which is searched in full.
  accuracy,     ///< It trades accuracy for area.
  pixel_bits,   ///< It follows the bits of a pixel.
  speed,        ///< It trades area for speed, and changes no answer.
  pixel_lanes,  ///< As `speed`; it is of no use beyond the pixels of a frame.
  frame_lanes,  ///< As `speed`; it is of no use beyond the frames that are stored.
};

struct ParameterSpec {
  std::string name;
  ParameterValue fallback;  ///< The default. Its type is the parameter's type.
  double minimum = 0;       ///< Both bounds are included, and apply to numbers and fractions.
  double maximum = 0;
  /// The words that it takes. If `maximum` is above 0, it takes a whole number too.
  std::vector<std::string> choices{};
  std::string unit{};
  std::string description{};
  /// If set, the default is the value of this earlier parameter of the same module.
  std::string follows{};
  /// If set, the default is the smallest value of this parameter among the modules that drive the inputs, or
  /// `fallback` if none of them has it.
  std::string follows_upstream{};
  /// Whether a saved memory can be loaded with another value: it affects cost or recall, not what is stored.
  bool free_on_load = false;
  bool kept_on_load = false;  ///< For a switch: unless it is set, it stays on if a loaded memory had it on.
  Searched searched = Searched::no;
  std::vector<std::string> search_values{};  ///< As a user would type them.
};

inline ParameterSpec searched(ParameterSpec spec, Searched how, std::vector<std::string> values = {}) {
  spec.searched = how;
  spec.search_values = std::move(values);
  return spec;
}

inline ParameterSpec free_on_load(ParameterSpec spec) {
  spec.free_on_load = true;
  return spec;
}

inline ParameterSpec following(ParameterSpec spec, std::string earlier) {
  spec.follows = std::move(earlier);
  return spec;
}

inline ParameterSpec following_upstream(ParameterSpec spec, std::string name) {
  spec.follows_upstream = std::move(name);
  return spec;
}

ParameterSpec whole_parameter(std::string name, std::uint64_t fallback, std::uint64_t minimum,
                              std::uint64_t maximum, std::string unit, std::string description);
ParameterSpec real_parameter(std::string name, double fallback, double minimum, double maximum,
                             std::string description);
/// From 0 to 1.
ParameterSpec fraction_parameter(std::string name, Fraction fallback, std::string description);
ParameterSpec switch_parameter(std::string name, bool fallback, std::string description);
/// The first choice is the default.
ParameterSpec choice_parameter(std::string name, std::vector<std::string> choices, std::string description);

/// The checked value of every parameter of one module.
struct Parameters {
  std::map<std::string, ParameterValue, std::less<>> values;

  /// The defaults of `specs`, except for `changes`.
  static Parameters of(const std::vector<ParameterSpec>& specs, const Parameters& changes);

  std::uint64_t whole(std::string_view name) const { return std::get<std::uint64_t>(at(name)); }
  double real(std::string_view name) const { return std::get<double>(at(name)); }
  Fraction fraction(std::string_view name) const { return std::get<Fraction>(at(name)); }
  bool is_on(std::string_view name) const { return std::get<bool>(at(name)); }
  const std::string& choice(std::string_view name) const { return std::get<std::string>(at(name)); }
  const ParameterValue& at(std::string_view name) const;
};

/// As a user would type it.
std::string to_text(const ParameterValue& value);

}  // namespace tapline
