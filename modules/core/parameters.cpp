#include "modules/core/parameters.hpp"

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace tapline {

ParameterSpec whole_parameter(std::string name, std::uint64_t fallback, std::uint64_t minimum,
                              std::uint64_t maximum, std::string unit, std::string description) {
  return {.name = std::move(name),
          .fallback = fallback,
          .minimum = static_cast<double>(minimum),
          .maximum = static_cast<double>(maximum),
          .unit = std::move(unit),
          .description = std::move(description)};
}

ParameterSpec real_parameter(std::string name, double fallback, double minimum, double maximum,
                             std::string description) {
  return {.name = std::move(name),
          .fallback = fallback,
          .minimum = minimum,
          .maximum = maximum,
          .description = std::move(description)};
}

ParameterSpec fraction_parameter(std::string name, Fraction fallback, std::string description) {
  return {.name = std::move(name), .fallback = fallback, .maximum = 1, .description = std::move(description)};
}

ParameterSpec switch_parameter(std::string name, bool fallback, std::string description) {
  return {.name = std::move(name), .fallback = fallback, .description = std::move(description)};
}

ParameterSpec choice_parameter(std::string name, std::vector<std::string> choices, std::string description) {
  return {.name = std::move(name),
          .fallback = choices.front(),
          .choices = std::move(choices),
          .description = std::move(description)};
}

Parameters Parameters::of(const std::vector<ParameterSpec>& specs, const Parameters& changes) {
  Parameters result = changes;
  for (const ParameterSpec& spec : specs) {
    result.values.try_emplace(spec.name, spec.follows.empty() ? spec.fallback : result.at(spec.follows));
  }
  return result;
}

const ParameterValue& Parameters::at(std::string_view name) const {
  const auto found = values.find(name);
  if (found == values.end()) throw std::logic_error(fmt::format("the kind declares no parameter '{}'", name));
  return found->second;
}

std::string to_text(const ParameterValue& value) {
  return std::visit(
      []<typename Type>(const Type& held) {
        if constexpr (std::is_same_v<Type, Fraction>) {
          return fmt::format("{}/{}", held.numerator, held.denominator);
        } else {
          return fmt::format("{}", held);
        }
      },
      value);
}

}  // namespace tapline
