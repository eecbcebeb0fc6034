#include "sim/output/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "modules/core/text.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/output/entry_view.hpp"
#include "sim/output/scores.hpp"
#include "sim/text/columns.hpp"
#include "sim/text/numbers.hpp"

namespace tapline {
namespace {

template <typename Item, typename Text>
std::string first_of(const std::vector<Item>& items, std::size_t most, std::string_view separator,
                     const Text& text_of) {
  std::vector<std::string> parts;
  for (std::size_t at = 0; at < std::min(items.size(), most); ++at) parts.push_back(text_of(items[at]));
  if (items.size() > most) parts.push_back(fmt::format("…{} more", with_commas(items.size() - most)));
  return joined(parts, separator);
}

/// For a table that is too wide: each step becomes a block, with one line per column.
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

std::string_view step_legend(const Netlist& netlist) {
  if (const auto last = answering_module(netlist); last && netlist.modules[*last].kind->detects)
    return "The comparator gives the best label and its score. The detector gives each event.";
  if (VotingModules::of(netlist).networks.empty())
    return "Each answer follows from the earlier frames. The runner-up is the best of the other answers.";
  return "Each network shows its input → what it learns (#neuron) or recalls (@places). A vote is "
         "votes/voters.";
}

StepTable::StepTable(const Experiment& experiment, FrameNames& names)
    : netlist_(experiment.netlist),
      names_(names),
      voters_(VotingModules::of(netlist_)),
      origins_(experiment),
      stream_labels_(experiment.learned_streams().labels) {}

std::vector<std::string> StepTable::headings(Mode mode) const {
  std::vector<std::string> cells{"step", "cs"};
  if (mode == Mode::learn) cells.emplace_back("us");
  for (const VotingModules::Network& network : voters_.networks) cells.push_back(network.name);
  if (mode == Mode::learn) return cells;
  for (const VotingModules::Comparator& comparator : voters_.comparators) cells.push_back(comparator.name);
  if (netlist_.out) cells.emplace_back("out");
  return cells;
}

std::vector<std::string> StepTable::row(const StepRecord& step) const {
  std::vector<std::string> cells{std::to_string(step.position), token_cell(step, netlist_.cs)};
  if (step.mode == Mode::learn) cells.push_back(token_cell(step, netlist_.us));
  for (const VotingModules::Network& network : voters_.networks) cells.push_back(network_cell(step, network));
  if (step.mode == Mode::learn) return cells;
  for (const VotingModules::Comparator& comparator : voters_.comparators) {
    cells.push_back(vote_cell(step, comparator));
  }
  if (netlist_.out) cells.push_back(token_cell(step, *netlist_.out));
  return cells;
}

std::string StepTable::token_cell(const StepRecord& step, std::size_t net) const {
  const Token& token = step.nets[net].token;
  return token.content == Content::absent ? "" : names_.label(net, token.content, token.frame);
}

std::string StepTable::vote_cell(const StepRecord& step, const VotingModules::Comparator& comparator) const {
  const NetRecord& out = step.nets[comparator.out];
  std::string cell = token_cell(step, comparator.out);
  if (out.token.label < stream_labels_.size() && !out.token.is_frame()) {
    // Between its events, a detector only repeats the comparator's score.
    if (comparator.out == netlist_.answer) return cell;
    cell = shown_name(stream_labels_[out.token.label]);
  }
  if (comparator.votes_on_places && out.winner) cell += fmt::format("@{}", *out.winner);
  if (out.token.voters > 0) cell += fmt::format(", {}/{}", out.token.votes, out.token.voters);
  const std::string scores = score_words(score_on(netlist_, comparator.out), out.token, step.full_score);
  if (scores.empty()) return cell;
  const std::optional<Moment> moment = origins_.of(out.token.place);
  return fmt::format("{}, {}{}", cell, scores, moment ? ", from " + moment->text() : "");
}

std::string StepTable::network_cell(const StepRecord& step, const VotingModules::Network& network) const {
  constexpr std::size_t most_members = 12;
  const auto carries = [&](std::size_t net) { return step.nets[net].token.is_frame(); };
  if (!network.inputs.empty() && std::ranges::none_of(network.inputs, carries)) {
    return shown_content(Content::blank);
  }
  const NetRecord& out = step.nets[network.out];
  const std::string inputs =
      first_of(network.inputs, most_members, " ", [&](std::size_t net) { return token_cell(step, net); });
  const std::string answers = first_of(out.answers, most_members, ", ", [&](const RecordedAnswer& answer) {
    return answer_text(answer, network.out);
  });
  if (step.mode == Mode::learn) {
    return fmt::format("{} → {}{}", inputs, answers, out.winner ? fmt::format(" #{}", *out.winner) : "");
  }
  const bool is_set = std::ranges::any_of(out.answers, [](const RecordedAnswer& answer) {
    return answer.content == Content::frame || answer.content == Content::end;
  });
  return is_set ? fmt::format("{} → {{{}}}", inputs, answers) : fmt::format("{} → {}", inputs, answers);
}

std::string StepTable::answer_text(const RecordedAnswer& answer, std::size_t net) const {
  constexpr std::size_t most_places = 3;
  std::string label = names_.label(net, answer.content, answer.frame);
  const std::size_t shown = std::min(answer.place_count, most_places);
  for (std::size_t at = 0; at < shown; ++at)
    label += fmt::format("{}{}", at == 0 ? '@' : ',', answer.first_places[at]);
  return answer.place_count > shown ? fmt::format("{}+{}", label, answer.place_count - shown) : label;
}

Explanation::Explanation(const Experiment& experiment, FrameNames& names, Terminal terminal)
    : experiment_(experiment), table_(experiment, names), terminal_(terminal) {}

void Explanation::add(const StepRecord& step) {
  constexpr std::size_t most_rows = 200;
  if (step.entry != entry_ || rows_.size() > most_rows) print_rows();
  if (step.entry != entry_) {
    const Entry& entry = experiment_.workload->script[step.entry];
    heading_ = entry_ ? "" : fmt::format("{}\n{}\n\n", step_legend(experiment_.netlist), frame_legend);
    heading_ += fmt::format("{} {}\n", terminal_.styled(Style::bold, verb_of(entry)),
                            terminal_.styled(Style::faint, location_of(entry)));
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
