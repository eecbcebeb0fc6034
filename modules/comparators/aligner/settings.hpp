#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "modules/core/parameters.hpp"

namespace tapline {

/// The cost of a path through the places. The *ceiling* is the largest that `cost_bits` can hold, and means
/// that the place cannot be reached.
using PathCost = std::int32_t;

constexpr std::uint64_t most_cost_bits = 28;
constexpr std::uint64_t most_cost = (std::uint64_t{1} << most_cost_bits) - 1;
/// A slope is the change over this many steps.
constexpr std::size_t slope_steps = 2;
/// The `forget` that remembers about 16 frames.
constexpr std::uint64_t long_memory = 4;
/// `share` is in sixteenths.
constexpr std::uint64_t share_parts = 16;

/// The `forecast` that adds the neighbours' mean change to the cue's last frame.
constexpr std::uint64_t by_changes = 2;

/// What an aligner fits to the data. `aligner_settings` describes each.
struct AlignerSettings {
  std::uint64_t power = 2;
  std::uint64_t level = 1;
  std::uint64_t slope = 0;
  std::uint64_t centre = 0;
  std::uint64_t warp = 0;
  std::uint64_t edge = 0;
  std::uint64_t forget = 0;
  std::uint64_t slack = 0;
  std::uint64_t neighbours = 1;
  std::uint64_t forecast = 0;
  std::uint64_t share = 0;
  std::uint64_t limit = most_cost;

  bool measures_like(const AlignerSettings& other) const {
    return power == other.power && level == other.level && slope == other.slope && centre == other.centre;
  }
  bool finds_nearest() const { return neighbours > 1 || forecast > 0; }
  bool operator==(const AlignerSettings&) const = default;
};

struct SettingSpec {
  std::uint64_t AlignerSettings::* member;
  std::string_view name;
  std::uint64_t minimum;
  std::uint64_t maximum;
  std::string_view unit;
  std::string_view description;
};

inline constexpr std::array aligner_settings{
    SettingSpec{&AlignerSettings::power, "power", 0, 2, "",
                "A distance sums the absolute (1) or squared (2) differences, or tests equality (0)."},
    SettingSpec{&AlignerSettings::level, "level", 0, 1, "", "The weight of the pixels themselves."},
    SettingSpec{&AlignerSettings::slope, "slope", 0, 4, "", "The weight of their change over two steps."},
    SettingSpec{&AlignerSettings::centre, "centre", 0, 1, "",
                "At 1, each frame's mean is first subtracted from its pixels."},
    SettingSpec{&AlignerSettings::warp, "warp", 0, most_cost, "",
                "The cost of staying at a place, or of skipping one."},
    SettingSpec{&AlignerSettings::edge, "edge", 0, most_cost, "",
                "The cost of each place of a sequence that lies before the cue or after it."},
    SettingSpec{&AlignerSettings::forget, "forget", 0, 16, "",
                "In each step, a cost is multiplied by 1 - 2^-`forget`. At 0 it stays whole."},
    SettingSpec{&AlignerSettings::slack, "slack", 0, 4, "quarters",
                "A place votes if its cost exceeds the least by at most this part of the least."},
    SettingSpec{&AlignerSettings::neighbours, "neighbours", 1, 8, "places",
                "A forecast is the mean of this many places: 1, 2, 4 or 8."},
    SettingSpec{&AlignerSettings::forecast, "forecast", 0, by_changes, "",
                "It forecasts any number of steps, from the places' values (1) or their changes (2)."},
    SettingSpec{&AlignerSettings::share, "share", 0, share_parts, "sixteenths",
                "An accepted cue may cost this part of the next best label's cost, or of its own motion."},
    SettingSpec{&AlignerSettings::limit, "limit", 0, most_cost, "",
                "What an accepted cue may cost beyond `share`, per frame."},
};

using SettingSpecs = std::span<const SettingSpec>;
/// Those of a spotter: from `power` to `edge`.
inline constexpr SettingSpecs matching_settings = std::span{aligner_settings}.first<6>();

/// The settings that the user gave, and so are not fitted.
class GivenSettings {
 public:
  explicit GivenSettings(const Parameters& parameters);
  static std::vector<ParameterSpec> parameters(SettingSpecs settings);
  /// For `Kind::conflict`.
  static std::string conflict(const Parameters& parameters);

  AlignerSettings over(AlignerSettings fitted) const;
  bool has(std::uint64_t AlignerSettings::* member) const;

 private:
  std::vector<std::uint64_t AlignerSettings::*> members_;
  AlignerSettings values_;
};

}  // namespace tapline
