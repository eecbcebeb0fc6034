#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "modules/comparators/comparator.hpp"
#include "modules/core/random.hpp"
#include "modules/frames/frame_store.hpp"
#include "modules/networks/network.hpp"

namespace tapline {

// Each is defined beside its kind.
std::unique_ptr<Network> make_dystal(const Setup& setup);
std::unique_ptr<Network> make_focpn(const Setup& setup);
std::unique_ptr<Network> make_backprop(const Setup& setup);
std::unique_ptr<Network> make_hopfield(const Setup& setup);
std::unique_ptr<Network> make_hebbian(const Setup& setup);
std::unique_ptr<Comparator> make_average_comparator(const Setup& setup);
std::unique_ptr<Comparator> make_threshold_comparator(const Setup& setup);
std::unique_ptr<Comparator> make_attractor_comparator(const Setup& setup);

}  // namespace tapline

namespace tapline::testing {

using Image = std::vector<std::uint8_t>;
using Doubles = std::vector<double>;

/// Makes behaviours outside a netlist, and frames for them.
class Rig {
 public:
  explicit Rig(Shape size, std::uint64_t seed = 1) : shape(size), frames(size.pixels()), random{seed} {}

  /// A comparator has one input for each of `delays`.
  Setup setup(const std::string& kind, const Parameters& changes = {}, std::vector<Steps> delays = {}) {
    const PortSetup port{&frames, shape, std::move(delays)};
    return {Parameters::of(kinds_.find(kind)->parameters, changes),
            {{"cs", port}, {"us", port}, {"in", port}}};
  }

  FrameId id(const Image& image) { return frames.intern(image); }

  FrameId any_frame(bool grey = false) {
    Image image(shape.pixels());
    for (std::uint8_t& pixel : image)
      pixel = static_cast<std::uint8_t>(grey ? random.below(256) : 255 * random.below(2));
    return id(image);
  }

  /// One of `originals`, with up to two pixels inverted.
  FrameId near(const Sequence& originals) {
    Image image = pixels(originals[random.below(originals.size())]);
    for (std::uint64_t flips = random.below(3); flips > 0; --flips) image[random.below(image.size())] ^= 255U;
    return id(image);
  }

  Image pixels(FrameId frame) const { return {frames[frame].begin(), frames[frame].end()}; }

  /// The pixels and the end flag, from 0 to 255.
  Doubles target(FrameId frame) const {
    Doubles values(shape.pixels());
    if (frame != no_frame) values.assign(frames[frame].begin(), frames[frame].end());
    values.push_back(frame == no_frame ? 255 : 0);
    return values;
  }

  Shape shape;
  FrameStore frames;
  Random random;

 private:
  Registry kinds_ = shipped_kinds();
};

/// Empty for don't know.
inline Doubles field_of(Network& network, FrameId cs) {
  Response response;
  network.recall(cs, response);
  if (response.associations.empty()) return {};
  return {response.associations[0].field.begin(), response.associations[0].field.end()};
}

/// The largest difference; huge if the sizes differ or a value is not a number.
inline double distance(const Doubles& a, const Doubles& b) {
  double largest = a.size() == b.size() ? 0 : 1e99;
  for (std::size_t at = 0; at < std::min(a.size(), b.size()); ++at) {
    const double difference = std::abs(a[at] - b[at]);
    largest = std::isnan(difference) ? 1e99 : std::max(largest, difference);
  }
  return largest;
}

}  // namespace tapline::testing
