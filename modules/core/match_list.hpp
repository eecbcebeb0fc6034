#pragma once

#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "modules/frames/frame_store.hpp"

namespace tapline {

/// When two frames count as the same pattern.
struct Likeness {
  const FrameStore* frames = nullptr;
  Metric metric = Metric::pearson;
  Score threshold = Score::identical;

  /// From the parameter `similarity`, and a threshold parameter of this name.
  static Likeness of(const FrameStore& frames, const Parameters& parameters, std::string_view threshold) {
    const Metric metric = metric_of(parameters);
    return {&frames, metric, threshold_for(metric, parameters.real(threshold))};
  }

  bool exact() const { return threshold == Score::identical; }
};

/// A list of items that each have a `frame()`, usually short: a neuron's associations, or a vote's
/// candidates. `no_frame`, the end marker, matches only itself. Under an exact likeness, no item's frame may
/// change.
template <typename Item>
class MatchList {
 public:
  /// The position of the best match; the first, if several tie.
  std::optional<std::size_t> find(FrameId frame, const Likeness& likeness) {
    if (likeness.exact() && items_.size() > longest_scan) return look_up(frame);
    for (std::size_t position = 0; position < items_.size(); ++position) {
      if (items_[position].frame() == frame) return position;
    }
    return likeness.exact() || frame == no_frame ? std::nullopt : nearest(frame, likeness);
  }

  Item& add(Item item) { return items_.emplace_back(std::move(item)); }
  void clear() {
    items_.clear();
    positions_.reset();
  }

  Item& operator[](std::size_t position) { return items_[position]; }
  std::size_t size() const { return items_.size(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  static constexpr std::size_t longest_scan = 64;

  std::optional<std::size_t> look_up(FrameId frame) {
    if (!positions_) positions_ = std::make_unique<Positions>();
    auto& [by_frame, covered] = *positions_;
    for (; covered < items_.size(); ++covered) by_frame.try_emplace(items_[covered].frame(), covered);
    const auto found = by_frame.find(frame);
    return found == by_frame.end() ? std::nullopt : std::optional{found->second};
  }

  std::optional<std::size_t> nearest(FrameId frame, const Likeness& likeness) const {
    std::optional<std::size_t> winner;
    Score best = Score::none;
    for (std::size_t position = 0; position < items_.size(); ++position) {
      if (items_[position].frame() == no_frame) continue;
      const Score score = likeness.frames->score(likeness.metric, frame, items_[position].frame());
      if (score >= likeness.threshold && score > best) {
        best = score;
        winner = position;
      }
    }
    return winner;
  }

  struct Positions {
    std::unordered_map<FrameId, std::size_t> by_frame;
    std::size_t covered = 0;
  };

  std::vector<Item> items_;
  std::unique_ptr<Positions> positions_;
};

}  // namespace tapline
