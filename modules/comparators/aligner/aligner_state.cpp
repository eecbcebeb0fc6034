#include <algorithm>
#include <bit>

#include "modules/comparators/aligner/aligner.hpp"

namespace tapline {

Reals Aligner::conditions() const {
  return {request_.false_accepts, request_.false_recalls, static_cast<double>(places_.bits.count),
          static_cast<double>(cost_bits_.count)};
}

State Aligner::save() const {
  Wholes replies(places_.size());
  std::ranges::transform(places_.replies, replies.begin(), &AlignerAnswer::number);
  State state{{{"frames", frames_.save()},
               {"labels", labels_.save()},
               {"keys", Wholes(places_.keys.begin(), places_.keys.end())},
               {"replies", std::move(replies)},
               {"fitted_places", Wholes{fitted_places_}},
               {"fitted_for", conditions()}}};
  for (const SettingSpec& setting : aligner_settings)
    state.arrays.emplace(setting.name, Wholes{settings_.*setting.member});
  track_.save(state);
  return state;
}

void Aligner::load(const State& state) {
  frames_.load(state.get<FrameList>("frames"));
  labels_.load(state.get<FrameList>("labels"));
  const auto& keys = state.get<Wholes>("keys");
  const auto& replies = state.get<Wholes>("replies");
  State::require(keys.size() == replies.size());
  track_.load(state, keys.size());
  const std::array<std::size_t, 4> slots{1, 1, &answers_ == &places_.store ? places_.frames.size() : 0,
                                         places_.labels.size()};
  for (std::size_t place = 0; place < keys.size(); ++place) {
    const AlignerAnswer reply = AlignerAnswer::of(replies[place]);
    State::require((keys[place] == no_slot || keys[place] < places_.frames.size()) &&
                   reply.number() == replies[place] &&
                   reply.slot < slots[static_cast<std::size_t>(reply.source)]);
    add_place(static_cast<Slot>(keys[place]), reply);
  }
  label_bank_.load_all();
  if (std::ranges::count(places_.replies, AlignerAnswer::Source::frames, &AlignerAnswer::source) > 0)
    reply_bank_.load_all();
  bank_missed_frames_ = reply_bank_.size() < places_.frames.size();
  for (DistanceNetwork* network : networks_) network->load_share();
  for (const SettingSpec& setting : aligner_settings) {
    const std::string name{setting.name};
    // Memories of version 2 have no `forecast`.
    const bool is_missing = setting.member == &AlignerSettings::forecast && !state.arrays.contains(name);
    settings_.*setting.member = is_missing ? 0 : state.whole(name, setting.maximum);
  }
  State::require(std::has_single_bit(settings_.neighbours) && settings_.level + settings_.slope > 0);
  fitted_places_ = state.whole("fitted_places", keys.size());
  labelled_ = places_.are_labelled();
  if (request_.given.over(settings_) == settings_ && state.get<Reals>("fitted_for") == conditions()) return;
  settings_ = request_.given.over(settings_);
  if (!keys.empty()) refit();
}

}  // namespace tapline
