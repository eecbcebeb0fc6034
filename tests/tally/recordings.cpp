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

std::string Strokes::text() const {
  Random random{seed};
  std::string file = "x,y,label\n";
  const auto add = [&](std::uint64_t steps, std::uint64_t channel, int height, const std::string& label) {
    for (; steps > 0; --steps) {
      for (std::uint64_t own = 0; own < 2; ++own)
        file += fmt::format("{},", 118 + static_cast<int>(random.below(20)) + (own == channel ? height : 0));
      file += label + '\n';
    }
  };
  const auto pause = [&] { add(2 * stroke_steps + random.below(3 * stroke_steps), 0, 0, ""); };
  for (std::uint64_t event = 0; event < events; ++event) {
    pause();
    const std::uint64_t label = event % classes;
    for (const std::uint64_t channel : {label % 2, 1 - label % 2})
      add(stroke_steps + random.below(2), channel, label < 2 ? 80 : -80, fmt::format("c{}", label));
  }
  pause();
  return file;
}

}  // namespace tapline::testing
