#include "sim/run/judging.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "sim/experiment/data.hpp"
#include "sim/run/noise.hpp"

namespace tapline {
namespace {

bool holds_run(const Sequence& whole, const Sequence& run) {
  return run.size() <= whole.size() &&
         std::search(whole.begin(), whole.end(), std::boyer_moore_searcher(run.begin(), run.end())) !=
             whole.end();
}

}  // namespace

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

void Lessons::add(const StoredSequence& sequence, const Excerpt& source) {
  sequences_.push_back(&sequence);
  if (source.set) sources_[&recording_of(source)].push_back(frames_in(source));
}

std::optional<Seen> Lessons::seen_in_data(const Excerpt& test) const {
  const auto learned = test.set ? sources_.find(&recording_of(test)) : sources_.end();
  if (learned == sources_.end()) return std::nullopt;
  std::vector<Range> ranges = learned->second;
  std::ranges::sort(ranges, {}, &Range::first);
  const Range wanted = frames_in(test);
  std::uint64_t first_unlearned = wanted.first;
  bool overlaps = false;
  for (const Range range : ranges) {
    overlaps = overlaps || (range.first <= wanted.last && range.last >= wanted.first);
    if (range.first <= first_unlearned) first_unlearned = std::max(first_unlearned, range.last + 1);
  }
  if (!overlaps) return Seen::unseen;
  return first_unlearned > wanted.last ? Seen::stored : Seen::mixed;
}

Seen Lessons::seen_within(const Sequence& test) const {
  constexpr std::size_t least_telling_frames = 32;  // A word that was learned may well occur in a new text.
  Seen seen = Seen::unseen;
  for (const StoredSequence* learned : sequences_) {
    if (holds_run(learned->cs, test)) return Seen::stored;
    if (seen == Seen::unseen && learned->cs.size() >= least_telling_frames && holds_run(test, learned->cs))
      seen = Seen::mixed;
  }
  return seen;
}

Seen Lessons::seen(const std::vector<TestSequence>& tests) const {
  std::vector<const Sequence*> learned;
  learned.reserve(sequences_.size());
  for (const StoredSequence* sequence : sequences_) learned.push_back(&sequence->cs);
  const auto before = [](const Sequence* a, const Sequence* b) { return *a < *b; };
  std::ranges::sort(learned, before);
  std::set<Seen> found;
  for (const auto& [sequence, source] : tests) {
    if (const std::optional<Seen> known = seen_in_data(source)) {
      found.insert(*known);
    } else if (tests.size() == 1) {
      found.insert(seen_within(sequence.cs));
    } else {
      found.insert(std::ranges::binary_search(learned, &sequence.cs, before) ? Seen::stored : Seen::unseen);
    }
  }
  return found.size() == 1 ? *found.begin() : Seen::mixed;
}

bool Lessons::has_taught(FrameId frame) {
  fill_index();
  return index_of(frame) < indexed_.size() && indexed_[index_of(frame)];
}

bool Lessons::is_right(FrameId output, FrameId wanted) {
  if (output == wanted || wanted == no_frame) return output == wanted;
  if (!has_taught(wanted)) return false;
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
  NoiseMaker maker(frames_, width_);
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
