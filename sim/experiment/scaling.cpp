#include "sim/experiment/scaling.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "modules/core/heartbeat.hpp"
#include "sim/patterns/data_file.hpp"
#include "sim/patterns/numbers.hpp"

namespace tapline {
namespace {

/// Calls `use` with the values `first` to `first + count - 1` of each frame, until it returns false.
template <typename Use>
void for_each_frame(std::span<const Numbers> parts, std::size_t pixels, std::size_t first, std::size_t count,
                    Use use) {
  std::vector<double> values;
  for (const Numbers& numbers : parts) {
    for (std::size_t at = first, end = numbers.size(); at < end; at += pixels) {
      heartbeat();
      decode_numbers(numbers.type, numbers.part(at, count).bytes, values);
      if (!use(values)) return;
    }
  }
}

}  // namespace

Scales stated_scales(const Node& scale, std::size_t pixels) {
  if (!scale.is_list() || scale.children.empty() || !scale.children.front().is_list())
    return {scale_in(scale)};
  if (scale.children.size() != pixels)
    scale.fail(fmt::format("expected [low, high], or one such pair for each of the {} channels", pixels));
  Scales scales(pixels);
  std::ranges::transform(scale.children, scales.begin(), scale_in);
  return scales;
}

Scale picture_scale(std::span<const Numbers> learned, std::size_t pixels) {
  const bool all_bytes = std::ranges::all_of(learned, &Numbers::are_bytes);
  Extent extent;
  for_each_frame(learned, pixels, 0, pixels, [&](const std::vector<double>& values) {
    extent.add(values);
    return !all_bytes || !extent.scale().is_identity();  // No later byte could change that.
  });
  if (extent.is_exact() || extent.scale() == Scale{0, 1}) return extent.scale();
  std::vector<double> all;
  for_each_frame(learned, pixels, 0, pixels, [&](const std::vector<double>& values) {
    all.insert(all.end(), values.begin(), values.end());
    return true;
  });
  return channel_scale(std::move(all), false);
}

Scales channel_scales(std::span<const Numbers> learned, std::size_t channels, bool labelled) {
  constexpr std::size_t channels_per_pass = 8;  // As many doubles as a cache line holds.
  Scales scales;
  for (std::size_t first = 0; first < channels; first += channels_per_pass) {
    std::vector<std::vector<double>> columns(std::min(channels_per_pass, channels - first));
    for_each_frame(learned, channels, first, columns.size(), [&](const std::vector<double>& values) {
      for (std::size_t at = 0; at < values.size(); ++at) columns[at].push_back(values[at]);
      return true;
    });
    for (std::vector<double>& column : columns) scales.push_back(channel_scale(std::move(column), labelled));
  }
  return scales;
}

Pixels FrameScaler::pixels_of(Numbers frame, std::size_t position) {
  if (frame.are_bytes() && scales_.size() == 1 && scales_.front().is_identity())
    return {reinterpret_cast<const std::uint8_t*>(frame.bytes.data()), frame.bytes.size()};
  decode_numbers(frame.type, frame.bytes, values_);
  pixels_.resize(values_.size());
  if (const Scale scale = scales_.front(); scales_.size() == 1) {
    std::ranges::transform(values_, pixels_.begin(), [=](double value) { return scale.pixel(value); });
    if (std::ranges::all_of(values_, [=](double value) { return scale.holds(value); })) return pixels_;
  }
  for (std::size_t pixel = 0; pixel < values_.size(); ++pixel) {
    const double value = values_[pixel];
    const Scale scale = scale_of(scales_, pixel);
    pixels_[pixel] = scale.pixel(value);
    if (scale.holds(value) || clipping_.count++ > 0) continue;
    clipping_.first = fmt::format("{}: {}frame {} is {}, and is clipped to {}..{}", origin_,
                                  values_.size() > 1 ? fmt::format("value {} of ", pixel) : "", position,
                                  value, scale.low, scale.high);
  }
  return pixels_;
}

}  // namespace tapline
