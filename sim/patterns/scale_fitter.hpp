#pragma once

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "sim/patterns/channel_scale.hpp"
#include "sim/patterns/numbers.hpp"

namespace tapline {

/// What is known of the numbers to be learned, before they are read.
struct Material {
  std::size_t pixels = 1;
  std::uint64_t frames = 0;
  bool are_pictures = false;
  bool may_be_pixels = false;  ///< They are offered as pixels, although they may be in rows.
  bool are_bytes = false;
  bool has_labels = false;
};

/// The one rule by which numbers get their scales: "Scaling" in docs/data.md. It sees each number once,
/// and keeps only a sample.
class ScaleFitter {
 public:
  explicit ScaleFitter(const Material& material);

  /// Takes whole frames of finite numbers. Returns false if no more of them could change the scales.
  bool add(const std::vector<double>& values);
  /// Gives a label to the frames since the last call.
  void end_recording(const std::string& label);
  /// Call it once, at the end.
  Scales take_scales();

 private:
  struct Channel {
    std::vector<double> sample;
    std::vector<Peaks> peaks;
    Scale span{HUGE_VAL, -HUGE_VAL};
  };

  void add_frame(const double* frame);
  Scale scale_for(Channel& channel, double widest) const;

  Material material_;
  Extent extent_;
  std::vector<Channel> channels_;  ///< Only one if all pixels share a scale.
  std::vector<double> lows_;       ///< Of each pixel, since the last recording ended.
  std::vector<double> highs_;
  std::map<std::string, std::size_t> labels_;
  std::uint64_t run_frames_;  ///< The sample is one run of successive frames in every `stride_` runs.
  std::uint64_t stride_;
  std::uint64_t frames_seen_ = 0;
};

}  // namespace tapline
