#include <algorithm>
#include <bit>
#include <numeric>

#include "modules/comparators/aligner/aligner.hpp"

namespace tapline {

std::uint64_t Aligner::frame_replies() const {
  const bool any =
      std::ranges::count(places_.replies, AlignerAnswer::Source::frames, &AlignerAnswer::source) > 0;
  const bool may = &answers_ == &places_.store && labels_.built() == 0;
  return any || may ? frames_.built() : 0;
}

Hardware Aligner::hardware(const Capacity& /*upstream*/) const {
  const std::uint64_t replies = frame_replies() + labels_.built();
  Hardware parts = track_.hardware(replies);
  const std::uint64_t places = parts.capacity.places;
  const Bits reply = Track::pattern_bits(replies);
  parts.rams.front().read += 3 * places_aligned_ * parts.rams.front().width;
  parts.capacity.frames = frames_.built();
  const FramePort& port = frames_.port();
  const auto ceiling = static_cast<std::uint64_t>(places_.ceiling);
  const kernels::DistanceRule rule = distance_rule(settings_.power, port.pixels());
  const MeanRule mean{port.pixels()};
  parts.parameters = {{"PIXELS", port.pixels()},
                      {"LANES", port.word_pixels()},
                      {"US_PIXELS", labels_.port().pixels()},
                      {"US_LANES", labels_.port().word_pixels()},
                      {"PIXEL_BITS", pixel_bits_.count},
                      {"WEIGHT_BITS", places_.bits.count},
                      {"COST_BITS", cost_bits_.count},
                      {"FRAMES", frames_.built()},
                      {"FRAME_REPLIES", frame_replies()},
                      {"LABELS", labels_.built()},
                      {"PLACES", places},
                      {"VIGILANCE", static_cast<std::uint64_t>(frames_.vigilance())},
                      {"LABELLED", labelled_ ? 1 : 0},
                      {"POWER", settings_.power},
                      {"LEVEL", settings_.level},
                      {"SLOPE", settings_.slope},
                      {"CENTRE", settings_.centre},
                      {"WARP", std::min(settings_.warp, ceiling)},
                      {"EDGE", std::min(settings_.edge, ceiling)},
                      {"FORGET", settings_.forget},
                      {"SLACK", settings_.slack},
                      {"NEIGHBOURS", settings_.neighbours},
                      {"SHARE", settings_.share},
                      {"LIMIT", std::min(settings_.limit, ceiling)},
                      {"RIGHT_SHIFT", rule.right},
                      {"LEFT_SHIFT", rule.left},
                      {"MEAN_FACTOR", mean.factor},
                      {"MEAN_SHIFT", mean.shift}};
  if (answered_by_other_settings_) {
    parts.lacks =
        "settings that change: it answered, learned more and was fitted again; put all the learning first, "
        "or "
        "give each setting with --set";
  }
  parts += frames_.hardware("");
  parts += labels_.hardware("label_");
  return parts += alignment_hardware(places, reply);
}

Hardware Aligner::alignment_hardware(std::uint64_t places, Bits reply) const {
  const FramePort& port = frames_.port();
  const std::uint64_t lanes = port.word_pixels();
  const std::uint64_t words = port.pass().count;
  const std::uint64_t pixels_swept = (places_aligned_ + frames_aligned_) * port.pixels();
  const std::uint64_t features = settings_.level + (settings_.slope > 0 ? 1 : 0);
  const Bits key = link_bits(frames_.built());
  const Bits value = places_.bits + Bits{1};
  const Bits difference = value + Bits{settings_.centre + (settings_.slope > 0 ? 1 : 0)};
  const Bits term = settings_.power == 2 ? 2 * difference : difference;
  const Bits sum = term + address_bits(port.pixels());
  const Bits votes = link_bits(places);
  const Bits history = (settings_.slope > 0 ? 3 : 2) * lanes * value;
  const std::uint64_t replies = frame_replies() + labels_.built() + 2;

  // Each of these adds registers, adders and comparisons of a cost's width.
  const std::uint64_t edges = settings_.edge > 0 ? 1 : 0;
  const std::uint64_t slack = settings_.slack > 0 ? 1 : 0;
  const std::uint64_t judges = declines_labels() || !labelled_ ? 1 : 0;
  const std::uint64_t rivals = declines_labels() && settings_.share > 0 ? 1 : 0;
  const std::uint64_t forgets = settings_.forget > 0 ? 1 + judges : 0;

  Hardware parts{
      .rams = {{"keys", places, key, places_aligned_ * key, places_.size() * key},
               {"costs", places, cost_bits_, 3 * places_aligned_ * cost_bits_, places_aligned_ * cost_bits_},
               {"votes", replies, votes, places_aligned_ * votes, places_aligned_ * votes},
               {"cue", words, history, (places_aligned_ + 2 * frames_aligned_) * words * history,
                frames_aligned_ * words * history}},
      .registers = {{"differences", 2 * features * lanes * difference + 2 * sum},
                    {"costs", (8 + 2 * edges + slack + 3 * judges + rivals) * cost_bits_},
                    {"places", 3 * address_bits(places) + 2 * key + 5 * reply + 2 * votes}},
      .lanes = {
          {"differences", Operation::add, 2 * features * lanes, difference, 2 * features * pixels_swept},
          {"terms", Operation::add, features * lanes + 1, term, features * pixels_swept},
          {"costs", Operation::add, 2 + 3 * edges + slack + 2 * judges + rivals + forgets, cost_bits_,
           (2 + 4 * edges + (settings_.forget > 0 ? 1 : 0)) * places_aligned_},
          {"cheapest", Operation::compare, 6 + judges + rivals, cost_bits_, 5 * places_aligned_},
          {"paths", Operation::select, 4 + rivals, cost_bits_},
          {"tallies", Operation::add, 2, votes}}};
  const auto carries = static_cast<double>(cost_bits_.count);
  const auto lane_levels = static_cast<double>(address_bits(features * lanes).count);
  parts.paths = {{"way in", 5, 3 * carries},
                 {"distance", lane_levels + (settings_.power == 2 ? 5 : 1), static_cast<double>(sum.count)}};
  if (settings_.power == 2)
    parts.lanes.push_back(
        {"squared differences", Operation::multiply, features * lanes, difference, features * pixels_swept});
  if (settings_.slope > 0) {
    const Bits moved = places_aligned_ * words * lanes * value;
    parts.rams.push_back({"earlier", slope_steps * words, lanes * value, moved, moved});
    parts.lanes.push_back({"slopes", Operation::add, 2 * lanes, value, 2 * pixels_swept});
  }
  if (settings_.centre > 0) {
    parts += {.rams = {{"means", frames_.built(), places_.bits, places_aligned_ * places_.bits,
                        places_.frames.size() * places_.bits}},
              .registers = {{"mean", 2 * places_.bits + address_bits(port.pixels())}},
              .lanes = {{"centring", Operation::add, 3 * lanes, value, pixels_swept}}};
  }
  if (settings_.neighbours > 1) {
    const Bits word = lanes * (places_.bits + address_bits(settings_.neighbours));
    parts +=
        {.rams = {{"sums", words, word, frames_averaged_ * words * word, frames_averaged_ * words * word}},
         .registers = {{"nearest", settings_.neighbours * (cost_bits_ + reply)}},
         .lanes = {{"nearest", Operation::compare, settings_.neighbours, cost_bits_,
                    settings_.neighbours * places_aligned_},
                   {"insertion", Operation::select, settings_.neighbours, cost_bits_ + reply},
                   {"means", Operation::add, lanes, places_.bits, frames_averaged_ * port.pixels()}}};
  }
  return parts;
}

Preload Aligner::preload(const State& state, const Capacity& /*upstream*/) const {
  // Learning only appends, so the saved frames and places are the first ones.
  const Sequence& frames = state.get<FrameList>("frames").frames;
  const Sequence& labels = state.get<FrameList>("labels").frames;
  const std::uint64_t first_label = frame_replies();
  const std::uint64_t replies = first_label + labels_.built();
  const std::array<std::uint64_t, 4> first_of{replies, replies + 1, 0, first_label};
  Wholes numbers(state.get<Wholes>("keys").size());
  for (Place place = 0; place < numbers.size(); ++place)
    numbers[place] =
        first_of[static_cast<std::size_t>(places_.replies[place].source)] + places_.replies[place].slot;

  Preload preload = track_.preload(state, numbers, replies);
  preload.parameters.insert(preload.parameters.end(),
                            {{"LOADED_FRAMES", frames.size()}, {"LOADED_LABELS", labels.size()}});
  for (Place place = 0; place < numbers.size(); ++place) {
    const std::uint64_t key = std::min<std::uint64_t>(places_.keys[place], frames_.built());
    preload.image("keys").append(key, link_bits(frames_.built())).end_word();
  }
  for (const FrameId label : labels) labels_.port().write_frame(preload.image("label_frames"), label);
  for (const FrameId frame : frames) {
    frames_.port().write_frame(preload.image("frames"), frame);
    if (settings_.centre == 0) continue;
    std::uint64_t sum = 0;
    for (const std::uint8_t shade : places_.store[frame]) sum += shade >> (8 - places_.bits.count);
    preload.image("means").append(MeanRule{places_.store.pixels()}.of(sum), places_.bits).end_word();
  }
  return preload;
}

}  // namespace tapline
