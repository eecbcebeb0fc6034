#pragma once

#include <cstdint>
#include <string>

namespace tapline::testing {

/// Class k is a noisy wave with a period of 4 + 3k steps, on channel k modulo the channels, at a random
/// phase.
struct Waves {
  std::uint64_t seed = 1;
  std::uint64_t classes = 3;
  std::uint64_t channels = 1;
  std::uint64_t takes = 4;  ///< Of each class.
  std::uint64_t shortest = 30;
  std::uint64_t longest = 40;
  std::string prefix = "c";  ///< A label is this and the number of its class.

  /// As a .ts file, with values from 0 to 255.
  std::string text() const;
};

/// The `data` of a config, for `train.ts` and `test.ts`.
inline const std::string wave_data =
    "data: {train: {file: train.ts, scale: [0, 255]}, test: {file: test.ts, scale: [0, 255]}}\n";
inline const std::string learn_and_test = "script: [learn: {data: train}, evaluate: {data: test}]\n";

}  // namespace tapline::testing
