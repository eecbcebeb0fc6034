#include "sim/experiment/stream_script.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "modules/core/text.hpp"
#include "sim/experiment/data.hpp"
#include "sim/experiment/stream.hpp"
#include "sim/text/numbers.hpp"
#include "topologies/config/unicode.hpp"

namespace tapline {
namespace {

void extend(Stream& whole, const Stream& more) {
  whole.parts.insert(whole.parts.end(), more.parts.begin(), more.parts.end());
  whole.examples.insert(whole.examples.end(), more.examples.begin(), more.examples.end());
}

bool has_only_examples_and_background(const Stream& stream) {
  return std::ranges::all_of(
      stream.parts, [](const StreamPart& part) { return part.source.set->recordings.is_background; });
}

Entry lesson_of(const Location& where, Stream stream) {
  return {where,
          Learn{.sequence = {.ending = Ending::open}, .stream = std::make_shared<Stream>(std::move(stream))}};
}

void add_lesson(Script& script, const Node& entry, Stream stream) {
  if (!stream.is_marked()) {
    entry.at("learn").fail(
        "this data does not say what happens in it; give it `events`, or `background: true` if "
        "nothing does, or give this entry a `label` if it is one example");
  }
  for (auto earlier = script.rbegin(); earlier != script.rend() && has_only_examples_and_background(stream);
       ++earlier) {
    const auto* learn = std::get_if<Learn>(&earlier->action);
    if (learn == nullptr) break;
    if (!has_only_examples_and_background(*learn->stream)) continue;
    Stream both = *learn->stream;
    extend(both, stream);
    *earlier = lesson_of(earlier->where, std::move(both));
    return;
  }
  script.push_back(lesson_of(entry.where, std::move(stream)));
}

SetThresholds read_thresholds(const Node& values) {
  constexpr double most = 1000;
  if (!values.is_map()) return {.of_all = values.as_real(-most, most)};
  SetThresholds thresholds;
  for (const Node& value : values.children)
    thresholds.by_label[composed(value.key)] = value.as_real(-most, most);
  return thresholds;
}

std::vector<std::string> not_among(std::vector<std::string> labels, const std::set<std::string>& learned) {
  std::erase_if(labels, [&](const std::string& label) { return learned.contains(label); });
  return labels;
}

}  // namespace

void read_stream_entry(Script& script, const Node& entry, const std::string& verb, Data* data) {
  if (verb == "thresholds") {
    script.push_back({entry.where, read_thresholds(entry.at(verb))});
    return;
  }
  if (verb != "learn" && verb != "evaluate")
    entry.at(verb).fail(
        "this config has streams, so its design listens; `evaluate` gives what it detects, even in data "
        "without `events`");
  for (const Node& value : entry.children) {
    if (value.key != verb && value.key != "label") value.fail("a stream is taken as it comes; remove this");
  }
  if (data == nullptr)
    entry.at(verb).fail("the memory learned streams, so the config needs `data: {NAME: {file: PATH}}`");
  Stream stream;
  add_to_stream(stream, entry.at(verb), entry.find("label"), *data);
  if (verb == "learn") {
    add_lesson(script, entry, std::move(stream));
  } else {
    script.push_back({entry.where, Evaluate{.stream = std::make_shared<Stream>(std::move(stream))}});
  }
}

bool can_hold_out_streams(const Script& script) {
  return std::ranges::any_of(script, [](const Entry& entry) {
    const auto* learn = std::get_if<Learn>(&entry.action);
    Stream stream = learn && learn->stream ? *learn->stream : Stream{};
    return !split_off(stream, 0.5).labels().empty();
  });
}

Script hold_out_streams(Script script, const Node& share) {
  const double part = share.as_real(0, 1);
  if (part == 0 || script.empty()) return script;
  if (!can_hold_out_streams(script))
    share.fail(
        "this needs a script that learns a stream with two or more events, or two examples of some label");
  const auto evaluation_of = [](const Stream& stream) {
    return Evaluate{.stream = std::make_shared<Stream>(stream)};
  };
  Stream held;
  Script ordered;
  Script postponed;
  bool evaluates = false;
  for (Entry& entry : script) {
    if (const auto* learn = std::get_if<Learn>(&entry.action)) {
      Stream kept = *learn->stream;
      Stream rest = split_off(kept, part);
      extend(held, rest);
      if (rest.frames() > 0) postponed.push_back(lesson_of(entry.where, std::move(rest)));
      entry = lesson_of(entry.where, std::move(kept));
    } else if (std::holds_alternative<Evaluate>(entry.action)) {
      if (held.frames() == 0) continue;
      entry.action = evaluation_of(held);
      evaluates = true;
    }
    ordered.push_back(std::move(entry));
  }
  if (!evaluates) ordered.push_back({share.where, evaluation_of(held)});
  std::ranges::move(postponed, std::back_inserter(ordered));
  // A step may be slower with everything learned, so a last short stretch times it.
  const Stream last = split_off(held, 0);
  ordered.push_back({share.where, evaluation_of(last.frames() > 0 ? last : held)});
  return ordered;
}

void note_stream_labels(Workload& workload, const Past& past) {
  std::set<std::string> learned(past.streams.labels.begin(), past.streams.labels.end());
  for (const Entry& entry : workload.script) {
    if (const auto* learn = std::get_if<Learn>(&entry.action)) {
      if (learned.empty() && learn->stream->parts.empty()) {
        throw InputError(entry.where,
                         "examples alone do not show what to ignore, so the thresholds would give many false "
                         "alarms; also `learn` an item with `background: true`, next to this entry");
      }
      for (const std::string& label : learn->stream->labels()) {
        workload.us_patterns->frame_of(label, entry.where);
        learned.insert(label);
      }
      continue;
    }
    if (learned.empty())
      throw InputError(entry.where,
                       "no event has been learned yet; `learn` a stream with events or some examples first, "
                       "or use --load");
    const auto* thresholds = std::get_if<SetThresholds>(&entry.action);
    const std::vector<std::string> unknown = not_among(
        thresholds ? keys_of(thresholds->by_label) : std::get<Evaluate>(entry.action).stream->labels(),
        learned);
    if (unknown.empty()) continue;
    const std::string cause =
        fmt::format("the label {} was not learned{}; {}", in_quotes(unknown.front()),
                    unknown.size() > 1 ? fmt::format(", nor {} more", unknown.size() - 1) : "",
                    suggest(unknown.front(), {learned.begin(), learned.end()}));
    if (thresholds) throw InputError(entry.where, cause);
    workload.script_warnings.push_back(
        fmt::format("{}: some events will be missed, unless `classes` leaves them out, since {}",
                    entry.where.text(), cause));
  }
}

}  // namespace tapline
