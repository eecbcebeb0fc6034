#include <algorithm>

#include "modules/comparators/aligner/aligner.hpp"

namespace tapline {

std::uint64_t Aligner::frame_replies() const {
  const bool may = &answers_ == &places_.store && label_bank_.built() == 0;
  return reply_bank_.size() + reply_bank_.refused() > 0 || may ? reply_bank_.built() : 0;
}

Hardware Aligner::hardware(const Capacity& /*upstream*/) const {
  const std::uint64_t replies = frame_replies() + label_bank_.built();
  Hardware parts = shared_hardware();
  parts.rams.front().read += 2 * places_ranked_ * cost_bits_;
  Hardware track = track_.hardware(replies);
  track.rams.front().read +=
      (places_renewed_ + 2 * places_ranked_) * (Track::pattern_bits(replies) + Bits{2});
  track.parameters = {{"WEIGHT_BITS", places_.bits.count},
                      {"FRAME_REPLIES", frame_replies()},
                      {"VIGILANCE", static_cast<std::uint64_t>(frames_.vigilance())},
                      {"LABELLED", labelled_ ? 1 : 0},
                      {"FORGET", settings_.forget},
                      {"SLACK", settings_.slack},
                      {"NEIGHBOURS", settings_.neighbours},
                      {"FORECAST", settings_.forecast},
                      {"SHARE", settings_.share},
                      {"LIMIT", at_most(settings_.limit, places_.ceiling)}};
  if (track_.lanes() > 1) {
    track.registers.push_back(
        {"track's stages", track_.lanes() * (2 * Track::pattern_bits(replies) + Bits{3})});
    track.paths.front().gates -= 2;
  }
  parts += track;
  // The bank of replies would choose other stand-ins than the networks' banks, or refuse other frames.
  const bool merges_or_refuses = frames_.vigilance() != Score::identical || frames_.refused() > 0;
  if (bank_missed_frames_ && frame_replies() > 0 && merges_or_refuses) {
    parts.lacks =
        "merged or refused frames, where some steps learn their own frame and others a label or another US; "
        "leave `vigilance` and `capacity` unset";
  }
  if (frame_replies() > 0) parts += reply_bank_.hardware("");
  parts += renewal_hardware();
  parts += ranking_hardware(replies);
  parts += vote_hardware(replies);
  return parts += mean_hardware(Track::pattern_bits(replies));
}

Hardware Aligner::renewal_hardware() const {
  const std::uint64_t lanes = track_.lanes();
  const auto bits = static_cast<double>(cost_bits_.count);
  Hardware parts = edge_hardware(places_renewed_);
  parts.lanes.push_back({"wrap", Operation::select, lanes, cost_bits_});
  if (settings_.forget > 0) {
    parts += {.lanes = {{"forgetting", Operation::add, lanes, cost_bits_, places_renewed_}},
              .paths = {{"forgetting", 4, bits + static_cast<double>(settings_.forget)}}};
  }
  if (cost_bits_.count == most_cost_bits)
    parts +=
        {.lanes = {{"halving", Operation::select, lanes + 1, cost_bits_}}, .paths = {{"halving", 7, bits}}};
  if (labelled_ && !declines_labels()) return parts;
  return parts += {.registers = {{"allowance", (labelled_ || settings_.share == 0 ? 1 : 2) * cost_bits_}},
                   .lanes = {{"allowance", Operation::add, settings_.forget > 0 ? 3U : 2U, cost_bits_},
                             {"acceptance", Operation::compare, 1, cost_bits_}}};
}

Hardware Aligner::ranking_hardware(std::uint64_t replies) const {
  const std::uint64_t lanes = track_.lanes();
  const Bits reply = Track::pattern_bits(replies);
  Hardware parts{.rams = {{"leaders", track_.built_rows(), Bits{lanes}, Bits{}, Bits{2 * places_ranked_}}},
                 .registers = {{"totals", lanes * (cost_bits_ + 3 * reply + Bits{6})},
                               {"cheapest", (lanes - 1) * (cost_bits_ + reply)},
                               {"best and wrap", 2 * cost_bits_},
                               {"ranked rows", 3 * address_bits(track_.built_rows())}},
                 .lanes = {{"leaders", Operation::gate, 2 * lanes, cost_bits_},
                           {"cheapest", Operation::compare, lanes + 1, cost_bits_, 3 * places_ranked_},
                           {"cheapest", Operation::select, lanes - 1, cost_bits_ + reply}}};
  if (settings_.edge > 0) {
    parts += edge_hardware(2 * places_ranked_);
    parts += {.registers = {{"tails", lanes * cost_bits_}},
              .lanes = {{"totals", Operation::add, lanes, cost_bits_, 2 * places_ranked_}}};
  }
  if (settings_.slack > 0) {
    parts += {.registers = {{"dearest voter", cost_bits_}},
              .lanes = {{"slack", Operation::add, 1, cost_bits_},
                        {"voters", Operation::compare, lanes, cost_bits_}}};
  }
  if (!declines_labels() || settings_.share == 0) return parts;
  return parts += {.registers = {{"rival", (lanes + 1) * cost_bits_}},
                   .lanes = {{"rival", Operation::compare, lanes, cost_bits_, places_ranked_},
                             {"rival", Operation::select, 2 * lanes - 1, cost_bits_},
                             {"bound", Operation::add, 1, cost_bits_}}};
}

Hardware Aligner::vote_hardware(std::uint64_t replies) const {
  const std::uint64_t lanes = track_.lanes();
  const Bits reply = Track::pattern_bits(replies);
  const Bits votes = link_bits(track_.built_places());
  return {.rams = {{"votes", replies + 2, votes, places_ranked_ * votes, places_ranked_ * votes}},
          .registers = {{"voting rows", lanes * (2 * reply + Bits{6})}, {"tallies", 3 * reply + 2 * votes}},
          .lanes = {{"voting lane", Operation::select, lanes - 1, reply + Bits{8}},
                    {"tallies", Operation::add, 1, votes},
                    {"tallies", Operation::compare, 1, votes}},
          .paths = {{"tally", 7, static_cast<double>(votes.count)}}};
}

Hardware Aligner::mean_hardware(Bits reply) const {
  const std::uint64_t neighbours = settings_.neighbours;
  const FramePort& port = reply_bank_.port();
  if (!settings_.finds_nearest() || port.pixels() != label_bank_.port().pixels()) return {};
  const bool changes = settings_.forecast == by_changes;
  const std::uint64_t lanes = track_.lanes();
  const Bits kept = changes ? 2 * reply : reply;
  const Bits entry = cost_bits_ + kept + (lanes > 1 ? address_bits(track_.built_rows()) : Bits{});
  const std::uint64_t entries = neighbours * lanes + lanes - 1;
  Hardware parts{.registers = {{"nearest", entries * entry + neighbours * kept}},
                 .lanes = {{"nearest", Operation::compare, entries, cost_bits_, neighbours * places_ranked_},
                           {"insertion", Operation::select, entries + neighbours * lanes, entry}}};
  if (neighbours == 1 && !changes) return parts;

  const std::uint64_t words = port.pass().count;
  const Bits value = changes ? pixel_bits_ + Bits{1} : places_.bits;
  const Bits word = port.word_pixels() * (value + counter_bits(neighbours));
  const Bits summed = frames_averaged_ * words * word;
  parts +=
      {.rams = {{"sums", words, word, summed, summed}},
       .lanes = {{"means", Operation::add, port.word_pixels(), value, frames_averaged_ * port.pixels()}}};
  if (!changes) return parts;

  const std::uint64_t pixels_forecast = frames_averaged_ / (2 * neighbours) * port.pixels();
  return parts += {.rams = {{"last_frame", 2 * words, port.word_pixels() * pixel_bits_,
                             pixels_forecast * pixel_bits_, pixels_forecast * pixel_bits_}},
                   .lanes = {{"changes", Operation::add, 2 * port.word_pixels(), value, 2 * pixels_forecast},
                             {"clipping", Operation::select, 3 * port.word_pixels(), pixel_bits_}}};
}

Preload Aligner::preload(const State& state, const Capacity& /*upstream*/) const {
  // Learning only appends, so the saved frames and places are the first ones.
  const Sequence frames = reply_bank_.loaded();
  const std::uint64_t first_label = frame_replies();
  const std::uint64_t replies = first_label + label_bank_.built();
  const std::array<std::uint64_t, 4> first_of{replies, replies + 1, 0, first_label};
  Wholes numbers(state.get<Wholes>("keys").size());
  for (Place place = 0; place < numbers.size(); ++place)
    numbers[place] =
        first_of[static_cast<std::size_t>(places_.replies[place].source)] + places_.replies[place].slot;

  Preload preload = track_.preload(state, numbers, replies);
  preload.parameters.emplace_back("LOADED_FRAMES", frames.size());
  preload_labels(preload);
  for (const FrameId frame : frames) reply_bank_.port().write_frame(preload.image("frames"), frame);
  return preload;
}

}  // namespace tapline
