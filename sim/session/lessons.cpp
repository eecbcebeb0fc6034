// The calls of a `Session` that learn.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "modules/core/limits.hpp"
#include "sim/experiment/pixel_width.hpp"
#include "sim/patterns/data_file.hpp"
#include "sim/session/live.hpp"
#include "sim/session/live_experiment.hpp"
#include "topologies/config/unicode.hpp"

namespace tapline {
namespace {

Sequence lesson_frames(const ArrayView& lesson, const Scales& scales, FrameStore& store, Clipping& clipping) {
  FrameScaler scaler(scales, lesson.name, clipping);
  Sequence frames(lesson.frames());
  for (std::size_t position = 0; position < frames.size(); ++position) {
    heartbeat();
    frames[position] = store.intern(scaler.pixels_of(lesson.frame(position), position));
  }
  return frames;
}

/// Whether a module stores frames as symbols, so that a near value is a wrong one.
bool recalls_exactly(const Netlist& netlist) {
  return std::ranges::any_of(netlist.modules, [](const Instance& module) {
    return module.kind->stores_exactly && module.kind->codes != Codes::refused;
  });
}

/// A delay line before such a module would mix the frames that are learned with those that are shown.
bool learns_during_cues(const Netlist& netlist) {
  const auto answering = answering_module(netlist);
  return answering && netlist.modules[*answering].kind->learns_during_cues &&
         netlist.longest_delay <= Steps{1};
}

Answers answers_of(const ArrayLesson& lesson) {
  if (lesson.label) return Answers::labels;
  return lesson.us ? Answers::paired_frames : Answers::own_frames;
}

void refuse_rounding(const Converter::Checked& output, const Netlist& netlist) {
  if (!output.rounds_integers() || !recalls_exactly(netlist)) return;
  throw InputError(
      Location::in(output.array.name),
      "the integers to learn span more than the 256 levels of a channel, so some would be recalled as "
      "others. Give each a frame of its own, such as its bits; or give them as floats, if near values "
      "will do");
}

}  // namespace

void Session::Live::add_lesson(std::string label, Ending ending, std::size_t frames) {
  if (answers == Answers::own_frames && frames == 1 && ending != Ending::cyclic && !loop.recent.empty() &&
      learns_during_cues(experiment.netlist)) {
    // A design is fitted only between sequences, so one ends once it has added an eighth to the memory.
    constexpr std::uint64_t least_readings = 64;
    if (loop.readings > std::max(least_readings, frames_learned.count / 8)) loop.readings = 0;
    lessons.push_back({"", Ending::open, true, loop.readings++});
  } else {
    loop.readings = 0;
    lessons.push_back({std::move(label), ending});
  }
  frames_learned += Steps{frames};
}

void Session::arrange(ArrayLesson& lesson) {
  const Encoding unknown;
  lesson.frames = lesson.frames.by_headings(live_ ? live_->cs.encoding() : unknown, warnings_);
  if (lesson.us) lesson.us = lesson.us->by_headings(live_ ? live_->output().encoding() : unknown, warnings_);
}

std::unique_ptr<Session::Live> Session::first_live(const ArrayLesson& lesson) const {
  const Shape shape = lesson.frames.frame_shape();
  const auto us_shape = lesson.us ? std::optional{lesson.us->frame_shape()} : std::nullopt;
  Converter cs(shape, stated_encoding({}, shape));
  return std::make_unique<Live>(lesson.label ? labelled_experiment_for(config_, registry_, shape)
                                             : experiment_for(config_, registry_, shape, us_shape),
                                answers_of(lesson), std::move(cs),
                                us_shape ? std::optional{Converter(*us_shape, {})} : std::nullopt);
}

std::string Session::learn(ArrayLesson lesson) {
  if (lesson.label && lesson.us) throw InputError("the label is the US; remove `us` or `label`");
  if (lesson.label && lesson.label->empty()) throw InputError("a label cannot be empty");
  refuse_if_listening("learn", "learn_stream");
  arrange(lesson);
  std::unique_ptr<Live> first = live_ ? nullptr : first_live(lesson);
  Live& live = first ? *first : *live_;
  if (answers_of(lesson) != live.answers) {
    constexpr std::array needs{"neither `us` nor `label`", "`us`", "a `label`"};
    throw InputError(fmt::format("this system has learned sequences with {0}, so each one needs {0}",
                                 needs.at(static_cast<std::size_t>(live.answers))));
  }
  const ArrayView cs = lesson.label ? lesson.frames.without_padding() : lesson.frames;
  std::vector<std::pair<Converter*, Converter::Checked>> inputs{{&live.cs, live.cs.check_lesson(cs)}};
  if (lesson.us) inputs.emplace_back(&live.output(), live.output().check_lesson(*lesson.us));
  if (lesson.us && lesson.us->frames() != cs.frames()) {
    throw InputError(fmt::format("the US has {} frames and the CS {}; they pair up one to one",
                                 lesson.us->frames(), cs.frames()));
  }
  if (!lesson.label) refuse_rounding(inputs.back().second, live.experiment.netlist);
  if (live.frames_learned.count + cs.frames() > limits::script_frames)
    throw InputError(fmt::format("a system may learn at most {} frames in all", limits::script_frames));

  // Nothing may fail once a system in use has been changed. A new one is only kept at the end.
  const auto add_to_converters = [&] {
    for (const auto& [converter, checked] : inputs) converter->add_lesson(checked, lesson.label.value_or(""));
  };
  if (first) add_to_converters();
  // Where one bit was chosen, a grey lesson must be refused now. The first lesson therefore sets the scale.
  if (config_.find("pixel_bits") != nullptr && live.has_one_bit()) {
    for (const auto& [converter, checked] : inputs) {
      converter->fit();
      converter->freeze();
      if (has_grey(checked.array, converter->scales())) allow_grey(checked.array.name);
    }
  }
  if (!first) add_to_converters();
  live.add_lesson(composed(lesson.label.value_or("")), lesson.ending, cs.frames());
  if (first) live_ = std::move(first);
  return live.lessons.back().label;
}

void Session::allow_grey(const std::string& cause) {
  if (const Node* chosen = config_.find("pixel_bits"))
    chosen->fail(fmt::format("1 bit holds only black and white, and {} has a grey frame", cause));
  live_->hardware.reset();
  live_->experiment.chosen_pixel_bits = Bits{8};
}

void Session::add_pending_lessons() {
  Live& live = *live_;
  live.has_stale_frames = live.cs.fit(!live.lessons.back().is_reading) || live.has_stale_frames;
  live.has_stale_frames = (live.us && live.us->fit()) || live.has_stale_frames;
  if (live.has_stale_frames && !live.workload().script.empty()) {
    // The same design, with none of the frames that were made at the old scale.
    auto fresh = std::make_shared<Workload>();
    const Workload& old = live.workload();
    fresh->seed = old.seed;
    fresh->patterns = fresh->us_patterns = std::make_shared<Patterns>(old.patterns->shape(), fresh->stores);
    if (live.answers == Answers::labels) fresh->us_patterns = label_patterns(*fresh);
    if (live.us) fresh->us_patterns = std::make_shared<Patterns>(old.us_patterns->shape(), fresh->stores);
    live.hardware.reset();
    live.experiment.workload = std::move(fresh);
    live.experiment.chosen_pixel_bits = live.least_pixel_bits;
    live.lessons_in_script = 0;
    for (Live::Details& lesson : live.lessons) lesson.settles_first = lesson.then_settles = false;
  }
  live.has_stale_frames = false;
  if (Past& past = live.experiment.past; past.file.empty()) {
    past.encoding = live.cs.encoding();
    if (live.answers != Answers::labels) past.us_encoding = live.output().encoding();
  }

  Workload& workload = live.workload();
  const auto frames_from = [&](const Converter& converter, std::size_t number, const Patterns& patterns) {
    const ArrayView& array = converter.lesson(number);
    if (live.has_one_bit() && has_grey(array, converter.scales())) allow_grey(array.name);
    return lesson_frames(array, converter.scales(), patterns.frames(), live.lesson_clipping);
  };
  for (std::size_t& number = live.lessons_in_script; number < live.lessons.size(); ++number) {
    Live::Details& details = live.lessons[number];
    const Location where = Location::in("learn");
    StoredSequence sequence{.cs = frames_from(live.cs, number, *workload.patterns), .ending = details.ending};
    if (details.position > 0) {
      details.entry = workload.script.size() - 1;
      std::get<Learn>(workload.script.back().action).sequence.cs.push_back(sequence.cs.front());
      continue;
    }
    details.entry = workload.script.size();
    if (live.us) sequence.us = frames_from(*live.us, number, *workload.us_patterns);
    if (!details.label.empty()) sequence.label = workload.us_patterns->frame_of(details.label, where);
    Entry& entry = workload.script.emplace_back();
    entry.where = where;
    std::get<Learn>(entry.action).sequence = std::move(sequence);
  }
  // Settling would end a sequence of readings, so it comes before the first of them.
  Live::Details& last = live.lessons.back();
  last.then_settles = !last.is_reading;
  live.lessons[live.lessons.size() - 1 - last.position].settles_first = last.is_reading;
  warn_of(std::exchange(live.lesson_clipping, {}));
}

void Session::simulate_lessons() {
  Live& live = *live_;
  if (!live.hardware) live.hardware.emplace(live.experiment);
  RunningSystem& hardware = *live.hardware;
  const std::span lessons = std::span{live.lessons}.subspan(hardware.lessons_learned);
  const auto sequence_of = [&](const Live::Details& lesson) -> const StoredSequence& {
    return std::get<Learn>(live.workload().script[lesson.entry].action).sequence;
  };
  Steps most;
  for (const Live::Details& lesson : lessons)
    most += Steps{lesson.is_reading ? 1 : sequence_of(lesson).cs.size() + 2};
  std::vector<std::string> warnings;
  try {
    drive(most, [&](Driver& driver) {
      for (const Live::Details& lesson : lessons) {
        if (lesson.settles_first) driver.settle();
        if (lesson.position == 0) hardware.holds_loop = false;
        if (lesson.is_reading) {
          driver.learn_reading(sequence_of(lesson).cs[lesson.position], lesson.position == 0);
        } else {
          driver.learn(sequence_of(lesson));
        }
        ++hardware.lessons_learned;
        if (lesson.then_settles) driver.settle();
      }
      warnings = live.hardware->simulation.warnings();
    });
  } catch (...) {
    live.hardware.reset();  // It holds part of a lesson.
    throw;
  }
  for (std::string& warning : warnings) {
    if (live.warned_of.insert(warning).second) warnings_.push_back(std::move(warning));
  }
}

Session::Live& Session::settled() {
  if (!live_) throw InputError("nothing has been learned; call `learn` or `load` first");
  Live& live = *live_;
  if (live.has_pending_lessons()) add_pending_lessons();
  if (!live.hardware || live.hardware->lessons_learned < live.lessons.size()) simulate_lessons();
  return live;
}

void Session::settle() { settled(); }

}  // namespace tapline
