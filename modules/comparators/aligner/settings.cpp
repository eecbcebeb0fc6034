#include "modules/comparators/aligner/settings.hpp"

#include <algorithm>
#include <bit>

namespace tapline {

GivenSettings::GivenSettings(const Parameters& parameters) {
  for (const SettingSpec& setting : aligner_settings) {
    if (!parameters.values.contains(setting.name)) continue;
    const auto* value = std::get_if<std::uint64_t>(&parameters.at(setting.name));
    if (value == nullptr) continue;
    members_.push_back(setting.member);
    values_.*setting.member = *value;
  }
}

std::vector<ParameterSpec> GivenSettings::parameters(SettingSpecs settings) {
  std::vector<ParameterSpec> parameters;
  for (const SettingSpec& setting : settings) {
    ParameterSpec spec = whole_parameter(std::string{setting.name}, 0, setting.minimum, setting.maximum,
                                         std::string{setting.unit}, std::string{setting.description});
    spec.choices = {"fit"};
    spec.fallback = spec.choices.front();
    parameters.push_back(std::move(spec));
  }
  return parameters;
}

std::string GivenSettings::conflict(const Parameters& parameters) {
  const AlignerSettings settings = GivenSettings{parameters}.over({});
  if (settings.level + settings.slope == 0) return "with `level` and `slope` both 0, nothing is compared";
  return std::has_single_bit(settings.neighbours) ? "" : "`neighbours` must be 1, 2, 4 or 8";
}

AlignerSettings GivenSettings::over(AlignerSettings fitted) const {
  for (const auto member : members_) fitted.*member = values_.*member;
  if (fitted.level + fitted.slope == 0) {
    if (!has(&AlignerSettings::level))
      fitted.level = 1;
    else if (!has(&AlignerSettings::slope))
      fitted.slope = 1;
  }
  return fitted;
}

bool GivenSettings::has(std::uint64_t AlignerSettings::* member) const {
  return std::ranges::find(members_, member) != members_.end();
}

}  // namespace tapline
