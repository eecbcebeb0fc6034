#include "sim/run/judging.hpp"

#include <algorithm>
#include <cstdlib>

#include "sim/run/noise.hpp"

namespace tapline {

bool meets(const Patterns& patterns, FrameId output, FrameId expected) {
  return output == expected || (expected != no_frame && patterns.identify(output) == expected);
}

void add_error(PixelError& error, const FrameStore& frames, FrameId output, FrameId wanted) {
  if (output == no_frame || wanted == no_frame) return;
  ++error.frames;
  error.pixels += frames.pixels();
  if (output == wanted) return;
  const Pixels given = frames[output];
  const Pixels right = frames[wanted];
  // Narrow sums, which hold the largest frame's, let the compiler use vectors.
  std::uint32_t changed = 0;
  std::uint32_t total = 0;
  std::uint32_t worst = 0;
  for (std::size_t pixel = 0; pixel < given.size(); ++pixel) {
    const auto difference = static_cast<std::uint32_t>(std::abs(given[pixel] - right[pixel]));
    changed += difference == 0 ? 0 : 1;
    total += difference;
    worst = std::max(worst, difference);
  }
  error.changed += changed;
  error.total += total;
  error.worst = std::max<std::uint64_t>(error.worst, worst);
}

bool Lessons::is_right(FrameId output, FrameId wanted) {
  if (output == wanted || wanted == no_frame) return output == wanted;
  fill_index();
  // An average of noisy copies is like none of them at 0.98, but it is no worse than they were.
  Score least = threshold_for(Metric::pearson, 0.98);
  if (const auto copy = worst_copy_.find(wanted); copy != worst_copy_.end())
    least = std::clamp(copy->second, threshold_for(Metric::pearson, 0.5), least);
  const Match match = index_.best(output, least);
  if (match.winners.empty()) return false;
  // Frames that differ only in brightness or contrast tie under Pearson.
  const FrameId best = index_[*std::ranges::max_element(
      match.winners, {}, [&](Slot slot) { return frames_.score(Metric::euclidean, output, index_[slot]); })];
  return best == wanted || copies_.contains({best, wanted});
}

void Lessons::fill_index() {
  for (; sequences_indexed_ < sequences_.size(); ++sequences_indexed_) {
    const StoredSequence& sequence = *sequences_[sequences_indexed_];
    for (std::size_t position = 0; position < sequence.cs.size(); ++position)
      add_frame(sequence.us_at(position));
  }
  for (const NoisyLesson& lesson : std::exchange(noisy_, {})) add_copies(lesson);
}

void Lessons::add_copies(const NoisyLesson& lesson) {
  const StoredSequence& sequence = *sequences_[lesson.sequence];
  if (sequence.has_label()) return;
  NoiseMaker maker(frames_);
  const Draw draw = sequence.us.empty() ? Draw::cs_noise : Draw::us_noise;
  for (std::uint64_t presentation = 0; presentation < lesson.presentations; ++presentation) {
    for (std::size_t position = 0; position < sequence.cs.size(); ++position) {
      const FrameId clean = sequence.us_at(position);
      const FrameId copy =
          maker.spoil(clean, lesson.noise, random_for(lesson.key, draw, presentation, position));
      add_frame(copy);
      copies_.emplace(copy, clean);
      Score& worst = worst_copy_.try_emplace(clean, Score::identical).first->second;
      worst = std::min(worst, frames_.score(Metric::pearson, copy, clean));
    }
  }
}

void Lessons::add_frame(FrameId frame) {
  indexed_.resize(frames_.size());
  if (!indexed_[index_of(frame)]) index_.add(frame);
  indexed_[index_of(frame)] = true;
}

}  // namespace tapline
