#include "modules/comparators/aligner/frame_bank.hpp"

namespace tapline {

FrameSlots::FrameSlots(const Setup& setup, const std::string& port, Bits bits, double vigilance,
                       std::string capacity)
    : precision_(*setup.ports.at(port).frames, setup.pixel_bits == Bits{1} ? Bits{8} : bits),
      vigilance_(threshold_for(Metric::manhattan, vigilance)),
      capacity_name_(std::move(capacity)),
      capacity_(setup.parameters.whole(capacity_name_)),
      frames_(precision_.frames(), Metric::manhattan) {}

Slot FrameSlots::learn(FrameId frame) {
  frame = precision_.round(frame);
  if (const auto slot = frames_.best(frame, vigilance_).first()) return *slot;
  if (capacity_ == 0 || frames_.size() < capacity_) return frames_.add(frame);
  ++refused_;
  return no_slot;
}

FrameList FrameSlots::save() const {
  FrameList list{precision_.frames().pixels(), {}};
  for (Slot slot = 0; slot < frames_.size(); ++slot) list.frames.push_back(frames_[slot]);
  return list;
}

void FrameSlots::load(const FrameList& list) {
  State::require(list.pixels == precision_.frames().pixels());
  require_room(list.frames.size(), capacity_, capacity_name_);
  for (const FrameId frame : list.frames) {
    State::require(frame != no_frame && precision_.round(frame) == frame);
    frames_.add(frame);
  }
}

FrameBank::FrameBank(const FrameSlots& all, const FramePort& port)
    : all_(all),
      port_(port),
      engine_(Parameters{{{"engines", std::uint64_t{1}}, {"pipeline", std::uint64_t{4}}}}) {}

Cycles FrameBank::learn(Slot slot) {
  const Cycles search = engine_.search(size(), port_.pass()) + Cycles{2};
  if (slot == no_slot) ++refused_;
  return slot != no_slot && hold(slot) ? search + port_.pass() + Cycles{1} : search;
}

void FrameBank::load(Slot slot) {
  hold(slot);
  loaded_ = size();
}

void FrameBank::load_all() {
  for (Slot slot = 0; slot < all_.frames().size(); ++slot) load(slot);
}

std::optional<Slot> FrameBank::find(Slot slot) const {
  if (slot < size() && held_[slot] == slot) return slot;
  const auto found = renumbered_.find(slot);
  return found == renumbered_.end() ? std::nullopt : std::optional{found->second};
}

bool FrameBank::hold(Slot slot) {
  if (find(slot)) return false;
  if (slot != size()) renumbered_.emplace(slot, static_cast<Slot>(size()));
  held_.push_back(slot);
  return true;
}

Sequence FrameBank::loaded() const {
  Sequence frames;
  for (const Slot slot : std::span{held_}.first(loaded_)) frames.push_back(all_.frames()[slot]);
  return frames;
}

Hardware FrameBank::hardware(const std::string& prefix) const {
  if (built() == 0) return {};
  const auto metric = all_.vigilance() == Score::identical ? std::nullopt : std::optional{Metric::manhattan};
  Hardware parts = engine_.hardware(port_, metric, built(), fetched_, size() - loaded_);
  parts.parameters.clear();
  parts += engine_.threshold(port_, Metric::manhattan, all_.vigilance());
  for (Ram& ram : parts.rams) ram.name.insert(0, prefix);
  return parts;
}

}  // namespace tapline
