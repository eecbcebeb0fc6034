#include "sim/run/judging.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "sim/experiment/data.hpp"
#include "sim/run/noise.hpp"

namespace tapline {
namespace {

// An output is right at the usual similarity to a taught frame. Noisy training can lower that, but only so
// far.
constexpr double usual_similarity = 0.98;
constexpr double lowest_similarity = 0.5;

bool holds_run(const Sequence& whole, const Sequence& run) {
  return run.size() <= whole.size() &&
         std::search(whole.begin(), whole.end(), std::boyer_moore_searcher(run.begin(), run.end())) !=
             whole.end();
}

Seen seen_in(std::vector<Range> learned, Range wanted) {
  std::ranges::sort(learned, {}, &Range::first);
  std::uint64_t first_unlearned = wanted.first;
  bool overlaps = false;
  for (const Range range : learned) {
    overlaps = overlaps || (range.first <= wanted.last && range.last >= wanted.first);
    if (range.first <= first_unlearned) first_unlearned = std::max(first_unlearned, range.last + 1);
  }
  if (!overlaps) return Seen::unseen;
  return first_unlearned > wanted.last ? Seen::stored : Seen::mixed;
}

}  // namespace

Seen seen_of(const Stream& test, const LearnedStreams& learned, const Inputs& inputs) {
  std::map<std::string_view, std::vector<Range>> ranges;
  for (const auto& [source, frames] : learned.parts) ranges[source].push_back(frames);
  LearnedStreams tested;
  tested.add(test, inputs);
  std::set<Seen> found;
  for (const auto& [source, frames] : tested.parts) found.insert(seen_in(ranges[source], frames));
  return found.size() == 1 ? *found.begin() : Seen::mixed;
}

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
  is_clean_us_.resize(frames_.size());
  for (std::size_t position = 0; position < sequence.cs.size(); ++position) {
    const FrameId frame = sequence.us_at(position);
    if (frame == no_frame || is_clean_us(frame)) continue;
    is_clean_us_[index_of(frame)] = true;
    ++clean_count_;
  }
}

void Lessons::add(const NoisyLesson& lesson) {
  const StoredSequence& sequence = *sequences_[lesson.sequence];
  if (sequence.has_label()) return;  // A label gets no noise.
  noisy_.push_back(lesson);
  copy_count_ += lesson.presentations * sequence.cs.size();
}

std::optional<Seen> Lessons::seen_in_data(const Excerpt& test) const {
  const auto learned = test.set ? sources_.find(&recording_of(test)) : sources_.end();
  if (learned == sources_.end()) return std::nullopt;
  return seen_in(learned->second, frames_in(test));
}

Seen Lessons::seen_within(const Sequence& test) const {
  // A shorter match may be chance: a word that was learned may well occur in a new text.
  constexpr std::size_t least_telling_frames = 32;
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

bool Lessons::is_clean_us(FrameId frame) const {
  return index_of(frame) < is_clean_us_.size() && is_clean_us_[index_of(frame)];
}

bool Lessons::has_taught(FrameId frame) {
  order_new_parts();
  if (is_clean_us(frame) || copy_count_ == 0) return is_clean_us(frame);
  prepare_for(frame);
  return nearest_to(frame, Score::identical).frame == frame;
}

bool Lessons::is_right(FrameId output, FrameId wanted) {
  if (output == wanted || wanted == no_frame) return output == wanted;
  order_new_parts();
  if (!is_clean_us(wanted) && copy_count_ == 0) return false;
  prepare_for(output);
  // An average of noisy copies may be below 0.98 to all of them, so it need only be as good as the worst
  // copy.
  Score least = threshold_for(Metric::pearson, usual_similarity);
  if (const auto copy = worst_copy_.find(wanted); copy != worst_copy_.end())
    least = std::clamp(copy->second, threshold_for(Metric::pearson, lowest_similarity), least);
  const Nearest nearest = nearest_to(output, least);
  return nearest.pearson >= least && (nearest.frame == wanted || nearest.originals.contains(wanted));
}

void Lessons::list_frames(HeldFrames& held) const {
  index_.list_frames(held);
  held.add(batch_);
  for (const auto& [output, nearest] : nearest_) {
    held.add(output);
    held.add(nearest.frame);
  }
}

std::size_t Lessons::chunk_size() const {
  constexpr std::size_t least_bytes = 8U << 20U;
  constexpr std::size_t bookkeeping_bytes = 200;
  // A large memory gets large chunks, so that a few presentations of it need only one.
  return std::max(least_bytes / (frames_.pixels() + bookkeeping_bytes), 4 * clean_count_);
}

void Lessons::order_new_parts() {
  while (sequences_in_parts_ < sequences_.size()) parts_.push_back({sequences_in_parts_++});
  for (const NoisyLesson& lesson : std::exchange(noisy_, {})) parts_.push_back({lesson.sequence, lesson});
}

void Lessons::prepare_for(FrameId output) {
  if (parts_read_ == parts_.size() && (!chunked_ || nearest_.contains(output))) return;
  if (std::exchange(chunked_, false)) parts_read_ = 0;
  nearest_ = {{output, {}}};
  for (const FrameId frame : batch_) nearest_.try_emplace(frame);
  for (; parts_read_ < parts_.size(); ++parts_read_) {
    const Part& part = parts_[parts_read_];
    const StoredSequence& sequence = *sequences_[part.sequence];
    if (part.noisy) {
      add_copies(*part.noisy);
    } else {
      for (std::size_t position = 0; position < sequence.cs.size(); ++position)
        add_frame(sequence.us_at(position));
    }
  }
  if (chunked_) end_chunk();
}

Lessons::Nearest Lessons::nearest_to(FrameId output, Score least) {
  if (chunked_) return nearest_.at(output);
  Nearest nearest;
  search_index(output, least, nearest);
  return nearest;
}

void Lessons::search_index(FrameId output, Score least, Nearest& nearest) {
  const Match match = index_.best(output, std::max(least, nearest.pearson));
  for (const Slot slot : match.winners) {
    const Score euclidean = frames_.score(Metric::euclidean, output, index_[slot]);
    if (std::pair{match.score, euclidean} > std::pair{nearest.pearson, nearest.euclidean})
      nearest = {index_[slot], match.score, euclidean};
  }
  for (auto copy = copies_.lower_bound({nearest.frame, FrameId{0}});
       copy != copies_.end() && copy->first == nearest.frame; ++copy)
    nearest.originals.insert(copy->second);
}

void Lessons::end_chunk() {
  for (auto& [output, nearest] : nearest_)
    search_index(output, threshold_for(Metric::pearson, lowest_similarity), nearest);
  chunked_ = true;
  index_ = FrameIndex(frames_, Metric::pearson);
  indexed_.clear();
  copies_.clear();
  tidy_frames_();
}

void Lessons::add_copies(const NoisyLesson& lesson) {
  const StoredSequence& sequence = *sequences_[lesson.sequence];
  NoiseMaker maker(frames_, width_);
  const Draw draw = sequence.us.empty() ? Draw::cs_noise : Draw::us_noise;
  for (std::uint64_t presentation = 0; presentation < lesson.presentations; ++presentation) {
    for (std::size_t position = 0; position < sequence.cs.size(); ++position) {
      if (copies_.size() >= chunk_size()) end_chunk();
      const FrameId clean = sequence.us_at(position);
      const FrameId copy =
          maker.add_noise(clean, lesson.noise, random_for(lesson.key, draw, presentation, position));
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
