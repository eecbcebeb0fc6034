#include "sim/session/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <set>

#include "modules/core/limits.hpp"
#include "sim/experiment/pixel_width.hpp"
#include "sim/memory/memory_file.hpp"
#include "sim/patterns/data_file.hpp"
#include "sim/patterns/text_files.hpp"
#include "sim/run/driver.hpp"
#include "sim/run/simulation.hpp"
#include "sim/session/live_experiment.hpp"

namespace tapline {

/// What a system answers with.
enum class Answers : std::uint8_t { own_frames, paired_frames, labels };

namespace {

/// Gives the pixels of an array's frames, and none for a gap. They are valid until the next call.
auto pixels_in(const ArrayView& array, const Scales& scales, Clipping& clipping) {
  return [&array, scaler = FrameScaler(scales, array.name, clipping)](std::size_t position) mutable {
    return array.is_gap(position) ? Pixels{} : scaler.pixels_of(array.frame(position), position);
  };
}

bool has_grey(const ArrayView& array, const Scales& scales) {
  Clipping ignored;
  auto pixels_at = pixels_in(array, scales, ignored);
  for (std::size_t position = 0; position < array.frames(); ++position) {
    heartbeat();
    if (is_grey(pixels_at(position))) return true;
  }
  return false;
}

Sequence lesson_frames(const ArrayView& lesson, const Scales& scales, FrameStore& store, Clipping& clipping) {
  FrameScaler scaler(scales, lesson.name, clipping);
  Sequence frames(lesson.frames());
  for (std::size_t position = 0; position < frames.size(); ++position) {
    heartbeat();
    frames[position] = store.intern(scaler.pixels_of(lesson.frame(position), position));
  }
  return frames;
}

Sequence frames_in(const std::vector<Token>& answers) {
  Sequence frames(answers.size());
  std::ranges::transform(answers, frames.begin(), &Token::frame);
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

/// Destroying this loses nothing but the counts, since the lessons can be played again.
struct RunningSystem {
  explicit RunningSystem(const Experiment& experiment)
      : simulation(experiment, {}, heartbeat), driver(experiment.netlist, simulation) {
    driver.free_unheld_frames(experiment.workload->stores, {&simulation});
  }

  Simulation simulation;
  Driver driver;
  std::size_t lessons_learned = 0;
  bool holds_loop = false;  ///< It has been shown the loop's frames, and has not forgotten them.
};

struct Session::Live {
  struct Details {
    std::string label;
    Ending ending = Ending::marker;
    bool is_reading = false;   ///< One frame, learned between the steps of a loop.
    std::size_t position = 0;  ///< Of a reading, in the sequence that it continues.
    std::size_t entry = 0;     ///< In the script.
    bool settles_first = false;
    bool then_settles = false;
  };

  /// The calls of `step` since the last `clear` or other question.
  struct Loop {
    /// Enough that a design which forgets slowly hardly misses the older ones.
    static constexpr std::size_t most_recent = 128;

    std::deque<ArrayView> recent{};  ///< To be shown again if a lesson makes the hardware forget them.
    std::size_t readings = 0;        ///< In the sequence that the next reading continues.
    float clipped_novelty = 0;       ///< Of the last frame.
  };

  Live(Experiment made, Answers kind, Converter of_cs, std::optional<Converter> of_us)
      : experiment(std::move(made)), answers(kind), cs(std::move(of_cs)), us(std::move(of_us)) {
    experiment.chosen_pixel_bits = least_pixel_bits = experiment.pixel_bits();
  }

  Workload& workload() const { return *experiment.workload; }
  Converter& output() { return us ? *us : cs; }
  bool has_one_bit() const { return experiment.chosen_pixel_bits == Bits{1}; }
  bool has_pending_lessons() const { return lessons_in_script < lessons.size(); }
  void add_lesson(std::string label, Ending ending, std::size_t frames);
  void end_loop() {
    loop = {};
    if (hardware) hardware->holds_loop = false;
  }

  /// Its script has an entry for each sequence that has been turned into frames.
  Experiment experiment;
  Bits least_pixel_bits;  ///< For the design and its loaded memory, whatever the lessons are.
  Answers answers;
  Converter cs;
  std::optional<Converter> us;
  std::vector<Details> lessons;
  std::size_t lessons_in_script = 0;
  bool has_stale_frames = false;  ///< A scale has changed since the script was made.
  Clipping lesson_clipping;       ///< Not yet warned of.
  Steps frames_learned;
  std::set<std::string> warned_of;
  bool step_has_warned = false;
  Loop loop;
  std::optional<RunningSystem> hardware;
};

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

Session::Session(Node topology, const std::vector<Setting>& settings, const Registry& registry, Node scale)
    : scale_(std::move(scale)), registry_(registry) {
  config_.set("topology", std::move(topology));
  for (const Setting& setting : settings) {
    if (changes_workload(setting) && setting.key != "seed")
      setting.value.fail(
          "this is a key of a config's data or script; a live system takes its frames from arrays");
    apply_setting(config_, setting);
  }
  // The shape of the frames is not known yet. Any will do to find the mistakes in the settings.
  warnings_ = experiment_for(config_, registry_, Shape{4, 4}).netlist.warnings;
  if (!scale_.is_null()) stated_scales(scale_, scale_.children.size());
}

Session::~Session() = default;

Encoding Session::stated_encoding(Encoding encoding, Shape shape) const {
  if (!scale_.is_null()) encoding.scales = stated_scales(scale_, shape.pixels());
  return encoding;
}

void Session::arrange(ArrayLesson& lesson) {
  const Encoding unknown;
  lesson.frames = lesson.frames.by_headings(live_ ? live_->cs.encoding() : unknown, warnings_);
  if (lesson.us) lesson.us = lesson.us->by_headings(live_ ? live_->output().encoding() : unknown, warnings_);
}

ArrayView Session::arranged(const ArrayView& cue) {
  return live_ ? cue.by_headings(live_->cs.encoding(), warnings_) : cue;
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

template <typename Work>
void Session::drive(Steps most, Work work) {
  std::optional<RunningSystem>& hardware = live_->hardware;
  Simulation& simulation = hardware->simulation;
  const Steps start = simulation.steps_taken();
  try {
    const Kernel::Turn turn(simulation.kernel(), [&] {
      if (progress_) progress_(std::min(simulation.steps_taken() - start, most), most);
    });
    work(hardware->driver);
  } catch (...) {
    if (simulation.is_broken()) hardware.reset();
    throw;
  }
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

void Session::warn_of(const Clipping& clipping) {
  if (clipping.count > 0)
    warnings_.push_back(fmt::format("{}; values clipped in all: {}", clipping.first, clipping.count));
}

/// Each frame is made when the driver asks for it, and freed once no module holds it.
FrameSource Session::frames_of(const ArrayView& cue, Clipping& clipping) const {
  return {cue.frames(), [&store = live_->workload().patterns->frames(), &clipping, counted = std::size_t{0},
                         pixels_at = pixels_in(cue, live_->cs.scales(), clipping)](std::size_t at) mutable {
            const std::uint64_t clipped_before = clipping.count;
            const Pixels pixels = pixels_at(at);
            if (at < counted) clipping.count = clipped_before;  // A forecast may show its cue twice.
            counted = std::max(counted, at + 1);
            return pixels.empty() ? no_frame : store.intern_temporary(pixels);
          }};
}

/// Checks a cue, and readies the hardware for it.
void Session::prepare(std::span<const ArrayView> cues, OutputTerminal terminal, const char* question) {
  if (!live_) settled();
  Live& live = *live_;
  require_output(live.experiment.netlist, terminal, Location::in(question));
  for (const ArrayView& cue : cues) live.cs.check_cue(cue);
  if (live.has_pending_lessons()) add_pending_lessons();
  for (const ArrayView& cue : cues) {
    if (live.has_one_bit() && has_grey(cue, live.cs.scales())) allow_grey(cue.name);
  }
  settled();
}

template <typename Work>
Reply Session::ask(Steps most, Work work) {
  Reply reply;
  drive(most, [&](Driver& driver) {
    const Cycles start = driver.counts().cycles;
    work(driver, reply);
    reply.cycles = driver.counts().cycles - start;
  });
  return reply;
}

void Session::add_output(Reply& reply, const Sequence& frames, bool may_be_gaps) const {
  const Patterns& patterns = *live_->workload().us_patterns;
  if (live_->answers != Answers::labels) {
    reply.frames = live_->output().numbers_of(frames, patterns.frames(), may_be_gaps);
    return;
  }
  for (const FrameId frame : frames) reply.labels.push_back(patterns.name_of(frame).value_or(""));
}

template <typename Question>
Reply Session::ask_about(const ArrayView& cue, Steps more_steps, Question question) {
  live_->end_loop();
  Clipping clipping;
  Reply result = ask(Steps{cue.frames()} + more_steps, [&](Driver& driver, Reply& reply) {
    const Sequence output = question(driver, frames_of(cue, clipping), reply);
    add_output(reply, output, !reply.answers.empty());
    if (!reply.frames) return;
    const Patterns& us = *live_->workload().us_patterns;
    reply.output = Preview::of(output.size(), us.shape(), [&](std::size_t at) {
      return output[at] == no_frame ? Pixels{} : us.frames()[output[at]];
    });
  });
  Clipping ignored;
  result.cue = Preview::of(cue.frames(), live_->workload().patterns->shape(),
                           pixels_in(cue, live_->cs.scales(), ignored), result.stop.has_value());
  warn_of(clipping);
  return result;
}

Reply Session::recall(const ArrayView& given, std::optional<Steps> steps) {
  const ArrayView cue = arranged(given);
  if (steps > Steps{limits::sequence_frames})
    throw InputError(fmt::format("steps: expected a whole number from 0 to {}", limits::sequence_frames));
  prepare({&cue, 1}, OutputTerminal::out, "recall");
  const Steps most = steps.value_or(live_->frames_learned);
  return ask_about(cue, most, [&](Driver& driver, const FrameSource& shown, Reply& reply) {
    Sequence output;
    reply.stop = driver.forecast(shown, most, output,
                                 steps ? live_->hardware->simulation.forecasts() : Forecasts::never);
    return output;
  });
}

Reply Session::predict(const ArrayView& given) {
  const ArrayView cue = arranged(given);
  prepare({&cue, 1}, OutputTerminal::answer, "predict");
  return ask_about(cue, {}, [&](Driver& driver, const FrameSource& shown, Reply& reply) {
    reply.answers = driver.predict(shown);
    for (std::size_t position = 0; position < cue.frames(); ++position)
      reply.answers[position].novelty += clipped_novelty(live_->cs.scales(), cue.frame(position));
    return frames_in(reply.answers);
  });
}

Reply Session::list(const ArrayView& given) {
  const ArrayView cue = arranged(given);
  prepare({&cue, 1}, OutputTerminal::sets, "list");
  return ask_about(cue, {}, [](Driver& driver, const FrameSource& shown, Reply& /*reply*/) {
    Sequence set = driver.list(shown, std::nullopt);
    std::erase(set, no_frame);
    return set;
  });
}

Reply Session::classify(std::span<const ArrayView> cues, double quiet_share, bool with_scores) {
  if (live_ && live_->answers != Answers::labels)
    throw InputError("this system has learned no labels; give `learn` a `label`");
  std::vector<ArrayView> unpadded(cues.size());
  std::ranges::transform(cues, unpadded.begin(),
                         [this](const ArrayView& cue) { return arranged(cue).without_padding(); });
  prepare(unpadded, OutputTerminal::answer, "classify");
  Steps most;
  double values = 0;
  for (const ArrayView& cue : unpadded) {
    most += Steps{cue.frames() + 2};
    values += static_cast<double>(cue.numbers().size());
  }
  live_->end_loop();
  Clipping clipping;
  Reply result = ask(most, [&](Driver& driver, Reply& reply) {
    for (const ArrayView& cue : unpadded) {
      const std::uint64_t clipped_before = clipping.count;
      reply.answers.push_back(driver.predict(frames_of(cue, clipping), Reads::last).back());
      for (std::size_t position = 0; clipping.count > clipped_before && position < cue.frames(); ++position) {
        reply.answers.back().novelty +=
            clipped_novelty(live_->cs.scales(), cue.frame(position)) / static_cast<float>(cue.frames());
      }
      add_output(reply, {reply.answers.back().frame}, true);
      if (!with_scores) continue;
      auto& scores = reply.scores.emplace_back();
      for (const auto& [label, score] : live_->hardware->simulation.scores())
        scores.emplace_back(live_->workload().us_patterns->name_of(label).value_or(""), score);
    }
  });
  if (static_cast<double>(clipping.count) > quiet_share * values) warn_of(clipping);
  return result;
}

void Session::resume_loop() {
  Driver& driver = live_->hardware->driver;
  // An open sequence of readings began with a clear, and another would end it.
  if (live_->loop.readings == 0) driver.clear();
  Clipping warned_of;
  for (const ArrayView& frame : live_->loop.recent) driver.show(frames_of(frame, warned_of)[0]);
  live_->hardware->holds_loop = true;
}

Reply Session::step(const ArrayView* frame) {
  std::optional<ArrayView> rearranged;
  if (frame != nullptr && !frame->layout.headings.empty()) frame = &rearranged.emplace(arranged(*frame));
  // Any later frame may be grey, and the hardware cannot be rebuilt in the middle of a loop.
  if (live_ && config_.find("pixel_bits") == nullptr) {
    live_->least_pixel_bits = Bits{8};
    if (live_->has_one_bit()) allow_grey("");
  }
  prepare({frame, frame == nullptr ? 0U : 1U}, OutputTerminal::answer, "step");
  Live::Loop& loop = live_->loop;
  Clipping clipping;
  Reply result = ask(Steps{1}, [&](Driver& driver, Reply& reply) {
    const auto give = [&](const Token& answer) {
      reply.answers = {answer};
      add_output(reply, {answer.frame}, false);
    };
    if (!live_->hardware->holds_loop) {
      resume_loop();
      // A lesson may have ended with these very frames, and its end marker is no forecast.
      if (frame && !loop.recent.empty() && live_->hardware->simulation.forecasts() != Forecasts::never)
        give(driver.peek().answer);
    }
    const Outcome& outcome = frame ? driver.show(frames_of(*frame, clipping)[0]) : driver.next();
    if (reply.answers.empty()) give(outcome.answer);
    // An answer speaks of the frames before this step.
    const float clipped = clipping.count > 0 ? clipped_novelty(live_->cs.scales(), frame->frame(0)) : 0;
    reply.answers.front().novelty += std::exchange(loop.clipped_novelty, clipped);
  });
  if (frame == nullptr) loop = {};
  if (frame != nullptr) loop.recent.push_back(frame->copy());
  if (loop.recent.size() > Live::Loop::most_recent) loop.recent.pop_front();
  if (clipping.count > 0 && !std::exchange(live_->step_has_warned, true))
    warnings_.push_back(clipping.first + "; later steps will not warn of this");
  return result;
}

void Session::clear() {
  if (live_) live_->end_loop();
}

Result Session::costs() {
  const Live& live = settled();
  Result result;
  drive({}, [&](const Driver& driver) {
    static_cast<CycleCounts&>(result) = driver.counts();
    live.hardware->simulation.add_modules(result);
  });
  return result;
}

const Experiment& Session::experiment() { return settled().experiment; }

const Encoding& Session::encoding() { return settled().cs.encoding(); }

std::vector<std::string> Session::labels() {
  const Live& live = settled();
  std::vector<std::string> names;
  if (live.answers != Answers::labels) return names;
  for (auto& [name, frame] : live.workload().us_patterns->all()) names.push_back(std::move(name));
  return names;
}

ArrayLayout& Session::reply_form() { return settled().output().form(); }

void Session::save(const std::function<void(std::string_view)>& sink) {
  const Live& live = settled();
  std::vector<State> states;
  drive({}, [&](const Driver& /*driver*/) { states = live.hardware->simulation.states(); });
  write_memory(live.experiment, std::move(states), sink);
}

void Session::start_from(Experiment experiment) {
  const Past& past = experiment.past;
  const Workload& workload = *experiment.workload;
  Answers answers = workload.us_patterns == workload.patterns ? Answers::own_frames : Answers::paired_frames;
  if (std::ranges::any_of(past.sequences, &StoredSequence::has_label)) answers = Answers::labels;
  const Shape shape = workload.patterns->shape();
  Converter cs = scale_.is_null() ? Converter::of_memory(shape, past.encoding)
                                  : Converter(shape, stated_encoding(past.encoding, shape));
  std::optional<Converter> us;
  if (answers == Answers::paired_frames)
    us = Converter::of_memory(workload.us_patterns->shape(), past.us_encoding);
  auto live = std::make_unique<Live>(std::move(experiment), answers, std::move(cs), std::move(us));
  for (const StoredSequence& sequence : live->experiment.past.sequences)
    live->frames_learned += Steps{sequence.cs.size()};
  live->hardware.emplace(live->experiment);
  live_ = std::move(live);
}

void Session::load_file(const std::string& path) {
  start_from(experiment_from_memory(config_, registry_, path));
}

void Session::load_bytes(std::string_view bytes) {
  start_from(experiment_from_memory(config_, registry_, bytes, "the saved system"));
}

}  // namespace tapline
