#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "modules/frames/frame_index.hpp"

namespace tapline {

/// When two frames count as the same pattern.
struct Likeness {
  FrameStore* frames = nullptr;
  Metric metric = Metric::pearson;
  Score threshold = Score::identical;

  /// From the parameter `similarity`, and a threshold parameter of this name.
  static Likeness of(FrameStore& frames, const Parameters& parameters, std::string_view threshold) {
    return {&frames, metric_of(parameters), threshold_of(parameters, threshold)};
  }

  bool exact() const { return threshold == Score::identical; }
};

/// A list of items that each have a `frame()`, usually short: a neuron's associations, or a vote's
/// candidates. `no_frame`, the end marker, matches only itself.
template <typename Item>
class MatchList {
 public:
  /// The position of the best match; the first, if several tie.
  std::optional<std::size_t> find(FrameId frame, const Likeness& likeness) {
    if (items_.size() > longest_scan && frame != no_frame) return look_up(frame, likeness);
    for (std::size_t position = 0; position < items_.size(); ++position) {
      if (items_[position].frame() == frame) return position;
    }
    return likeness.exact() || frame == no_frame ? std::nullopt : nearest(frame, likeness);
  }

  Item& add(Item item) { return items_.emplace_back(std::move(item)); }
  /// Must follow any change to an item's frame.
  void changed(std::size_t position) {
    if (index_ && position < index_->size())
      index_->replace(static_cast<Slot>(position), items_[position].frame());
  }
  void clear() {
    items_.clear();
    index_.reset();
  }

  Item& operator[](std::size_t position) { return items_[position]; }
  std::size_t size() const { return items_.size(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  static constexpr std::size_t longest_scan = 32;

  std::optional<std::size_t> look_up(FrameId frame, const Likeness& likeness) {
    if (!index_) index_ = std::make_unique<FrameIndex>(*likeness.frames, likeness.metric);
    while (index_->size() < items_.size()) index_->add(items_[index_->size()].frame());
    return index_->best(frame, likeness.threshold).first();
  }

  std::optional<std::size_t> nearest(FrameId frame, const Likeness& likeness) const {
    std::optional<std::size_t> winner;
    Bar bar{likeness.metric, likeness.threshold};
    for (std::size_t position = 0; position < items_.size(); ++position) {
      if (items_[position].frame() == no_frame) continue;
      const Fit fit = likeness.frames->fit(likeness.metric, frame, items_[position].frame());
      if (fit.score != Score::none && bar.admits(fit) && (bar.raise_to(fit) || !winner)) winner = position;
    }
    return winner;
  }

  std::vector<Item> items_;
  std::unique_ptr<FrameIndex> index_;  ///< Only once the list is long.
};

}  // namespace tapline
