#include "sim/experiment/scaling.hpp"

#include <fmt/format.h>

#include "modules/core/heartbeat.hpp"
#include "sim/patterns/numbers.hpp"
#include "sim/patterns/scale_fitter.hpp"

namespace tapline {

Scales fit_scales(std::span<const LearnedNumbers> lessons, std::size_t pixels, bool are_pictures,
                  bool may_be_pixels) {
  Material material{pixels, 0, are_pictures, may_be_pixels, true, true};
  for (const auto& [numbers, label] : lessons) {
    material.frames += numbers.size() / pixels;
    material.are_bytes = material.are_bytes && numbers.are_bytes();
    material.has_labels = material.has_labels && !label.empty();
  }
  ScaleFitter fitter(material);
  const std::size_t piece = (1024 / pixels + 1) * pixels;
  std::vector<double> values;
  for (const auto& [numbers, label] : lessons) {
    for (std::size_t at = 0; at < numbers.size(); at += piece) {
      heartbeat();
      decode_numbers(numbers.type, numbers.part(at, piece).bytes, values);
      if (!fitter.add(values)) return fitter.take_scales();
    }
    fitter.end_recording(label);
  }
  return fitter.take_scales();
}

float clipped_novelty(const Scales& scales, Numbers frame) {
  if (frame.are_bytes() && scales.size() == 1 && scales.front().is_identity()) return 0;
  thread_local std::vector<double> values;
  decode_numbers(frame.type, frame.bytes, values);
  return static_cast<float>(clipped_novelty(scales, values));
}

Pixels FrameScaler::pixels_of(Numbers frame, std::size_t position) {
  if (frame.are_bytes() && scales_.size() == 1 && scales_.front().is_identity())
    return {reinterpret_cast<const std::uint8_t*>(frame.bytes.data()), frame.bytes.size()};
  decode_numbers(frame.type, frame.bytes, values_);
  scale_values(scales_, values_, pixels_);
  for (std::size_t at = 0; (at = next_clipped(scales_, values_, at)) < values_.size(); ++at) {
    const Scale scale = scale_of(scales_, at);
    // Within half a level, it would have been rounded to the same pixel anyway.
    if (std::max(scale.lowest() - values_[at], values_[at] - scale.highest()) < scale.step() / 2) continue;
    if (clipping_.count++ > 0) continue;
    clipping_.first = fmt::format("{}: {}frame {} is {}, and is clipped to {}..{}", origin_,
                                  values_.size() > 1 ? fmt::format("value {} of ", at) : "", position,
                                  values_[at], scale.lowest(), scale.highest());
  }
  return pixels_;
}

}  // namespace tapline
