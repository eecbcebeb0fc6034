#include "sim/tlm/stream_engine.hpp"

#include <fmt/format.h>

namespace tapline {
namespace {

/// With no script, nothing says that the frames to come are black and white.
Bits pixel_bits_of(const Experiment& experiment) {
  return experiment.workload->script.empty() ? experiment.chosen_pixel_bits.value_or(Bits{8})
                                             : experiment.pixel_bits();
}

FrameStore& store_at(const Experiment& experiment, std::size_t net) {
  return experiment.workload->stores.of_size(experiment.netlist.nets[net].shape.bytes());
}

/// Shares a frame's cycles out among its words.
class WordPace {
 public:
  WordPace(Cycles cycles, std::size_t words)
      : each_(cycles.count / words), spare_(cycles.count % words), words_(words) {}

  Cycles next() {
    owed_ += spare_;
    if (owed_ < words_) return Cycles{each_};
    owed_ -= words_;
    return Cycles{each_ + 1};
  }

 private:
  std::uint64_t each_;
  std::uint64_t spare_;
  std::uint64_t words_;
  std::uint64_t owed_ = 0;
};

}  // namespace

StreamEngine::StreamEngine(const sc_core::sc_module_name& name, Experiment experiment, std::size_t fifo_words,
                           const EdgeCounter& edges)
    : sc_core::sc_module(name),
      experiment_(std::move(experiment)),
      packing_{experiment_.word_bits, pixel_bits_of(experiment_)},
      overhead_(rtl::stream_cycles({netlist(), Result{}, packing_.pixel_bits}, packing_.word_bits)),
      replying_terminal_(rtl::replying_terminal(netlist()).name),
      is_scored_(netlist().nets[rtl::replying_terminal(netlist()).net].scored),
      cs_store_(store_at(experiment_, netlist().cs)),
      us_store_(store_at(experiment_, netlist().us)),
      replies_store_(store_at(experiment_, rtl::replying_terminal(netlist()).net)),
      system_("system", netlist(), experiment_.workload->stores,
              {.clock = ClockOptions{.period = Picoseconds{0}, .patience = TestBench::patience},
               .pixel_bits = packing_.pixel_bits,
               .seed = experiment_.workload->seed}),
      bench_("bench", system_.terminals()),
      driver_(netlist(), bench_),
      edges_(edges),
      commands_(fifo_words, packing_.word_bytes()),
      replies_(fifo_words, packing_.word_bytes()) {
  system_.load(experiment_.past.modules, experiment_.past.file);
  driver_.free_unheld_frames(experiment_.workload->stores, {&system_});
  SC_HAS_PROCESS(StreamEngine);
  SC_THREAD(run);
}

void StreamEngine::catch_up(Cycles edge) {
  horizon_ = std::max(horizon_, edge);
  while (can_go_on()) {
    wake();
    sc_core::wait(paused_);
  }
}

void StreamEngine::flush(Cycles edge) {
  commands_.clear();
  replies_.clear();
  flushed_on_ = edge;
  fault_ = Fault::none;
  done_on_ = fault_on_ = EdgeCounter::never;
  wake();
}

void StreamEngine::reset(Cycles edge) {
  flush(edge);
  horizon_ = edge;
  resets_ = true;
}

void StreamEngine::acknowledge_done(Cycles edge) {
  const bool will_be_done = !in_command_ && fault_ == Fault::none && edge < edge_;
  if (done_on_ <= edge) done_on_ = will_be_done ? edge_ : EdgeCounter::never;
}

void StreamEngine::acknowledge_fault(Cycles edge) {
  if (fault_on_ <= edge) fault_on_ = EdgeCounter::never;
}

void StreamEngine::run() {
  for (;;) {
    try {
      if (flushed_on_) restart();
      while (run_command()) {
      }
      continue;
    } catch (const sc_core::sc_unwind_exception&) {
      throw;
    } catch (const std::exception& error) {
      failure_ = fmt::format("{}: {}", get_parent_object()->name(), error.what());
    }
    halt(Fault::failed);
    SC_REPORT_ERROR("/tapline/failed", failure_.c_str());
    wait_for(Need::flush);
  }
}

void StreamEngine::restart() {
  const Cycles edge = *std::exchange(flushed_on_, std::nullopt);
  in_command_ = false;
  // A flush cannot cut a step short.
  edge_ = resets_ ? edge : std::max(edge_, edge);
  if (!std::exchange(resets_, false)) return;
  full_ = false;
  if (std::exchange(step_cycles_, {}) == Cycles{}) return;
  driver_.clear();
  if (experiment_.past.modules.empty()) system_.forget();
  refusals_ = count_refusals();
}

void StreamEngine::halt(Fault fault) {
  if (flushed_on_) return;
  fault_ = fault;
  fault_on_ = edge_;
}

bool StreamEngine::can_go_on() const {
  if (flushed_on_) return true;
  switch (need_) {
    case Need::word:
      return !commands_.is_empty();
    case Need::room:
      return !replies_.is_full();
    case Need::time:
      return edge_ <= horizon_ || edges_.is_within_quantum(edge_);
    default:
      return need_ == Need::nothing;
  }
}

bool StreamEngine::wait_for(Need need) {
  need_ = need;
  while (!can_go_on()) {
    paused_.notify();
    need == Need::time ? edges_.wait_for(edge_, wake_) : sc_core::wait(wake_);
  }
  need_ = Need::nothing;
  return !flushed_on_;
}

bool StreamEngine::run_command() {
  if (!wait_for(Need::word)) return false;
  // A command that came in time means that the engine did not run out after all.
  if (done_on_ == edge_ && commands_.readable_from() <= edge_) done_on_ = EdgeCounter::never;
  in_command_ = true;
  packed_.resize(packing_.word_bytes());
  if (!take(packed_, rtl::StreamCycles::header)) return false;
  const std::optional<stream::Command> command = stream::command_of(packed_[0]);
  if (!command) {
    halt(Fault::bad_command);
    SC_REPORT_WARNING("/tapline/bad command",
                      fmt::format("{}: the header {:#04x} is reserved; commands are refused until a flush",
                                  get_parent_object()->name(), packed_[0])
                          .c_str());
    return wait_for(Need::flush);
  }

  const bool brief = (packed_[0] & stream::brief_request) != 0 && is_scored_;
  Token cs{mode_of(*command), cs_content_of(*command)};
  Token us{cs.mode};
  if (cs.is_frame() && !take_frame(cs_store_, overhead_.cs, cs)) return false;
  if (has_us(*command)) {
    if (!take_frame(us_store_, overhead_.us, us)) return false;
  } else if (cs.mode == Mode::learn && (&cs_store_ == &us_store_ || !cs.is_frame())) {
    us = cs;
  }

  edge_ += rtl::StreamCycles::start;
  if (!wait_for(Need::time) || !give_replies(step(cs, us), brief)) return false;
  in_command_ = false;
  done_on_ = std::min(done_on_, edge_);
  return true;
}

const Outcome& StreamEngine::step(const Token& cs, const Token& us) {
  const CycleCounts before = driver_.counts();
  if (us.mode == Mode::clear) {
    driver_.clear();
    full_ = false;
    // Only the last step of a clear is answered, but the Verilog spends as long on the others.
    const Steps silent = driver_.counts().overhead.steps - before.overhead.steps - Steps{1};
    edge_ += silent.count * (rtl::StreamCycles::start + rtl::StreamCycles::header + rtl::StreamCycles::turn);
  } else {
    driver_.step(cs, us);
  }
  if (us.mode != Mode::recall) {
    const std::uint64_t earlier = std::exchange(refusals_, count_refusals());
    full_ = full_ || refusals_ > earlier;
  }
  const Cycles cycles = driver_.counts().cycles - before.cycles;
  edge_ += cycles;
  step_cycles_ += cycles;
  return bench_.outcome();
}

std::uint64_t StreamEngine::count_refusals() const {
  std::uint64_t refusals = 0;
  for (std::size_t number = 0; number < netlist().modules.size(); ++number) {
    if (const Behaviour* behaviour = system_.behaviour(number)) refusals += behaviour->refusals();
  }
  return refusals;
}

bool StreamEngine::take(std::span<std::uint8_t> bytes, Cycles cycles) {
  WordPace pace(cycles, bytes.size() / packing_.word_bytes());
  for (std::size_t at = 0; at < bytes.size(); at += packing_.word_bytes()) {
    if (commands_.is_empty() && !wait_for(Need::word)) return false;
    edge_ = std::max(edge_, commands_.readable_from()) + pace.next();
    commands_.pop(&bytes[at], edge_);
  }
  return true;
}

bool StreamEngine::take_frame(FrameStore& store, Cycles cycles, Token& token) {
  packed_.resize(packing_.bytes(store.pixels()));
  if (!take(packed_, cycles)) return false;
  pixels_.resize(store.pixels());
  packing_.unpack(packed_, pixels_);
  token.content = Content::frame;
  token.frame = store.intern_temporary(pixels_);
  return true;
}

bool StreamEngine::give(std::span<const std::uint8_t> bytes, Cycles cycles) {
  WordPace pace(cycles, bytes.size() / packing_.word_bytes());
  for (std::size_t at = 0; at < bytes.size(); at += packing_.word_bytes()) {
    if (replies_.is_full() && !wait_for(Need::room)) return false;
    edge_ = std::max(edge_, replies_.writable_from()) + pace.next();
    replies_.push(&bytes[at], edge_);
  }
  return true;
}

bool StreamEngine::give_reply(Content content, FrameId frame, bool more) {
  packed_.assign(packing_.word_bytes(), 0);
  packed_[0] = stream::ReplyHeader{content, more, full_}.byte();
  if (flushed_on_ || !give(packed_, rtl::StreamCycles::header)) return false;
  if (content == Content::frame) {
    packed_.resize(packing_.bytes(reply_pixels()));
    packing_.pack(replies_store_[frame], packed_);
    if (!give(packed_, overhead_.reply)) return false;
  }
  edge_ += rtl::StreamCycles::turn;
  return true;
}

bool StreamEngine::give_brief_reply(const Token& token) {
  packed_.assign(packing_.word_bytes() + packing_.brief_bytes(), 0);
  packed_[0] = stream::ReplyHeader{.content = token.content, .full = full_, .brief = true}.byte();
  const bool has_score = token.is_frame() || token.label != no_label;
  stream::Packing::pack_brief({token.label, has_score ? token.best : 0},
                              std::span{packed_}.subspan(packing_.word_bytes()));
  if (flushed_on_ || !give(packed_, Cycles{packed_.size() / packing_.word_bytes()})) return false;
  edge_ += rtl::StreamCycles::turn;
  return true;
}

bool StreamEngine::give_replies(const Outcome& outcome, bool brief) {
  if (replying_terminal_ != "sets") {
    const Token& token = replying_terminal_ == "answer" ? outcome.answer : outcome.out;
    return brief ? give_brief_reply(token) : give_reply(token.content, token.frame, false);
  }
  if (outcome.set.empty()) return give_reply(outcome.why_no_set, no_frame, false);
  std::size_t left = outcome.set.size();
  return std::ranges::all_of(outcome.set, [&](FrameId frame) {
    return give_reply(frame == no_frame ? Content::end : Content::frame, frame, --left > 0);
  });
}

}  // namespace tapline
