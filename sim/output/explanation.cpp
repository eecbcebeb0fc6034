#include "sim/output/explanation.hpp"

#include <fmt/format.h>

#include "sim/io/atomic_file.hpp"
#include "sim/output/entry_view.hpp"
#include "sim/text/columns.hpp"

namespace tapline {
namespace {

/// For a table that is too wide: each step becomes a block, with a line a column.
std::string in_blocks(const TextRows& rows) {
  const std::vector<std::string>& headings = rows.front();
  std::string text;
  for (const auto& row : std::span{rows}.subspan(1)) {
    TextRows lines;
    for (std::size_t column = 1; column < row.size(); ++column) {
      if (!row[column].empty()) lines.push_back({headings[column], row[column]});
    }
    text += fmt::format("  step {}\n{}", row.front(), aligned(lines, 4));
  }
  return text;
}

}  // namespace

Explanation::Explanation(const Experiment& experiment, FrameNames& names, Terminal terminal)
    : experiment_(experiment), table_(experiment.netlist, names), terminal_(terminal) {}

void Explanation::add(const StepRecord& step) {
  constexpr std::size_t most_rows = 200;
  if (step.entry != entry_ || rows_.size() > most_rows) print_rows();
  if (step.entry != entry_) {
    const Entry& entry = experiment_.workload->script[step.entry];
    heading_ = entry_ ? "" : fmt::format("{}\n{}\n\n", key_to_steps, key_to_frames);
    heading_ += fmt::format("{} {}\n", terminal_.styled(Style::bold, verb_of(entry)),
                            terminal_.styled(Style::faint, place_of(entry)));
    entry_ = step.entry;
  }
  if (rows_.empty()) rows_.push_back(table_.headings(step.mode));
  rows_.push_back(table_.row(step));
}

void Explanation::finish() { print_rows(); }

void Explanation::print_rows() {
  constexpr std::size_t widest_in_a_file = 160;
  if (rows_.empty()) return;
  const bool fits = aligned_width(rows_, 2) <= (terminal_.interactive ? terminal_.columns : widest_in_a_file);
  print_result(fmt::format("{}{}\n", heading_, fits ? aligned(rows_, 2) : in_blocks(rows_)));
  heading_.clear();
  rows_.clear();
}

}  // namespace tapline
