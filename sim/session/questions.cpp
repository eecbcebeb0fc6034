// The calls of a `Session` that show a cue.
#include <fmt/format.h>

#include <algorithm>

#include "modules/core/limits.hpp"
#include "sim/session/live.hpp"

namespace tapline {
namespace {

Sequence frames_in(const std::vector<Token>& answers) {
  Sequence frames(answers.size());
  std::ranges::transform(answers, frames.begin(), &Token::frame);
  return frames;
}

}  // namespace

ArrayView Session::arranged(const ArrayView& cue) {
  return live_ ? cue.by_headings(live_->cs.encoding(), warnings_) : cue;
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
  refuse_if_listening(question, "listen");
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

}  // namespace tapline
