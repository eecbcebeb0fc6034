#include "sim/patterns/scale_fitter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "modules/parts/drift.hpp"

namespace tapline {
namespace {

constexpr double faint = 1e-4;
constexpr std::uint64_t sampled_per_scale = 1U << 18U;
constexpr std::uint64_t sampled_in_all = 1U << 20U;

/// A few rows show too little of each pixel to give it a range of its own.
bool shares_one_scale(const Material& material) {
  return material.are_pictures || (material.may_be_pixels && material.frames <= material.pixels);
}

/// Whether a channel is only noise, faint beside its own level or beside the width of another channel.
/// Stretched to 256 levels, it would drown the others.
bool is_idle(const Scale& span, const std::vector<double>& sample, double other_width) {
  const double level = std::abs(std::midpoint(span.low, span.high));
  return span.high - span.low <= faint * std::max(level, other_width) && is_white_noise(sample);
}

/// Widens the scale, by at most `most`, so that a trend can go on for as long again without being clipped.
Scale with_room_for_trend(Scale scale, std::vector<double> series, double most = HUGE_VAL) {
  std::erase_if(series, [&](double value) { return value < scale.low || value > scale.high; });
  Drift drift(series.size());
  for (const double value : series) drift.add(value);
  if (drift.next() == 0) return scale;
  // Values that have a level each must keep it.
  std::ranges::sort(series);
  double least_gap = HUGE_VAL;
  for (std::size_t at = 1; at < series.size(); ++at) {
    if (series[at] > series[at - 1]) least_gap = std::min(least_gap, series[at] - series[at - 1]);
  }
  const double levels = scale.is_straight() ? 255 : 255 - 2 * Scale::tail_levels;
  if (least_gap > 0.99 * scale.step())
    most = std::clamp(levels * least_gap - (scale.high - scale.low), 0.0, most);
  const double room = std::min(std::abs(drift.next()), most);
  drift.next() > 0 ? scale.high += room : scale.low -= room;
  if (scale.greatest && *scale.greatest <= scale.high) scale.greatest.reset();
  if (scale.least && *scale.least >= scale.low) scale.least.reset();
  return scale;
}

}  // namespace

ScaleFitter::ScaleFitter(const Material& material)
    : material_(material),
      channels_(shares_one_scale(material) ? 1 : material.pixels),
      lows_(material.pixels, HUGE_VAL),
      highs_(material.pixels, -HUGE_VAL),
      run_frames_(shares_one_scale(material) ? 1 : 61),
      stride_(1 + material.frames * material.pixels /
                      std::min(sampled_in_all, sampled_per_scale * channels_.size())) {}

bool ScaleFitter::add(const std::vector<double>& values) {
  extent_.add(values);
  if (material_.are_bytes && (material_.are_pictures || material_.may_be_pixels))
    return !extent_.scale().is_identity();
  for (std::size_t at = 0; at < values.size(); at += material_.pixels) add_frame(&values[at]);
  return true;
}

void ScaleFitter::add_frame(const double* frame) {
  const std::size_t pixels = material_.pixels;
  // The extent has the ends of a lone channel already.
  for (std::size_t pixel = 0; pixel < pixels && (channels_.size() > 1 || material_.has_labels); ++pixel) {
    lows_[pixel] = std::min(lows_[pixel], frame[pixel]);
    highs_[pixel] = std::max(highs_[pixel], frame[pixel]);
  }
  if (frames_seen_ == run_frames_ * stride_) frames_seen_ = 0;
  if (frames_seen_++ >= run_frames_) return;
  for (std::size_t pixel = 0; pixel < pixels; ++pixel)
    channels_[channels_.size() == 1 ? 0 : pixel].sample.push_back(frame[pixel]);
}

void ScaleFitter::end_recording(const std::string& label) {
  const std::size_t number = labels_.emplace(label, labels_.size()).first->second;
  for (std::size_t at = 0; at < channels_.size(); ++at) {
    Channel& channel = channels_[at];
    const Peaks peaks = channels_.size() == 1
                            ? Peaks{std::ranges::min(lows_), std::ranges::max(highs_), number}
                            : Peaks{lows_[at], highs_[at], number};
    channel.span = {std::min(channel.span.low, peaks.low), std::max(channel.span.high, peaks.high)};
    if (material_.has_labels && channel.peaks.size() < sampled_in_all / channels_.size())
      channel.peaks.push_back(peaks);
  }
  std::ranges::fill(lows_, HUGE_VAL);
  std::ranges::fill(highs_, -HUGE_VAL);
}

Scales ScaleFitter::take_scales() {
  const bool look_like_pixels = extent_.is_exact() || extent_.scale() == Scale{0, 1};
  if ((material_.are_pictures || material_.may_be_pixels) && look_like_pixels) return {extent_.scale()};
  if (!material_.has_labels && extent_.has_two_values()) return {extent_.span()};
  if (!material_.has_labels) end_recording("");
  if (channels_.size() == 1) channels_.front().span = extent_.span();
  double widest = 0;
  for (const Channel& channel : channels_) widest = std::max(widest, channel.span.high - channel.span.low);
  Scales scales;
  for (Channel& channel : channels_) scales.push_back(scale_for(channel, widest));
  return scales;
}

Scale ScaleFitter::scale_for(Channel& channel, double widest) const {
  const Scale span = channel.span;
  const bool varies = span.low < span.high;
  const bool is_series = !material_.has_labels && !material_.are_pictures && !material_.may_be_pixels;
  const std::vector<double> series = is_series ? channel.sample : std::vector<double>{};
  if (stride_ > 1) channel.sample.insert(channel.sample.end(), {span.low, span.high});
  if (are_whole(channel.sample)) {
    // Each gets a level of its own, so that it can be recalled exactly.
    if (varies && !material_.has_labels && span.high - span.low <= 255)
      return with_room_for_trend(span, series, 255 - (span.high - span.low));
  } else if (varies && channels_.size() > 1 &&
             is_idle(span, channel.sample, material_.has_labels ? widest : 0)) {
    const double middle = std::midpoint(span.low, span.high);
    const double step = (span.high - span.low) / faint / 255;
    return {middle - 128 * step, middle + 127 * step};
  }
  // Only labelled data may be curved, since forecasts are averaged.
  const bool may_curve = material_.has_labels && !material_.are_pictures;
  return with_room_for_trend(channel_scale(std::move(channel.sample), may_curve, channel.peaks), series);
}

}  // namespace tapline
