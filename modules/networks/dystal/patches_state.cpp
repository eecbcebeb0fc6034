#include <algorithm>
#include <array>
#include <cmath>

#include "modules/core/limits.hpp"
#include "modules/networks/dystal/patches.hpp"

namespace tapline {
namespace {

/// Removes the first `count` items from `items`, and returns them.
template <typename Item>
std::span<Item> take_front(std::span<Item>& items, std::uint64_t count) {
  State::require(count <= items.size());
  const std::span<Item> front = items.first(count);
  items = items.subspan(count);
  return front;
}

/// The numbers that are saved for each patch.
enum Column : std::uint8_t { field_column, lesson_column, owners_column, drift_column, patch_columns };

}  // namespace

void Patches::list_windows(HeldFrames& held) const {
  for (const Field& field : by_field_) {
    for (const Patch& patch : field.patches) held.add(patch.cs.frame());
  }
}

void Patches::list_frames(HeldFrames& held) const {
  if (fields_.own_stores() == nullptr) list_windows(held);
  for (const Field& field : by_field_) {
    for (const Patch& patch : field.patches) held.add(patch.first_us);
  }
}

void Patches::free_unheld_windows() {
  FrameStores* stores = fields_.own_stores();
  if (stores == nullptr || !stores->worth_freeing()) return;
  const FrameLister windows([this](HeldFrames& held) { list_windows(held); });
  stores->free_unheld(std::array<const FrameHolder*, 1>{&windows});
}

void Patches::save(State& state) const {
  std::vector<const RunningMean*> means;
  FrameList first_us{us_frames_->pixels(), {}};
  Wholes rows;
  Wholes owners;
  Reals drift;
  for (std::size_t field = 0; field < by_field_.size(); ++field) {
    for (const Patch& patch : by_field_[field].patches) {
      means.push_back(&patch.cs);
      first_us.frames.push_back(patch.first_us);
      rows.insert(rows.end(), {field, patch.lesson, patch.owners.size(), patch.drift.size()});
      owners.insert(owners.end(), patch.owners.begin(), patch.owners.end());
      drift.insert(drift.end(), patch.drift.begin(), patch.drift.end());
    }
  }
  RunningMean::save(state, "cs", window_pixels(), means);
  fields_.pack(state, "cs_frames");
  state.arrays["first_us"] = std::move(first_us);
  state.arrays["patches"] = std::move(rows);
  state.arrays["owners"] = std::move(owners);
  state.arrays["drift"] = std::move(drift);
  state.arrays["lessons"] = Wholes{lessons_};
}

void Patches::load(State state) {
  fields_.unpack(state, "cs_frames");
  std::vector<RunningMean> means = RunningMean::load(state, "cs", window_pixels());
  const auto& first_us = state.get<FrameList>("first_us");
  std::span<const std::uint64_t> rows = state.get<Wholes>("patches");
  std::span<const std::uint64_t> all_owners = state.get<Wholes>("owners");
  std::span<const double> all_drift = state.get<Reals>("drift");
  State::require(first_us.pixels == us_frames_->pixels() && first_us.frames.size() == means.size() &&
                 std::ranges::all_of(all_drift, [](double sum) { return std::abs(sum) < 0x1p53; }));
  lessons_ = state.whole("lessons", limits::script_steps);

  for (std::size_t at = 0; at < means.size(); ++at) {
    const auto row = take_front(rows, patch_columns);
    const auto owners = take_front(all_owners, row[owners_column]);
    const auto drift = take_front(all_drift, row[drift_column]);
    const std::uint64_t field = row[field_column];
    State::require(field < fields_.size() && row[lesson_column] < lessons_ && means[at].frame() != no_frame &&
                   std::ranges::is_sorted(owners) && std::ranges::includes(fields_.neurons(field), owners));
    Patch patch{std::move(means[at]),
                first_us.frames[at],
                row[lesson_column],
                {owners.begin(), owners.end()},
                {drift.begin(), drift.end()}};
    const std::size_t owner_count = owners_of(field, patch).size();
    State::require(drift.empty() || drift.size() == owner_count);
    count_ += owner_count;
    add(field, std::move(patch));
  }
  State::require(rows.empty() && all_owners.empty() && all_drift.empty());
}

}  // namespace tapline
