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

/// A noisy stream of two channels. An event is a stroke up on each channel in turn, or a stroke down for the
/// third and fourth class. Classes 0 and 1 differ only in which channel comes first, and so do 2 and 3.
struct Strokes {
  std::uint64_t seed = 1;
  std::uint64_t classes = 2;
  std::uint64_t events = 16;
  std::uint64_t stroke_steps = 6;

  /// As a .csv file, with values from 0 to 255 and the column `label`.
  std::string text() const;
};

/// The `data` of a config, for `train.ts` and `test.ts`.
inline const std::string wave_data =
    "data: {train: {file: train.ts, scale: [0, 255]}, test: {file: test.ts, scale: [0, 255]}}\n";
/// The same for `train.csv` and `test.csv`.
inline const std::string stroke_data =
    "data: {train: {file: train.csv, scale: [0, 255], events: {column: label}},\n"
    "       test: {file: test.csv, scale: [0, 255], events: {column: label}}}\n";
inline const std::string learn_and_test = "script: [learn: {data: train}, evaluate: {data: test}]\n";

}  // namespace tapline::testing
