#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "modules/core/random.hpp"
#include "sim/experiment/experiment.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {

struct Reply {
  std::string said;  ///< A pattern's name, or else the content: `end`, `unknown`...
  bool more = false;
  bool full = false;
  bool overflow = false;
  std::uint64_t cycle = 0;  ///< Of its last word.
  std::string frame;        ///< Its words, each a line of hex.
};

using Names = std::vector<std::string>;

/// An IDX file of 7x5 frames. Frames 0 to 7 are to be learned, and 8 to 15 are those with one pixel changed.
std::string frames_file(Random& random, bool grey);
/// Entries that learn, recall and predict those frames.
std::string random_script(Random& random);

/// Writes commands and reads replies by docs/verilog.md alone.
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
  void never_reset() { resets_first_ = false; }

  std::size_t command(unsigned header, FrameId cs = no_frame, FrameId us = no_frame);
  /// Queues the experiment's script. Given the simulator's `--json` of it, returns what the replies must say,
  /// by the number of the command.
  std::map<std::size_t, Names> play_script(const nlohmann::json& result);

  /// For a stream of bytes: all the commands, and the replies to each.
  std::vector<std::uint8_t> command_bytes() const;
  std::vector<std::vector<Reply>> read_replies(
      const std::function<std::vector<std::uint8_t>()>& next_word) const;

  /// Runs an export under Icarus Verilog, and returns the replies to each command.
  std::vector<std::vector<Reply>> run(const Sandbox& sandbox, const std::string& folder,
                                      bool stalls = true) const;

 private:
  /// Each line has a word's cycle, its `tlast` and its hex.
  std::vector<std::vector<Reply>> replies_in(const std::string& printed) const;
  /// Each a line of hex. Bits past the end of the frame are `padding`.
  std::string words_of(Pixels frame, bool padding) const;

  const Experiment& experiment_;
  std::string lines_;
  std::size_t words_ = 0;
  std::size_t commands_ = 0;
  std::optional<std::size_t> reset_at_;
  bool resets_first_ = true;
};

}  // namespace tapline::testing
