#include "modules/networks/dystal/receptive_fields.hpp"

#include <algorithm>
#include <map>

namespace tapline {
namespace {

/// Where the window of the neuron at `position` starts, along one axis.
std::size_t window_start(std::size_t position, std::size_t outputs, std::size_t inputs, std::size_t window) {
  const std::size_t centre = (2 * position + 1) * inputs / (2 * outputs);
  return std::min(centre - std::min(centre, window / 2), inputs - window);
}

}  // namespace

ReceptiveFields::ReceptiveFields(const PortSetup& cs, Shape us, std::size_t side)
    : frames_(cs.frames), frame_width_(cs.shape.width), shape_(cs.shape) {
  if (side > 0) shape_ = {std::min(side, cs.shape.width), std::min(side, cs.shape.height)};
  if (shape_ != cs.shape) {
    own_stores_ = std::make_unique<FrameStores>();
    crops_ = &own_stores_->of_size(shape_.pixels());
  }

  std::map<std::size_t, std::vector<Neuron>> by_corner;
  const std::size_t middle = us.height / 2 * us.width + us.width / 2;
  for (Neuron neuron = 0; neuron <= us.pixels(); ++neuron) {
    const std::size_t pixel = neuron < us.pixels() ? neuron : middle;
    const std::size_t left = window_start(pixel % us.width, us.width, cs.shape.width, shape_.width);
    const std::size_t top = window_start(pixel / us.width, us.height, cs.shape.height, shape_.height);
    by_corner[top * frame_width_ + left].push_back(neuron);
  }
  for (auto& [corner, neurons] : by_corner) windows_.push_back({corner, std::move(neurons)});
}

FrameId ReceptiveFields::view(std::size_t window, FrameId cs) {
  if (!crops_) return cs;
  const Pixels frame = (*frames_)[cs];
  std::vector<std::uint8_t> crop(shape_.pixels());
  for (std::size_t row = 0; row < shape_.height; ++row) {
    std::ranges::copy(frame.subspan(windows_[window].corner + row * frame_width_, shape_.width),
                      crop.data() + row * shape_.width);
  }
  return crops_->intern_temporary(crop);
}

void ReceptiveFields::pack(State& state, const std::string& list) const {
  if (!crops_) return;
  Wholes pixels;
  for (const FrameId seen : state.get<FrameList>(list).frames) {
    std::ranges::copy((*crops_)[seen], std::back_inserter(pixels));
  }
  state.arrays[list] = std::move(pixels);
}

void ReceptiveFields::unpack(State& state, const std::string& list) {
  if (!crops_) return;
  const auto& saved = state.get<Wholes>(list);
  FrameList views{shape_.pixels(), {}};
  State::require(saved.size() % views.pixels == 0 &&
                 std::ranges::all_of(saved, [](std::uint64_t pixel) { return pixel <= 255; }));
  const std::vector<std::uint8_t> pixels(saved.begin(), saved.end());
  for (std::size_t start = 0; start < pixels.size(); start += views.pixels) {
    views.frames.push_back(crops_->intern_temporary(Pixels{pixels}.subspan(start, views.pixels)));
  }
  state.arrays[list] = std::move(views);
}

}  // namespace tapline
