#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "modules/core/behaviour.hpp"
#include "sim/experiment/experiment.hpp"

namespace tapline::rtl {

/// What a host must know to make a design's frames and to read its answers.
struct HostView {
  struct Input {
    Shape shape;
    Encoding encoding;
  };

  struct Label {
    std::string name;
    std::vector<std::uint8_t> pixels;
  };

  struct Detector {
    std::int32_t full_score = 1;
    std::vector<std::int32_t> thresholds;    ///< For each label that it has room for.
    std::vector<std::uint8_t> upload_start;  ///< What comes before them in an upload.
  };

  Input cs;
  Input us;
  Bits pixel_bits{8};
  std::vector<Label> labels{};  ///< In the order that they were first learned, which gives their numbers.
  // Of what the hardware starts with.
  std::size_t labels_held = 0;
  std::uint64_t frames_learned = 0;
  Steps longest_delay{};
  std::size_t lag = 0;  ///< The steps from a frame to its answer.
  bool is_scored = false;
  bool learns = false;  ///< On the chip.
  Forecasts forecasts = Forecasts::never;
  std::optional<Detector> detector{};

  bool has_labels() const { return !labels.empty() || detector; }
};

/// The hardware starts with the experiment's memory, which `has_lessons` if it includes those of the script.
HostView host_view(const Experiment& experiment, bool has_lessons);

/// The text of an export's encoding.json.
std::string encoding_file(const HostView& design);

}  // namespace tapline::rtl
