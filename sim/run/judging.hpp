#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "modules/frames/frame_index.hpp"
#include "sim/patterns/patterns.hpp"
#include "sim/patterns/recordings.hpp"
#include "sim/run/result.hpp"

namespace tapline {

/// Whether an output meets one item of `expect`: it has that name, or both are `no_frame`.
bool meets(const Patterns& patterns, FrameId output, FrameId expected);

/// Adds the differences between two frames, unless either is `no_frame`.
void add_error(PixelError& error, const FrameStore& frames, FrameId output, FrameId wanted);

/// All that a system has been taught. `evaluate` judges by this alone, whatever the config's patterns are.
class Lessons {
 public:
  explicit Lessons(const Patterns& us)
      : frames_(us.frames()), width_(us.shape().width), index_(frames_, Metric::pearson) {}

  /// The sequence must outlive this.
  void add(const StoredSequence& sequence, const Excerpt& source = {});
  void add(const NoisyLesson& lesson) { noisy_.push_back(lesson); }

  const std::vector<const StoredSequence*>& sequences() const { return sequences_; }
  const FrameStore& us_frames() const { return frames_; }

  /// Whether, of all the frames taught, the output is most like `wanted` or a noisy copy of it, and like
  /// enough.
  bool is_right(FrameId output, FrameId wanted);
  /// Whether this frame or label was ever the US.
  bool has_taught(FrameId frame);
  /// Whether these sequences were learned. Parts of `data` are told by where they lie, others by their
  /// frames.
  Seen seen(const std::vector<TestSequence>& tests) const;

 private:
  /// Exact recall never needs the index, so it is filled late.
  void fill_index();
  void add_copies(const NoisyLesson& lesson);
  void add_frame(FrameId frame);

  /// None if nothing was learned from the same recording.
  std::optional<Seen> seen_in_data(const Excerpt& test) const;
  Seen seen_within(const Sequence& test) const;

  FrameStore& frames_;
  std::size_t width_;
  std::map<const Recording*, std::vector<Range>> sources_;  ///< The frames that were learned of each.
  std::vector<const StoredSequence*> sequences_;
  std::size_t sequences_indexed_ = 0;
  std::vector<NoisyLesson> noisy_;  ///< Not yet in the index.
  FrameIndex index_;
  std::vector<bool> indexed_;                     ///< By frame.
  std::set<std::pair<FrameId, FrameId>> copies_;  ///< A noisy frame, and the clean one that it stood for.
  std::unordered_map<FrameId, Score> worst_copy_;
};

}  // namespace tapline
