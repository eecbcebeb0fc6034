#include "sim/rtl/sample.hpp"

#include <algorithm>
#include <memory>

#include "sim/experiment/data.hpp"
#include "sim/experiment/stream.hpp"

namespace tapline::rtl {
namespace {

constexpr std::uint64_t least_steps_of_entry = 64;

bool changes_memory(const Entry& entry) {
  return std::holds_alternative<Learn>(entry.action) || std::holds_alternative<SetThresholds>(entry.action);
}

/// Null if the entry has none.
Cue* cue_of(Entry& entry) {
  return std::visit(
      [](auto& action) -> Cue* {
        if constexpr (requires { action.cue; }) return &action.cue;
        return nullptr;
      },
      entry.action);
}

/// One entry of a config becomes an entry of the script for each of its recordings.
bool were_one_entry(const Entry& first, const Entry& second) {
  return first.action.index() == second.action.index() && first.where.text() == second.where.text();
}

class Sampler {
 public:
  Sampler(std::uint64_t steps, std::uint64_t stored_frames) : steps_(steps), stored_frames_(stored_frames) {}

  bool has_left_out() const { return has_left_out_; }

  /// Of items that take `total` steps, those that take about this sampler's.
  template <typename Item>
  void thin(std::vector<Item>& items, std::uint64_t total) {
    if (total <= steps_) return;
    const std::size_t count = std::max<std::size_t>(items.size() * steps_ / total, 1);
    std::vector<Item> kept;
    kept.reserve(count);
    for (std::size_t number = 0; number < count; ++number)
      kept.push_back(std::move(items[number * items.size() / count]));
    has_left_out_ = has_left_out_ || count < items.size();
    items = std::move(kept);
  }

  void shorten(Entry& entry) {
    if (Cue* cue = cue_of(entry)) cut(cue->frames, cue->source);
    if (auto* recall = std::get_if<Recall>(&entry.action); recall != nullptr && recall->steps)
      recall->steps = Steps{limited(recall->steps->count, steps_)};
    if (auto* evaluate = std::get_if<Evaluate>(&entry.action)) shorten(*evaluate);
  }

 private:
  std::uint64_t limited(std::uint64_t count, std::uint64_t most) {
    has_left_out_ = has_left_out_ || count > most;
    return std::min(count, most);
  }

  void cut(Sequence& frames, Excerpt& source) {
    frames.resize(limited(frames.size(), steps_));
    source.size = std::min(source.size, frames.size());
  }

  void shorten(Evaluate& evaluate) {
    std::uint64_t frames = 0;
    for (const TestSequence& test : evaluate.given) frames += test.sequence.cs.size();
    if (evaluate.stream) {
      evaluate.stream = start_of(*evaluate.stream);
    } else if (evaluate.shows_whole) {
      thin(evaluate.given, frames);
      for (auto& [sequence, source] : evaluate.given) {
        cut(sequence.cs, source);
        sequence.us.resize(std::min(sequence.us.size(), sequence.cs.size()));
      }
    } else {
      const std::uint64_t cues = evaluate.given.empty() ? stored_frames_ : frames;
      const std::uint64_t most =
          std::max<std::uint64_t>(steps_ / (evaluate.cue_length + evaluate.steps).count, 1);
      if (limited(std::min(cues, evaluate.samples.value_or(cues)), most) == most) evaluate.samples = most;
    }
  }

  std::shared_ptr<const Stream> start_of(const Stream& whole) {
    if (limited(whole.frames(), steps_) == whole.frames()) return std::make_shared<const Stream>(whole);
    StreamPart part = whole.parts.front();
    part.source.size = std::min(part.source.size, steps_);
    std::erase_if(part.events, [&](const Event& event) { return event.last > frames_in(part.source).last; });
    return std::make_shared<const Stream>(Stream{{part}});
  }

  std::uint64_t steps_;
  std::uint64_t stored_frames_;  ///< A cue may start at each.
  bool has_left_out_ = false;
};

}  // namespace

bool keep_sample(Script& script, const std::vector<StoredSequence>& loaded, Steps most) {
  // An entry's noise follows from its number, so none may go that comes before a lesson.
  const auto last_lesson = std::ranges::find_if(script.rbegin(), script.rend(), changes_memory).base();
  std::vector<Script> groups;
  std::uint64_t stored = 0;
  for (const StoredSequence& sequence : loaded) stored += sequence.cs.size();
  for (auto entry = script.begin(); entry != script.end(); ++entry) {
    if (const auto* learn = std::get_if<Learn>(&entry->action)) stored += learn->sequence.cs.size();
    if (entry <= last_lesson || !were_one_entry(groups.back().back(), *entry)) groups.emplace_back();
    groups.back().push_back(std::move(*entry));
  }
  const auto questions =
      std::ranges::count_if(groups, [](const Script& group) { return !changes_memory(group.front()); });
  Sampler sampler(std::max(most.count / std::max<std::uint64_t>(questions, 1), least_steps_of_entry), stored);
  script.clear();
  for (Script& group : groups) {
    std::uint64_t frames = 0;
    for (Entry& entry : group) frames += cue_of(entry) != nullptr ? cue_of(entry)->frames.size() : 0;
    sampler.thin(group, frames);
    for (Entry& entry : group) sampler.shorten(script.emplace_back(std::move(entry)));
  }
  return sampler.has_left_out();
}

void ask_about_first_lesson(Script& script) {
  const auto* first = script.empty() ? nullptr : std::get_if<Learn>(&script.front().action);
  if (first == nullptr || !std::ranges::all_of(script, changes_memory)) return;
  Entry question{script.front().where, Predict{Cue{first->sequence.cs}}};
  if (first->stream) question.action = Evaluate{.stream = first->stream};
  script.push_back(std::move(question));
}

}  // namespace tapline::rtl
