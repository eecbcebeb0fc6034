#pragma once

#include <functional>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "modules/frames/frame_index.hpp"
#include "sim/experiment/experiment.hpp"
#include "sim/patterns/patterns.hpp"
#include "sim/patterns/recordings.hpp"
#include "sim/run/result.hpp"

namespace tapline {

/// Whether an output meets one item of `expect`: it is named as that pattern, or both are `no_frame`.
bool meets(const Patterns& patterns, FrameId output, FrameId expected);

/// Adds the differences between two frames, unless either is `no_frame`.
void add_error(PixelError& error, const FrameStore& frames, FrameId output, FrameId wanted);

Seen seen_of(const Stream& test, const LearnedStreams& learned, const Inputs& inputs);

/// All that a system has been taught. `evaluate` judges by this alone, whatever the config's patterns are.
///
/// An inexact output is compared with every frame that was taught, including each noisy copy. The copies are
/// drawn again for this. If there are too many to hold at once, they are drawn and searched in chunks.
class Lessons final : public FrameHolder {
 public:
  /// `tidy_frames` is called after each chunk, to free it.
  explicit Lessons(
      const Patterns& us, std::function<void()> tidy_frames = [] {})
      : frames_(us.frames()),
        width_(us.shape().width),
        tidy_frames_(std::move(tidy_frames)),
        index_(frames_, Metric::pearson) {}

  /// The sequence must outlive this, and its frames must be permanent.
  void add(const StoredSequence& sequence, const Excerpt& source = {});
  /// Call it after adding the lesson's sequence.
  void add(const NoisyLesson& lesson);

  const std::vector<const StoredSequence*>& sequences() const { return sequences_; }
  FrameStore& us_frames() const { return frames_; }

  /// Whether the taught frame that is most like the output is `wanted` or a noisy copy of it, and is similar
  /// enough.
  bool is_right(FrameId output, FrameId wanted);
  /// Whether this frame or label was ever the US.
  bool has_taught(FrameId frame);
  /// Whether these sequences were learned. Parts of `data` are recognised by their position in it, and other
  /// sequences by their frames.
  Seen seen(const std::vector<TestSequence>& tests) const;

  /// If this is true, each question may need a pass over all the chunks. One pass serves a whole batch, so
  /// add frames to a batch until it is full, then ask about them, and then end the batch.
  bool needs_batches() const { return copy_count_ > chunk_size(); }
  void add_to_batch(FrameId frame) { batch_.push_back(frame); }
  bool batch_is_full() const { return batch_.size() >= chunk_size(); }
  void end_batch() { batch_.clear(); }

  void list_frames(HeldFrames& held) const override;

 private:
  /// The clean frames of a sequence, or else its noisy copies.
  struct Part {
    std::size_t sequence = 0;
    std::optional<NoisyLesson> noisy{};
  };

  /// The taught frame that is most like an output.
  struct Nearest {
    FrameId frame = no_frame;
    Score pearson = Score::none;
    Score euclidean = Score::none;  ///< Frames that differ only in brightness or contrast tie under Pearson.
    std::set<FrameId> originals{};  ///< The clean frames of which it is a noisy copy.
  };

  std::size_t chunk_size() const;
  bool is_clean_us(FrameId frame) const;
  void order_new_parts();
  /// Makes `nearest_to` ready for this output. Exact recall never needs that, so it is done late.
  void prepare_for(FrameId output);
  /// May find nothing if nothing has a score of `least`.
  Nearest nearest_to(FrameId output, Score least);
  void search_index(FrameId output, Score least, Nearest& nearest);
  void add_copies(const NoisyLesson& lesson);
  void add_frame(FrameId frame);
  void end_chunk();

  /// None if nothing was learned from the same recording.
  std::optional<Seen> seen_in_data(const Excerpt& test) const;
  Seen seen_within(const Sequence& test) const;

  FrameStore& frames_;
  std::size_t width_;
  std::function<void()> tidy_frames_;
  std::map<const Recording*, std::vector<Range>> sources_;  ///< The frames that were learned of each.
  std::vector<const StoredSequence*> sequences_;
  std::vector<bool> is_clean_us_;  ///< By handle.
  std::size_t clean_count_ = 0;    ///< Distinct frames.
  std::uint64_t copy_count_ = 0;

  std::vector<Part> parts_;  ///< In the order of searching: the earlier frame wins a tie.
  std::size_t sequences_in_parts_ = 0;
  std::vector<NoisyLesson> noisy_;  ///< Not yet in `parts_`.
  std::size_t parts_read_ = 0;
  std::unordered_map<FrameId, Score> worst_copy_;  ///< For each clean frame.

  // The current chunk. Unless `chunked_`, it has all the parts that were read.
  FrameIndex index_;
  std::vector<bool> indexed_;                     ///< By handle.
  std::set<std::pair<FrameId, FrameId>> copies_;  ///< A noisy frame, and the clean one that it stood for.

  bool chunked_ = false;
  Sequence batch_;
  std::map<FrameId, Nearest> nearest_;  ///< For the outputs of the latest pass over the chunks.
};

}  // namespace tapline
