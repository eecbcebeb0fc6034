#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/output/entry_view.hpp"
#include "sim/output/explanation.hpp"
#include "sim/report/timeline.hpp"
#include "sim/text/columns.hpp"

namespace tapline {

/// The first steps of one script entry.
struct FirstSteps {
  TextRows rows;            ///< The headings, then the steps.
  std::uint64_t steps = 0;  ///< All that the entry took.
};

/// Watches a run, and then writes its `--report`. The page's size is bounded, and it says what it leaves out.
class RunReport {
 public:
  RunReport(const Experiment& experiment, FrameNames& names);

  std::vector<Observer*> observers() { return {&recorder_, &timeline_}; }
  std::string html(const std::string& title, const Result& result, const EntryViews& entries) const;

 private:
  void sample(const StepRecord& step);

  const Experiment& experiment_;
  StepTable table_;
  StepRecorder recorder_;
  Timeline timeline_;
  std::map<std::size_t, FirstSteps> samples_;  ///< By entry.
  std::map<Mode, std::size_t> entries_sampled_;
};

/// A short page for a notebook, with only the headline figures, the warnings and the script. It needs no
/// observer.
std::string brief_report(const Experiment& experiment, const Result& result, const EntryViews& entries);

}  // namespace tapline
