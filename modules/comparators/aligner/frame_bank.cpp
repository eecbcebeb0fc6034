#include "modules/comparators/aligner/frame_bank.hpp"

namespace tapline {

FrameBank::FrameBank(const Setup& setup, const std::string& port, Bits bits, double vigilance,
                     std::string capacity)
    : precision_(*setup.ports.at(port).frames, setup.pixel_bits == Bits{1} ? Bits{8} : bits),
      vigilance_(threshold_for(Metric::manhattan, vigilance)),
      capacity_name_(std::move(capacity)),
      capacity_(setup.parameters.whole(capacity_name_)),
      port_(FramePort{setup.ports.at(port), setup.parameters.whole("lanes"), bits}.rounded_from(
          setup.pixel_bits)),
      engine_(Parameters{{{"engines", std::uint64_t{1}}, {"pipeline", std::uint64_t{4}}}}),
      frames_(precision_.frames(), Metric::manhattan) {}

Slot FrameBank::learn(FrameId frame, Cycles& cycles) {
  frame = precision_.round(frame);
  cycles += engine_.search(frames_.size(), port_.pass()) + Cycles{2};
  if (const auto slot = frames_.best(frame, vigilance_).first()) return *slot;
  if (capacity_ > 0 && frames_.size() == capacity_) {
    ++refused_;
    return no_slot;
  }
  ++written_;
  cycles += port_.pass() + Cycles{1};
  return frames_.add(frame);
}

Hardware FrameBank::hardware(const std::string& prefix) const {
  if (built() == 0) return {};
  const auto metric = vigilance_ == Score::identical ? std::nullopt : std::optional{Metric::manhattan};
  Hardware parts = engine_.hardware(port_, metric, built(), fetched_, written_);
  parts.parameters.clear();
  parts += engine_.threshold(port_, Metric::manhattan, vigilance_);
  parts.registers.push_back({"slots", 2 * link_bits(built())});
  for (Ram& ram : parts.rams) ram.name.insert(0, prefix);
  return parts;
}

FrameList FrameBank::save() const {
  FrameList list{port_.pixels(), {}};
  for (Slot slot = 0; slot < frames_.size(); ++slot) list.frames.push_back(frames_[slot]);
  return list;
}

void FrameBank::load(const FrameList& list) {
  State::require(list.pixels == port_.pixels());
  require_room(list.frames.size(), capacity_, capacity_name_);
  for (const FrameId frame : list.frames) {
    State::require(frame != no_frame && precision_.round(frame) == frame);
    frames_.add(frame);
  }
}

}  // namespace tapline
