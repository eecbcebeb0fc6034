#include "sim/output/text_result.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/output/captions.hpp"
#include "sim/output/cost_tables.hpp"
#include "sim/output/pictures.hpp"
#include "sim/output/summary.hpp"
#include "sim/text/columns.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"

namespace tapline {
namespace {

constexpr std::size_t most_entries_printed = 40;
constexpr std::size_t most_names_in_a_line = 32;
constexpr std::size_t most_mistakes_printed = 10;
constexpr std::size_t most_lines_of_pictures = 200;

class EntryPrinter {
 public:
  EntryPrinter(const Workload& workload, const EntryViews& entries, const Terminal& terminal,
               bool with_pictures)
      : workload_(workload),
        entries_(entries),
        terminal_(terminal),
        picture_lines_left_(with_pictures ? most_lines_of_pictures : 0) {}

  std::string text_of(std::size_t number) {
    const Entry& entry = workload_.script[number];
    const bool learns = entries_.result(number) == nullptr;
    const std::size_t most_names = learns ? most_names_in_a_line / 2 : most_names_in_a_line;
    const EntryView view = entries_.view(number, most_names, most_names);
    std::string text = learns && after_learning_ ? "" : "\n";
    after_learning_ = learns;
    text += heading(entry, view);
    if (learns) return text;
    // A single row of measurements is not worth drawing.
    const bool has_pictures = !workload_.data || workload_.us_patterns->shape().height > 1;
    if (view.output && has_pictures && picture_lines_left_ > 0) text += pictures_of(number);
    text += fmt::format("  {}{}\n", view.outcome,
                        view.met == true ? "; " + terminal_.styled(Style::good, "as expected") : "");
    if (!view.advice.empty()) {
      text += in_columns({{view.advice}}, 2);
    } else {
      text += confusion_text(view.confusion);
      if (!view.mistakes.empty())
        text += aligned(entries_.view(number, 1, most_mistakes_printed).mistakes, 2);
    }
    if (view.met == false) {
      if (view.expected) text += fmt::format("  expected {}\n", view.expected->text());
      text += fmt::format("  {}\n", terminal_.styled(Style::bad, "unmet expect: " + view.difference));
    }
    return text;
  }

 private:
  /// The confusion matrix if it fits the terminal, or else a list of the mistakes. Empty if there are none.
  std::string confusion_text(const Confusion& confusion) const {
    constexpr std::size_t most_labels = 12;
    const std::string mistakes = commonest_mistakes(confusion);
    if (mistakes.empty()) return "";
    const TextRows rows = confusion_rows(confusion, most_labels);
    if (rows.empty() || aligned_width(rows, 2) > terminal_.columns)
      return fmt::format("  mistook {}\n", mistakes);
    return aligned(rows, 2, 1);
  }

  std::string heading(const Entry& entry, const EntryView& view) const {
    std::string text = terminal_.styled(Style::bold, verb_of(entry));
    if (view.input || !view.subject.empty())
      text += " " + (view.subject.empty() ? view.input->text() : view.subject);
    if (view.output) text += fmt::format(" → {}", terminal_.styled(Style::bold, view.output->text()));
    const std::string aside =
        fmt::format("({}{}{})", view.settings, view.settings.empty() ? "" : "; ", location_of(entry));
    return fmt::format("{}  {}\n", text, terminal_.styled(Style::faint, aside));
  }

  /// About two rows of pictures.
  std::string pictures_of(std::size_t number) {
    const std::size_t in_a_row = pictures_in_a_row(workload_.us_patterns->shape(), terminal_);
    const bool predicts = std::holds_alternative<Predict>(workload_.script[number].action);
    const std::size_t most = std::clamp<std::size_t>(in_a_row, 3, 12);
    const std::size_t cue = entries_.view(number, most, most).input->frames.size();
    const EntryView view = entries_.view(number, most, predicts ? most : 2 * most - std::min(cue, most));
    // Each answer of a prediction stands under the frame that it follows.
    std::string text = predicts
                           ? draw_strips({*view.input}, terminal_) + draw_strips({*view.output}, terminal_)
                           : draw_strips({*view.input, *view.output}, terminal_);
    picture_lines_left_ -= std::min<std::size_t>(picture_lines_left_, std::ranges::count(text, '\n'));
    return text;
  }

  const Workload& workload_;
  const EntryViews& entries_;
  const Terminal& terminal_;
  std::size_t picture_lines_left_;
  bool after_learning_ = false;
};

std::string table_text(const TextRows& rows, std::size_t first_number, const Terminal& terminal) {
  const std::string text = aligned(rows, 0, first_number);
  const std::size_t end_of_headings = text.find('\n');
  return fmt::format("\n{}{}", terminal.styled(Style::faint, text.substr(0, end_of_headings)),
                     text.substr(end_of_headings));
}

std::string closing_lines(const Experiment& experiment, const Result& result, const Summary& summary,
                          const Terminal& terminal) {
  std::string text = "\n" + duration_text(summary.hardware, result.cycles);
  if (summary.stored_bits_per_frame) {
    text +=
        fmt::format("; {} bits stored for each of {} learned", with_tenths(*summary.stored_bits_per_frame),
                    counted(summary.frames_learned.count, "frame"));
  }
  text += ".\n";
  for (const std::string& note : hardware_notes(experiment, summary.hardware)) text += note + "\n";
  if (summary.expectations == 0) return text;
  const std::string verdict = fmt::format("{} of {} met.", with_commas(summary.expectations_met),
                                          counted(summary.expectations, "expectation"));
  return text + terminal.styled(result.unmet_expectations == 0 ? Style::good : Style::bad, verdict) + "\n";
}

}  // namespace

std::string text_result(const Experiment& experiment, const Result& result, const EntryViews& entries,
                        const Terminal& terminal, bool with_pictures) {
  constexpr std::size_t most_modules = 12;
  std::string text = fmt::format("{}: {}\n", terminal.styled(Style::bold, printable(experiment.netlist.name)),
                                 design_summary(experiment));
  for (const std::string& note : scaling_notes(*experiment.workload)) text += note + "\n";
  for (const std::string& note : fitting_notes(experiment.netlist, result)) text += note + "\n";
  EntryPrinter printer(*experiment.workload, entries, terminal, with_pictures);
  for (const auto& [entry, left_out] : entries.abridged(most_entries_printed)) {
    text += left_out == 0
                ? printer.text_of(entry)
                : fmt::format("… {} more not shown; --json has every result\n", with_commas(left_out));
  }
  text += table_text(step_rows(result), 1, terminal);
  const Summary summary = summarise(experiment, result);
  text += table_text(module_rows(experiment, result, summary.hardware, most_modules), 2, terminal);
  text += table_text(hardware_rows(experiment, summary.hardware, most_modules), 2, terminal);
  return text + closing_lines(experiment, result, summary, terminal);
}

}  // namespace tapline
