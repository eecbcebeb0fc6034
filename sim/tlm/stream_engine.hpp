#pragma once

#include <string>
#include <systemc>
#include <vector>

#include "sim/experiment/experiment.hpp"
#include "sim/rtl/stream_level.hpp"
#include "sim/run/driver.hpp"
#include "sim/run/test_bench.hpp"
#include "sim/tlm/edge_counter.hpp"
#include "sim/tlm/protocol.hpp"
#include "sim/tlm/word_fifo.hpp"
#include "topologies/elaborate/system.hpp"

namespace tapline {

/// A model of `tapline_stream` between two FIFOs. Its thread takes each command, steps the system, and writes
/// the reply. The system's edges take delta cycles. The engine adds them to its own count of edges, which
/// runs ahead of SystemC time, and waits only so that no step starts beyond the global quantum.
class StreamEngine final : public sc_core::sc_module {
 public:
  enum class Fault : std::uint8_t { none, bad_command, failed };

  StreamEngine(const sc_core::sc_module_name& name, Experiment experiment, std::size_t fifo_words,
               const EdgeCounter& edges);

  const Netlist& netlist() const { return experiment_.netlist; }
  const stream::Packing& packing() const { return packing_; }
  std::size_t reply_pixels() const { return replies_store_.pixels(); }
  WordFifo& commands() { return commands_; }
  WordFifo& replies() { return replies_; }

  /// Call it after changing a FIFO.
  void wake() {
    if (can_go_on()) wake_.notify();
  }
  void clock_changed() { wake_.notify(); }
  /// Waits, in no SystemC time, until the engine has done all that it can begin by this edge.
  void catch_up(Cycles edge);
  /// Fires each time that the engine has to wait.
  const sc_core::sc_event& paused() const { return paused_; }
  /// Empties the FIFOs, and drops the command in hand and any fault.
  void flush(Cycles edge);
  /// The same, and resets the system as `rst` does.
  void reset(Cycles edge);

  bool is_working(Cycles edge) const { return edge < edge_; }
  /// Whether it works, or has a command or part of one.
  bool is_busy(Cycles edge) const { return is_working(edge) || in_command_ || !commands_.is_empty(); }
  bool is_full() const { return full_; }
  /// After a fault it takes no more commands.
  Fault fault() const { return fault_; }
  /// Since the last reset.
  Cycles step_cycles() const { return step_cycles_; }

  // The edge on which it ran out of commands, and that of its fault. Each is `never` once it is acknowledged.
  Cycles done_on() const { return done_on_; }
  Cycles fault_on() const { return fault_on_; }
  void acknowledge_done(Cycles edge);
  void acknowledge_fault(Cycles edge);

 private:
  enum class Need : std::uint8_t { nothing, word, room, time, flush };

  void run();
  void restart();
  void halt(Fault fault);
  bool can_go_on() const;

  // Each of these returns false if a flush has interrupted it.
  bool wait_for(Need need);
  bool run_command();
  bool take(std::span<std::uint8_t> bytes, Cycles cycles);
  bool take_frame(FrameStore& store, Cycles cycles, Token& token);
  bool give(std::span<const std::uint8_t> bytes, Cycles cycles);
  bool give_reply(Content content, FrameId frame, bool more);
  bool give_brief_reply(const Token& token);
  bool give_replies(const Outcome& outcome, bool brief);

  const Outcome& step(const Token& cs, const Token& us);
  std::uint64_t count_refusals() const;

  Experiment experiment_;
  stream::Packing packing_;
  rtl::StreamCycles overhead_;
  std::string replying_terminal_;
  bool is_scored_;
  FrameStore& cs_store_;
  FrameStore& us_store_;
  FrameStore& replies_store_;
  System system_;
  TestBench bench_;
  Driver driver_;

  const EdgeCounter& edges_;
  WordFifo commands_;
  WordFifo replies_;
  std::vector<std::uint8_t> packed_;
  std::vector<std::uint8_t> pixels_;
  sc_core::sc_event wake_;
  sc_core::sc_event paused_;

  Cycles edge_;     ///< How far the engine has got.
  Cycles horizon_;  ///< How far any initiator has got.
  Need need_ = Need::nothing;
  bool in_command_ = false;
  std::optional<Cycles> flushed_on_;  ///< A flush that the thread has yet to see.
  bool resets_ = false;               ///< That flush is part of a reset.
  std::string failure_;  ///< Not a local, since SystemC never unwinds the stack of a waiting thread.
  Fault fault_ = Fault::none;
  Cycles done_on_ = EdgeCounter::never;
  Cycles fault_on_ = EdgeCounter::never;
  Cycles step_cycles_;
  std::uint64_t refusals_ = 0;
  bool full_ = false;
};

}  // namespace tapline
