#include "sim/experiment/stream.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "modules/core/text.hpp"
#include "sim/experiment/data.hpp"
#include "sim/text/numbers.hpp"

namespace tapline {
namespace {

/// The first frame after the middle of the gap before this event.
std::uint64_t cut_before(const std::vector<Event>& events, std::size_t number) {
  return (events[number - 1].last + 1 + events[number].first) / 2;
}

StreamPart part_between(const StreamPart& whole, Range frames) {
  StreamPart part{whole.source};
  part.source.first = recording_of(whole.source).first + frames.first;
  part.source.size = frames.size();
  std::ranges::copy_if(whole.events, std::back_inserter(part.events), [&](const Event& event) {
    return event.first >= frames.first && event.last <= frames.last;
  });
  return part;
}

Range range_of_seconds(const Node& seconds, const Recordings& stream) {
  if (stream.rate == 0)
    seconds.fail("this data has no rate; give it its rows per second as `rate`, or use `range`");
  const std::string& text = seconds.as_text();
  const std::size_t dots = text.find("..");
  const auto frames = static_cast<double>(stream.frames());
  const auto start = number_from<double>(trimmed(text.substr(0, dots)));
  const auto end = text.ends_with("..")
                       ? frames / stream.rate
                       : number_from<double>(trimmed(text.substr(dots == std::string::npos ? 0 : dots + 2)));
  if (dots == std::string::npos || !start || !end || !(*start >= 0))
    seconds.fail("expected FROM..TO or FROM.., such as 0..60");
  const double first = std::round(*start * stream.rate);
  const double after = std::min(std::round(*end * stream.rate), frames);
  if (!(first < after))
    seconds.fail(fmt::format("this leaves nothing of the stream's {:.10g} s", frames / stream.rate));
  return {static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(after) - 1};
}

void keep_events_of(const Node& classes, const Recordings& stream, std::vector<Event>& events) {
  std::set<std::string> known;
  for (const Event& event : stream.events.value_or(std::vector<Event>{})) known.insert(event.label);
  const std::set<std::string> kept = chosen_classes(classes, known, "event");
  std::erase_if(events, [&](const Event& event) { return !kept.contains(event.label); });
}

/// At least one, and never all.
std::size_t share_of(std::size_t count, double share) {
  if (count < 2) return 0;
  return std::clamp<std::size_t>(std::llround(share * static_cast<double>(count)), 1, count - 1);
}

}  // namespace

std::uint64_t Stream::frames() const {
  std::uint64_t frames = 0;
  for (const StreamPart& part : parts) frames += part.source.size;
  for (const StreamExample& example : examples) frames += example.source.size;
  return frames;
}

bool Stream::is_marked() const {
  return std::ranges::all_of(
      parts, [](const StreamPart& part) { return part.source.set->recordings.events.has_value(); });
}

std::vector<std::string> Stream::labels() const {
  std::vector<std::string> labels;
  std::set<std::string_view> known;
  const auto add = [&](const std::string& label) {
    if (known.insert(label).second) labels.push_back(label);
  };
  for (const StreamPart& part : parts) {
    for (const Event& event : part.events) add(event.label);
  }
  for (const StreamExample& example : examples) add(example.label);
  return labels;
}

std::string Stream::name() const {
  if (parts.size() == 1 && examples.empty()) return name_of(parts.front().source);
  std::vector<std::string> names;
  const auto add = [&](const Excerpt& source) {
    if (std::ranges::count(names, source.set->name) == 0) names.push_back(source.set->name);
  };
  for (const StreamExample& example : examples) add(example.source);
  for (const StreamPart& part : parts) add(part.source);
  return abridged(names);
}

void add_to_stream(Stream& stream, const Node& sequence, const Node* label, Data& data) {
  if (sequence.is_list() && !sequence.children.empty()) {
    for (const Node& item : sequence.children) add_to_stream(stream, item, label, data);
    return;
  }
  if (!names_data(sequence)) sequence.fail("this config has streams, so expected {data: NAME}");
  for (const Excerpt& excerpt : data.select(sequence)) {
    data.check_stream(excerpt, sequence.where);
    const Recordings& recordings = excerpt.set->recordings;
    if (label && recordings.events)
      label->fail("this data has its own events, or is background; remove this");
    if (label || !recording_of(excerpt).label.empty()) {
      stream.examples.push_back({excerpt, label ? label->as_text() : recording_of(excerpt).label});
      continue;
    }
    StreamPart part =
        part_between({excerpt, recordings.events.value_or(std::vector<Event>{})}, frames_in(excerpt));
    if (const Node* classes = sequence.find("classes")) keep_events_of(*classes, recordings, part.events);
    stream.parts.push_back(std::move(part));
  }
}

Range stream_range(const Node& sequence, const DataSet& set, Range range) {
  const Node* seconds = sequence.find("seconds");
  const Node* numbers = sequence.find("events");
  if (const Node* own = seconds ? seconds : numbers) {
    if (sequence.find("range") || (seconds && numbers))
      own->fail("give only one of `range`, `seconds` and `events`");
    if (set.recordings.items.size() > 1) own->fail("this needs data that is one recording");
  }
  if (seconds) range = range_of_seconds(*seconds, set.recordings);
  const std::vector<Event> events = set.recordings.events.value_or(std::vector<Event>{});
  if (numbers) {
    if (events.empty())
      numbers->fail("this chooses among the data's events, and it has none; name their file under `data`");
    const Range chosen = part_of(*numbers, events.size(), "events");
    if (chosen.first > 0) range.first = cut_before(events, chosen.first);
    if (chosen.last + 1 < events.size()) range.last = cut_before(events, chosen.last + 1) - 1;
  }
  std::uint64_t end = range.last + 1;
  for (const Event& event : events) {
    if (event.first < range.first && range.first <= event.last) range.first = event.last + 1;
    if (event.first < end && end <= event.last) end = event.first;
  }
  if (range.first >= end) sequence.fail("this range holds only parts of events; widen it");
  return {range.first, end - 1};
}

Stream split_off(Stream& stream, double share) {
  Stream rest;
  for (StreamPart& part : stream.parts) {
    const Range frames = frames_in(part.source);
    const std::size_t count = share_of(part.events.empty() ? frames.size() : part.events.size(), share);
    if (count == 0) continue;
    const std::uint64_t cut =
        part.events.empty() ? frames.last + 1 - count : cut_before(part.events, part.events.size() - count);
    rest.parts.push_back(part_between(part, {cut, frames.last}));
    part = part_between(part, {frames.first, cut - 1});
  }
  std::map<std::string, std::size_t> staying;
  for (const StreamExample& example : stream.examples) ++staying[example.label];
  for (auto& [label, count] : staying) count -= share_of(count, share);
  std::vector<StreamExample> kept;
  for (StreamExample& example : stream.examples) {
    std::size_t& room = staying[example.label];
    (room > 0 ? kept : rest.examples).push_back(std::move(example));
    room -= room > 0 ? 1 : 0;
  }
  stream.examples = std::move(kept);
  return rest;
}

}  // namespace tapline
