#include "sim/report/timeline.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace tapline {
namespace {

constexpr std::size_t most_bins = 1024;
constexpr std::size_t fewest_bins = 16;
constexpr std::size_t bins_in_all = 1 << 20;
constexpr std::size_t changes_per_module = 16;
constexpr std::size_t spare_changes = 2000;

}  // namespace

Timeline::Timeline(std::size_t modules)
    : bins_(std::clamp(std::bit_floor(bins_in_all / (modules + 1)), fewest_bins, most_bins)),
      lanes_(modules + 1, Lane(bins_)),
      stretches_(modules + 1),
      phases_(modules, Phase::idle) {}

void Timeline::module_state(Cycles edge, std::size_t module, Phase phase,
                            std::optional<std::uint32_t> /*winner*/) {
  if (std::exchange(phases_[module], phase) == phase) return;
  const Share if_not_idle = phase == Phase::stalled ? &Bin::upper : &Bin::lower;
  switch_to(module, edge, phase == Phase::idle ? nullptr : if_not_idle);
  current_.whole = current_.changes.size() < changes_per_module * phases_.size() + spare_changes;
  if (current_.whole) current_.changes.push_back({module, edge, phase});
}

void Timeline::step(Cycles edge, std::size_t script_entry, const Token& /*cs*/, const Token& us) {
  end_step(edge);
  const Share if_not_recalling = us.mode == Mode::clear ? nullptr : &Bin::upper;
  switch_to(phases_.size(), edge, us.mode == Mode::recall ? &Bin::lower : if_not_recalling);
  current_.entry = script_entry;
  current_.mode = us.mode;
  current_.start = edge;
  current_.whole = true;
  current_.changes.clear();
  for (std::size_t module = 0; module < phases_.size(); ++module)
    current_.changes.push_back({module, edge, phases_[module]});
}

void Timeline::finish(Cycles edge) {
  end_step(edge);
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane) switch_to(lane, edge, nullptr);
  for (Lane& lane : lanes_) lane.resize(ceil_div(edge.count, bin_cycles_.count));
}

void Timeline::switch_to(std::size_t lane, Cycles edge, Share share) {
  while (edge > bins_ * bin_cycles_) widen_bins();
  const auto [start, ended] = std::exchange(stretches_[lane], {edge, share});
  if (ended == nullptr) return;
  for (std::uint64_t from = start.count; from < edge.count;) {
    const std::uint64_t bin = from / bin_cycles_.count;
    const std::uint64_t to = std::min(edge.count, (bin + 1) * bin_cycles_.count);
    lanes_[lane][bin].*ended += to - std::exchange(from, to);
  }
}

void Timeline::widen_bins() {
  for (Lane& lane : lanes_) {
    Lane wider(bins_);
    for (std::size_t bin = 0; bin < bins_; ++bin) {
      wider[bin / 2].lower += lane[bin].lower;
      wider[bin / 2].upper += lane[bin].upper;
    }
    lane = std::move(wider);
  }
  bin_cycles_ = 2 * bin_cycles_;
}

void Timeline::end_step(Cycles edge) {
  current_.cycles = edge - current_.start;
  const auto rank = [](const CloseUp& step) { return std::pair{step.mode == Mode::recall, step.cycles}; };
  if (rank(current_) > rank(slowest_)) std::swap(current_, slowest_);
}

}  // namespace tapline
