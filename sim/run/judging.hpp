#pragma once

#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "modules/frames/frame_index.hpp"
#include "sim/patterns/patterns.hpp"
#include "sim/run/result.hpp"

namespace tapline {

/// Whether an output meets one item of `expect`: it has that name, or both are `no_frame`.
bool meets(const Patterns& patterns, FrameId output, FrameId expected);

/// Adds the differences between two frames, unless either is `no_frame`.
void add_error(PixelError& error, const FrameStore& frames, FrameId output, FrameId wanted);

/// All that a system has been taught. `evaluate` judges by this alone, whatever the config's patterns are.
class Lessons {
 public:
  explicit Lessons(FrameStore& us_frames) : frames_(us_frames), index_(us_frames, Metric::pearson) {}

  /// The sequence must outlive this.
  void add(const StoredSequence& sequence) { sequences_.push_back(&sequence); }
  void add(const NoisyLesson& lesson) { noisy_.push_back(lesson); }

  const std::vector<const StoredSequence*>& sequences() const { return sequences_; }
  const FrameStore& us_frames() const { return frames_; }

  /// Whether, of all the frames taught, the output is most like `wanted` or a noisy copy of it, and like
  /// enough.
  bool is_right(FrameId output, FrameId wanted);

 private:
  /// Exact recall never needs the index, so it is filled late.
  void fill_index();
  void add_copies(const NoisyLesson& lesson);
  void add_frame(FrameId frame);

  FrameStore& frames_;
  std::vector<const StoredSequence*> sequences_;
  std::size_t sequences_indexed_ = 0;
  std::vector<NoisyLesson> noisy_;  ///< Not yet in the index.
  FrameIndex index_;
  std::vector<bool> indexed_;                     ///< By frame.
  std::set<std::pair<FrameId, FrameId>> copies_;  ///< A noisy frame, and the clean one that it stood for.
  std::unordered_map<FrameId, Score> worst_copy_;
};

}  // namespace tapline
