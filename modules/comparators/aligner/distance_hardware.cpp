#include "modules/comparators/aligner/distance_network.hpp"
#include "modules/parts/slots.hpp"

namespace tapline {

Hardware DistanceNetwork::hardware(const Capacity& /*upstream*/) const {
  const AlignerSettings& settings = aligner_->settings;
  const FramePort& port = frames_->port();
  const kernels::DistanceRule rule = distance_rule(settings.power, port.pixels());
  const MeanRule mean{port.pixels()};
  const std::uint64_t places = aligner_->track.built_places();
  const std::uint64_t rows = aligner_->track.built_rows();
  const Bits key = link_bits(frames_->built());
  const Bits entry = key + Bits{settings.slope > 0 ? 1U : 0U};
  Hardware parts{.rams = {{"keys", rows, entry, rows_swept_ * entry, own_places() * entry}},
                 .registers = {{"places", address_bits(rows) + key}},
                 .parameters = {{"NETWORKS", networks()},
                                {"INDEX", index_},
                                {"PIXELS", port.pixels()},
                                {"LANES", port.word_pixels()},
                                {"PIXEL_BITS", pixel_bits_.count},
                                {"WEIGHT_BITS", port.pixel_bits().count},
                                {"COST_BITS", link_bits(aligner_->places.ceiling).count},
                                {"FRAMES", frames_->built()},
                                {"ALL_FRAMES", holds_all_frames() ? 1 : 0},
                                {"PLACES", places},
                                {"VIGILANCE", static_cast<std::uint64_t>(aligner_->frames.vigilance())},
                                {"POWER", settings.power},
                                {"LEVEL", settings.level},
                                {"SLOPE", settings.slope},
                                {"CENTRE", settings.centre},
                                {"RIGHT_SHIFT", rule.right},
                                {"LEFT_SHIFT", rule.left},
                                {"MEAN_FACTOR", mean.factor},
                                {"MEAN_SHIFT", mean.shift}}};
  parts += slot_counter(places, networks());
  parts += frames_->hardware("");
  return parts += meter_hardware();
}

Hardware DistanceNetwork::meter_hardware() const {
  const AlignerSettings& settings = aligner_->settings;
  const FramePort& port = frames_->port();
  const std::uint64_t lanes = port.word_pixels();
  const std::uint64_t words = port.pass().count;
  const std::uint64_t pixels_swept = (rows_swept_ + sweeps_) * port.pixels();
  const std::uint64_t features = settings.level + (settings.slope > 0 ? 1 : 0);
  const Bits level = port.pixel_bits();
  const Bits value = level + Bits{1};
  const Bits difference = value + Bits{settings.centre + (settings.slope > 0 ? 1 : 0)};
  const Bits term = settings.power == 2 ? 2 * difference : difference;
  const Bits sum = term + address_bits(port.pixels());
  const Bits history = (settings.slope > 0 ? 3 : 2) * lanes * value;
  const auto lane_levels = static_cast<double>(address_bits(features * lanes).count);

  Hardware parts{.rams = {{"cue", words, history, (rows_swept_ + 2 * sweeps_) * words * history,
                           sweeps_ * words * history}},
                 .registers = {{"differences", 2 * features * lanes * difference + 2 * sum}},
                 .lanes = {{"differences", Operation::add, 2 * features * lanes, difference,
                            2 * features * pixels_swept},
                           {"terms", Operation::add, features * lanes + 1, term, features * pixels_swept}},
                 .paths = {{"distance", lane_levels + (settings.power == 2 ? 4.5 : 1),
                            static_cast<double>(term.count)}}};
  if (settings.power == 2)
    parts.lanes.push_back(
        {"squared differences", Operation::multiply, features * lanes, difference, features * pixels_swept});
  if (settings.slope > 0) {
    const Bits frame = words * lanes * value;
    const Bits turned = (networks() == 1 ? rows_swept_ : aligner_->places.size()) * frame;
    parts.rams.push_back({"earlier", slope_steps * words, lanes * value, turned, turned});
    if (networks() > 1) {
      parts.rams.push_back({"earlier_keys", aligner_->track.built_rows() * words, lanes * value,
                            rows_swept_ * frame, own_places() * frame});
      parts += port.addressing(aligner_->track.built_rows());
    }
    parts.lanes.push_back({"slopes", Operation::add, 2 * lanes, value, 2 * pixels_swept});
  }
  if (settings.centre > 0) {
    parts += {.rams = {{"means", frames_->built(), level, rows_swept_ * level, frames_->size() * level}},
              .registers = {{"mean", 2 * level + address_bits(port.pixels())}},
              .lanes = {{"centring", Operation::add, 3 * lanes, value, pixels_swept}}};
  }
  return parts;
}

Preload DistanceNetwork::preload(const State& state, const Capacity& /*upstream*/) const {
  // Learning only appends, so the saved frames and places are the first ones.
  const LearnedPlaces& places = aligner_->places;
  const std::uint64_t loaded_places = state.whole("places", places.size());
  const Sequence frames = frames_->loaded();
  Preload preload{.parameters = {{"LOADED", loaded_places}, {"LOADED_FRAMES", frames.size()}}};
  for (const FrameId frame : frames) {
    frames_->port().write_frame(preload.image("frames"), frame);
    if (aligner_->settings.centre > 0) preload.image("means").append(mean_of(frame), places.bits).end_word();
  }
  for (auto place = static_cast<Place>(index_); place < loaded_places;
       place += static_cast<Place>(networks())) {
    const std::uint64_t key = frames_->find(places.keys[place]).value_or(frames_->built());
    RamImage& keys = preload.image("keys").append(key, link_bits(frames_->built()));
    if (aligner_->settings.slope > 0) {
      const bool has_slope = places.continues(place) && places.continues(place - 1);
      keys.append(has_slope ? 1 : 0, Bits{1});
      if (networks() > 1)
        write_values(preload.image("earlier_keys"),
                     has_slope ? places.frames[places.keys[place - 2]] : no_frame);
    }
    keys.end_word();
  }
  return preload;
}

std::uint64_t DistanceNetwork::mean_of(FrameId frame) const {
  const LearnedPlaces& places = aligner_->places;
  std::uint64_t sum = 0;
  // The high bits of a stored pixel are its rounded value.
  for (const std::uint8_t shade : places.store[frame]) sum += shade >> (8 - places.bits.count);
  return MeanRule{places.store.pixels()}.of(sum);
}

void DistanceNetwork::write_values(RamImage& image, FrameId frame) const {
  const LearnedPlaces& places = aligner_->places;
  const Pixels pixels = frame == no_frame ? Pixels{} : places.store[frame];
  const std::uint64_t mean = aligner_->settings.centre > 0 && frame != no_frame ? mean_of(frame) : 0;
  const Bits value = places.bits + Bits{1};
  for (std::uint64_t at = 0; at < frames_->port().pass().count * lanes_; ++at) {
    const std::uint64_t level = at < pixels.size() ? pixels[at] >> (8 - places.bits.count) : mean;
    image.append((level - mean) % (std::uint64_t{1} << value.count), value);
    if ((at + 1) % lanes_ == 0) image.end_word();
  }
}

}  // namespace tapline
