#include "sim/experiment/data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "modules/core/text.hpp"
#include "sim/experiment/learned_data.hpp"
#include "sim/experiment/stream.hpp"
#include "sim/patterns/csv_reader.hpp"
#include "sim/patterns/data_file.hpp"
#include "sim/patterns/numbers.hpp"
#include "topologies/config/unicode.hpp"

namespace tapline {
namespace {

void keep_classes(const Node& classes, std::vector<Excerpt>& excerpts) {
  const Recordings& recordings = excerpts.front().set->recordings;
  if (!recordings.has_labels()) classes.fail("these recordings have no labels");
  std::set<std::string> known;
  for (const Recording& recording : recordings.items) known.insert(recording.label);
  const std::set<std::string> kept = chosen_classes(classes, known, "recording");
  std::erase_if(excerpts,
                [&](const Excerpt& excerpt) { return !kept.contains(recording_of(excerpt).label); });
  if (excerpts.empty()) classes.fail("this leaves no recording");
}

/// A stream counts as labelled recordings, one for each event and each gap, so that rare events keep their
/// peaks.
void add_lessons(std::vector<LearnedNumbers>& lessons, const LearnedExcerpt& learned) {
  const Excerpt& excerpt = learned.excerpt;
  const Recordings& recordings = excerpt.set->recordings;
  if (!recordings.events) {
    lessons.push_back({numbers_of(excerpt), learned.label});
    return;
  }
  const Range frames = frames_in(excerpt);
  const std::size_t pixels = recordings.shape.pixels();
  std::uint64_t done = frames.first;
  const auto add_until = [&](std::uint64_t end, const std::string& label) {
    if (end > done)
      lessons.push_back(
          {numbers_of(excerpt).part((done - frames.first) * pixels, (end - done) * pixels), label});
    done = end;
  };
  for (const Event& event : *recordings.events) {
    if (event.first < frames.first || event.last > frames.last) continue;
    add_until(event.first, "(background)");
    add_until(event.last + 1, event.label);
  }
  add_until(frames.last + 1, "(background)");
}

/// Data that states a scale is in units of its own, and has no say in the scale of the rest.
Scales fitted_scales(const std::vector<LearnedExcerpt>& learned) {
  const DataSet& first = *learned.front().excerpt.set;
  if (!first.stated.empty()) return first.stated;
  if (first.recordings.implied) return {*first.recordings.implied};
  std::vector<LearnedNumbers> lessons;
  for (const LearnedExcerpt& each : learned) {
    if (each.excerpt.set->stated.empty() && !each.excerpt.set->recordings.implied) add_lessons(lessons, each);
  }
  return fit_scales(lessons, first.recordings.shape.pixels(), first.recordings.are_pictures, false);
}

void require_scale(const DataSet& set, const Location& where) {
  if (!set.scales.empty()) return;
  throw InputError(where,
                   "this data has no scale, since no entry has `learn: {data: NAME}`; add one, load a "
                   "memory, or give the data a `scale`");
}

/// A warning about the first two labels that differ only in case or punctuation. Empty if there are none.
std::string similar_labels_warning(const std::map<std::string, DataSet>& sets) {
  std::set<std::string_view> known;
  std::map<std::string, std::string> spellings;
  for (const auto& [name, set] : sets) {
    std::vector<std::pair<const std::string*, const std::string*>> labels;
    labels.reserve(set.recordings.items.size());
    for (const Recording& recording : set.recordings.items)
      labels.emplace_back(&recording.label, &recording.origin);
    if (const auto& events = set.recordings.events) {
      for (const Event& event : *events)
        labels.emplace_back(&event.label, &set.recordings.items.front().origin);
    }
    for (const auto& [label, origin] : labels) {
      // The letters a and A, or a comma and a full stop, may well be two classes.
      if (label->size() < 2 || !known.insert(*label).second) continue;
      const auto [first, is_new] = spellings.emplace(folded(*label), *label);
      if (is_new) continue;
      return fmt::format("{}: the labels {} and {} are two classes; if they are one, spell them alike",
                         *origin, in_quotes(first->second), in_quotes(*label));
    }
  }
  return "";
}

/// New takes nearly always have a few values beyond those learned, and only their label is asked for.
std::uint64_t expected_clipping(const DataSet& set) {
  const Recordings& recordings = set.recordings;
  if (!set.stated.empty() || !(recordings.has_labels() || recordings.events)) return 0;
  return recordings.frames() * recordings.shape.pixels() / 100;
}

}  // namespace

Range part_of(const Node& range, std::size_t count, std::string_view things) {
  Node closed = range;
  const bool is_open = closed.text.ends_with("..");
  if (is_open) closed.text.resize(closed.text.size() - 2);
  const Range part = closed.as_range(0, SIZE_MAX - 1);
  if (part.last >= count) range.fail(fmt::format("the {} are numbered 0..{}", things, count - 1));
  return {part.first, is_open ? count - 1 : part.last};
}

std::set<std::string> chosen_classes(const Node& classes, const std::set<std::string>& known,
                                     std::string_view thing) {
  std::set<std::string> kept;
  for (const Node& item : classes.is_list() ? classes.children : std::vector{classes}) {
    const std::string label = known.contains(item.as_text()) ? item.text : plain_label(item.text);
    if (!known.contains(label))
      item.fail(fmt::format("no {} has the label {}; {}", thing, in_quotes(label),
                            suggest(label, {known.begin(), known.end()})));
    kept.insert(label);
  }
  return kept;
}

Numbers numbers_of(const Excerpt& excerpt) {
  const Recordings& recordings = excerpt.set->recordings;
  const std::size_t pixels = recordings.shape.pixels();
  const Numbers all{recordings.numbers.layout.type, recordings.numbers.bytes};
  return all.part(excerpt.first * pixels, excerpt.size * pixels);
}

double value_in(const Excerpt& excerpt, std::size_t position, std::size_t pixel) {
  const Recordings& recordings = excerpt.set->recordings;
  return number_at(recordings.numbers, (excerpt.first + position) * recordings.shape.pixels() + pixel);
}

float clipped_novelty(const Excerpt& excerpt, std::size_t position) {
  if (excerpt.set == nullptr || excerpt.set->clipping.count == 0) return 0;
  const std::size_t pixels = excerpt.set->recordings.shape.pixels();
  return clipped_novelty(excerpt.set->scales, numbers_of(excerpt).part(position * pixels, pixels));
}

const Recording& recording_of(const Excerpt& excerpt) {
  return excerpt.set->recordings.items[excerpt.recording];
}

Range frames_in(const Excerpt& excerpt) {
  const std::size_t first = excerpt.first - recording_of(excerpt).first;
  return {first, first + excerpt.size - 1};
}

RowTimes times_of(const Excerpt& excerpt) {
  if (excerpt.set == nullptr) return {};
  const Recordings& recordings = excerpt.set->recordings;
  const RowTimes& all = recordings.times;
  if (!all.values.empty()) {
    const auto own = std::span{all.values}.subspan(excerpt.first, excerpt.size);
    return {{own.begin(), own.end()}, all.unit, all.heading};
  }
  RowTimes times{.unit = RowTimes::Unit::seconds};
  for (std::size_t at = 0; at < excerpt.size && recordings.rate > 0; ++at)
    times.values.push_back(static_cast<double>(frames_in(excerpt).first + at) / recordings.rate);
  return times;
}

std::string name_of(const Excerpt& excerpt) {
  std::string name = excerpt.set->name;
  if (excerpt.set->recordings.items.size() > 1) name += fmt::format(", recording {}", excerpt.recording);
  if (excerpt.size == recording_of(excerpt).size) return name;
  return fmt::format("{}, frames {}..{}", name, frames_in(excerpt).first, frames_in(excerpt).last);
}

bool names_data(const Node& sequence) { return sequence.is_map() && sequence.find("data") != nullptr; }

Data::Data(const Node& config, Encoding kept, Inputs& inputs) : kept_(std::move(kept)) {
  const Node& sets = config.at("data");
  if (!sets.is_map() || sets.children.empty() || (sets.find("file") && !sets.at("file").is_map()))
    sets.fail("expected a name for each file, as in `data: {train: {file: PATH}}`");
  const auto is_stream = [](const Node& options) {
    return options.is_map() && (options.find("events") || is_background(options));
  };
  if (!kept_.stream && std::ranges::any_of(sets.children, is_stream)) kept_.stream.emplace();
  Encoding so_far = kept_;
  for (const Node* options : learned_sets_first(config)) {
    DataSet set{options->key, read_recordings(*options, inputs, so_far)};
    check_stream_form(set, *options);
    so_far.stream = kept_.stream;
    const Shape own = set.recordings.shape;
    if (!sets_.empty() && own != shape()) {
      options->fail(fmt::format("its frames are {}x{}, but those of {} are {}x{}", own.width, own.height,
                                in_quotes(sets_.begin()->first), shape().width, shape().height));
    }
    if (const std::size_t learned = kept_.scales.size(); learned > 1 && learned != own.pixels())
      options->fail(fmt::format("it has {} channels, but the memory learned {}", own.pixels(), learned));
    if (const Node* scale = options->find("scale")) set.stated = stated_scales(*scale, own.pixels());
    so_far.complete_from(set.recordings.encoding);
    sets_.emplace(options->key, std::move(set));
  }
}

void Data::check_stream_form(const DataSet& set, const Node& options) {
  if (!kept_.stream) return;
  const bool had_sound = sets_.empty() ? kept_.sound || kept_.stream->takes_samples : is_sound_stream();
  if ((!sets_.empty() || kept_.pixels > 0) && had_sound != set.recordings.is_unread_sound)
    options.fail(had_sound ? "this is no sound, but the other streams are"
                           : "this is sound, but the other streams are not");
  double& rate = kept_.stream->rate;
  const double own = set.recordings.rate;
  if (rate == 0) rate = own;
  if (own > 0 && std::abs(own - rate) > rate / 10) {
    options.fail(
        fmt::format("it has {:.4g} rows per second, but the other streams have {:.4g}; resample it, or "
                    "correct its `rate`",
                    own, rate));
  }
}

bool Data::has_labels() const {
  return std::ranges::any_of(sets_, [](const auto& set) { return set.second.recordings.has_labels(); });
}

void Data::fit(const Node& config) {
  const std::vector<LearnedExcerpt> learned = learned_excerpts(config, *this);
  encoding_ = kept_;
  for (const LearnedExcerpt& each : learned) encoding_.complete_from(each.excerpt.set->recordings.encoding);
  // An old memory lacks its sound's settings, so it takes those that the user states.
  for (const auto& [name, set] : sets_) {
    const Node& options = config.at("data").at(name);
    const bool states = options.find("top_frequency") != nullptr || options.find("bands") != nullptr ||
                        options.find("trim") != nullptr;
    if (kept_.legacy > 0 && !encoding_.sound && states) encoding_.sound = set.recordings.encoding.sound;
  }
  if (encoding_.scales.empty() && !learned.empty()) encoding_.scales = fitted_scales(learned);
  for (auto& [name, set] : sets_) {
    set.scales = set.stated.empty() ? encoding_.scales : set.stated;
    if (set.scales.empty() && set.recordings.implied) set.scales = {*set.recordings.implied};
    set.frames.assign(kept_.stream ? 0 : set.recordings.frames(), no_frame);
    set.is_checked.clear();
    set.clipping = {};
  }
  // Even if no data is learned, results need a scale.
  if (encoding_.scales.empty()) encoding_.scales = sets_.begin()->second.scales;
}

std::vector<Excerpt> Data::select(const Node& sequence) const {
  sequence.allow_keys({"data", "range", "recording", "classes", "seconds", "events"});
  const Node& name = sequence.at("data");
  const auto found = sets_.find(name.as_text());
  if (found == sets_.end())
    name.fail(
        fmt::format("no data is named {}; {}", in_quotes(name.text), suggest(name.text, keys_of(sets_))));
  const std::vector<Recording>& items = found->second.recordings.items;
  const Node* range = sequence.find("range");
  const Node* recording = sequence.find("recording");
  const bool range_counts_frames = recording != nullptr || items.size() == 1;
  const Node* choice = range_counts_frames ? recording : range;
  const Range chosen = choice ? part_of(*choice, items.size(), "recordings") : Range{0, items.size() - 1};
  std::vector<Excerpt> excerpts;
  for (std::size_t at = chosen.first; at <= chosen.last; ++at) {
    const std::size_t size = items[at].size;
    const Range part =
        stream_range(sequence, found->second,
                     range && range_counts_frames ? part_of(*range, size, "frames") : Range{0, size - 1});
    excerpts.push_back({&found->second, at, items[at].first + part.first, part.size()});
  }
  if (const Node* classes = sequence.find("classes"); classes && !found->second.recordings.events)
    keep_classes(*classes, excerpts);
  return excerpts;
}

void Data::check_stream(const Excerpt& excerpt, const Location& where) {
  DataSet& set = sets_.at(excerpt.set->name);
  require_scale(set, where);
  if (set.recordings.is_unread_sound) return;
  set.is_checked.resize(set.recordings.frames());
  const std::size_t pixels = shape().pixels();
  FrameScaler scaler(set.scales, recording_of(excerpt).origin, set.clipping);
  for (std::size_t at = 0; at < excerpt.size; ++at) {
    if (set.is_checked[excerpt.first + at]) continue;
    set.is_checked[excerpt.first + at] = true;
    scaler.pixels_of(numbers_of(excerpt).part(at * pixels, pixels), frames_in(excerpt).first + at);
  }
}

Sequence Data::frames_of(const Excerpt& excerpt, Patterns& patterns, const Location& where) {
  DataSet& set = sets_.at(excerpt.set->name);
  require_scale(set, where);
  const Recording& recording = recording_of(excerpt);
  const Numbers numbers = numbers_of(excerpt);
  const std::size_t pixels = shape().pixels();
  FrameScaler scaler(set.scales, recording.origin, set.clipping);
  const std::span frames = std::span{set.frames}.subspan(excerpt.first, excerpt.size);
  for (std::size_t at = 0; at < frames.size(); ++at) {
    if (frames[at] != no_frame) continue;
    frames[at] = patterns.frames().intern(
        scaler.pixels_of(numbers.part(at * pixels, pixels), frames_in(excerpt).first + at));
    // Labelled recordings are answered with labels, so their frames need no names.
    if (recording.label.empty())
      patterns.offer_name(fmt::format("{}:{}", set.name, excerpt.first + at), frames[at]);
  }
  return {frames.begin(), frames.end()};
}

std::vector<std::string> Data::warnings() const {
  std::vector<std::string> all;
  for (const auto& [name, set] : sets_) {
    std::ranges::copy(set.recordings.warnings, std::back_inserter(all));
    if (set.clipping.count > expected_clipping(set))
      all.push_back(fmt::format("{}; values of {} clipped in all: {}", set.clipping.first, in_quotes(name),
                                set.clipping.count));
  }
  if (std::string warning = similar_labels_warning(sets_); !warning.empty())
    all.push_back(std::move(warning));
  return all;
}

}  // namespace tapline
