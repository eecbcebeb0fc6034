#include "tests/tally/recordings.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "modules/core/random.hpp"

namespace tapline::testing {

std::string Waves::text() const {
  Random random{seed};
  std::string file = "@classLabel true";
  for (std::uint64_t label = 0; label < classes; ++label) file += fmt::format(" {}{}", prefix, label);
  file += "\n@data\n";
  for (std::uint64_t number = 0; number < classes * takes; ++number) {
    const std::uint64_t label = number % classes;
    const std::uint64_t length = shortest + random.below(longest - shortest + 1);
    const double phase = random.unit();
    for (std::uint64_t channel = 0; channel < channels; ++channel) {
      for (std::uint64_t step = 0; step < length; ++step) {
        const double turns = phase + static_cast<double>(step) / static_cast<double>(4 + 3 * label);
        const double wave = channel == label % channels ? 100 * std::sin(2 * std::numbers::pi * turns) : 0;
        file +=
            fmt::format("{}{}", std::lround(108 + wave + 40 * random.unit()), step + 1 < length ? ',' : ':');
      }
    }
    file += fmt::format("{}{}\n", prefix, label);
  }
  return file;
}

}  // namespace tapline::testing
