#pragma once

#include <optional>
#include <string>

#include "sim/output/step_table.hpp"
#include "sim/output/terminal.hpp"
#include "sim/text/columns.hpp"

namespace tapline {

/// Prints `--explain` while the simulation runs, a table at a time, so a long run needs no more memory.
class Explanation {
 public:
  Explanation(const Experiment& experiment, FrameNames& names, Terminal terminal);

  void add(const StepRecord& step);
  void finish();

 private:
  void print_rows();

  const Experiment& experiment_;
  StepTable table_;
  Terminal terminal_;
  std::optional<std::size_t> entry_;
  std::string heading_;  ///< Not yet printed.
  TextRows rows_;        ///< The headings, then the steps not yet printed.
};

}  // namespace tapline
