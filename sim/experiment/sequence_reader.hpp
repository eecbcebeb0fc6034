#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/experiment/experiment.hpp"

namespace tapline {

/// Turns the ways of writing a sequence into frames, and remembers the sequences that have names.
class SequenceReader {
 public:
  SequenceReader(const Workload& workload, Inputs& inputs) : workload_(workload), inputs_(inputs) {}

  /// A null in a list becomes `no_frame`. Later entries can slice the result by `name`, if that is given.
  Sequence read(const Node& node, Patterns& patterns, const Node* name = nullptr);

  struct Part {
    Sequence frames;
    Excerpt source{};
  };
  /// The same for the CS, but `{lines: PATH}` gives a part for each line that is not empty, and `{data:
  /// NAME}` one for each recording.
  std::vector<Part> read_parts(const Node& node, const Node* name);

 private:
  struct Named {
    Sequence frames;
    const Patterns* patterns;
  };

  void remember(const Node* name, const Sequence& frames, const Patterns& patterns);
  std::vector<Part> read_lines(const Node& node, Patterns& patterns);
  std::vector<Part> read_data(const Node& node, Patterns& patterns);
  void append(Sequence& sequence, const Node& node, Patterns& patterns, const std::string& name);
  void append_text_file(Sequence& sequence, const Node& node, Patterns& patterns);
  void append_random(Sequence& sequence, const Node& node, Patterns& patterns, const std::string& name);
  void append_slice(Sequence& sequence, const Node& node, const Patterns& patterns);
  std::string read_text(const Node& path);
  /// Refuses a sequence or a script that would grow past its limit.
  void count_frames(const Sequence& sequence, std::uint64_t frames, const Node& node);

  const Workload& workload_;
  Inputs& inputs_;
  std::map<std::string, Named> named_;
  std::map<std::uint64_t, std::uint64_t> draws_;  ///< How often each random sequence has been asked for.
  std::uint64_t total_frames_ = 0;
};

/// Refuses a config whose sequences, as written, are plainly past a limit on frames or random codes. It makes
/// no frame, so it is quick and takes little room. Other faults are left to the reader.
void check_written_size(const Node& config, const Patterns& cs, const Patterns& us);

}  // namespace tapline
