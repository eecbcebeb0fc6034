#pragma once

#include <string>
#include <vector>

#include "sim/experiment/experiment.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {

struct Reply {
  std::string said;  ///< A pattern's name, or else the content: `end`, `unknown`...
  bool more = false;
  bool full = false;
  bool overflow = false;
  std::uint64_t cycle = 0;  ///< Of its last word.
};

/// Drives an exported `tapline_stream` by docs/stream.md alone, under Icarus Verilog.
class StreamHost {
 public:
  /// The experiment gives the frames, the width of a word and the longest delay.
  explicit StreamHost(const Experiment& experiment) : experiment_(experiment) {}

  /// These queue commands. A number that they return is that of the first step of recall.
  void learn(const StoredSequence& sequence);
  std::size_t cue(const Sequence& frames);
  std::size_t gap() { return command(0x04); }
  std::size_t next() { return command(0x54); }
  void reset() { reset_at_ = words_; }

  /// The replies to each command.
  std::vector<std::vector<Reply>> run(const Sandbox& sandbox, const std::string& folder,
                                      bool stalls = true) const;

 private:
  std::size_t command(unsigned header, FrameId cs = no_frame, FrameId us = no_frame);
  /// Each a line of hex. Bits past the end of the frame are `padding`.
  std::string words_of(Pixels frame, bool padding) const;

  const Experiment& experiment_;
  std::string lines_;
  std::size_t words_ = 0;
  std::size_t commands_ = 0;
  std::optional<std::size_t> reset_at_;
};

}  // namespace tapline::testing
