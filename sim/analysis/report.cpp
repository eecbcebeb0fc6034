#include "sim/analysis/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "modules/core/limits.hpp"
#include "sim/text/columns.hpp"
#include "sim/text/json.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"
#include "topologies/config/unicode.hpp"

namespace tapline {
namespace {

constexpr std::size_t most_rows_listed = 10;
constexpr std::size_t most_names_listed = 8;
constexpr std::size_t most_letters = 24;

bool is_letter(const std::string& name) { return is_utf8(name) && characters_of(name).size() == 1; }

/// A network comes with a delay line, and they share a gate and a comparator.
std::string networks_for(std::string_view design, Distance networks) {
  if (2 * std::uint64_t{networks} + 2 > limits::modules) {
    return fmt::format("{} for {}, which is more than a netlist may hold", networks, design);
  }
  return fmt::format("{0}; {1} needs --set networks={0}", networks, design);
}

std::string delays_text(const Delays& delays) {
  if (delays.size() > 2 && delays.back() == delays.size()) return fmt::format("1..{}", delays.size());
  return fmt::format("[{}]", fmt::join(delays, ","));
}

class ReportText {
 public:
  explicit ReportText(const AnalysisReport& report)
      : report_(report),
        analysis_(report.analysis),
        is_text_(std::ranges::all_of(report.names(0, 0, 100), is_letter)) {}

  std::string text() const {
    TextRows rows{
        {"learned", fmt::format("{}, {}, {}", counted(report_.sequences.size(), "sequence"),
                                counted(report_.frames(), "frame"), counted(analysis_.patterns, "pattern"))},
        {"degree", degree()},
        {"networks needed", needed()}};
    if (const auto& unfinished = analysis_.needed.unfinished; !unfinished.empty()) {
      rows.push_back({"", "but no number of networks lets mann recall the last step of " + some(unfinished)});
    }
    add_choice(rows);
    if (analysis_.ambiguity) rows.push_back({"ambiguous steps", ambiguity()});
    if (const Instance* module = report_.unknown_rule) {
      rows.push_back(
          {"ambiguous steps", fmt::format("not known, since {} ({}) does not work as in mann or tagged",
                                          module->name, printable(module->kind->name))});
    }
    rows.push_back({"identifying cues", cues()});
    return in_columns(rows) + examples() + identities();
  }

 private:
  /// Writes names as a script would. `names` is the start of a run of `length` frames, or else its end.
  std::string spelling(std::span<const std::string> names, std::size_t length, bool is_start = true) const {
    const bool letters = is_text_ && std::ranges::all_of(names, is_letter);
    if (!letters && names.size() > most_names_listed)
      names = is_start ? names.first(most_names_listed) : names.last(most_names_listed);
    std::string text = printable(letters ? fmt::format("\"{}\"", fmt::join(names, ""))
                                         : fmt::format("[{}]", fmt::join(names, ", ")));
    if (names.size() == length) return text;
    return is_start ? text + "..." : "..." + text;
  }

  std::string run(std::size_t sequence, std::size_t start, std::size_t length) const {
    return spelling(report_.names(sequence, start, std::min(length, most_letters)), length);
  }
  std::string whole(std::size_t sequence) const {
    return run(sequence, 0, report_.sequences[sequence]->cs.size());
  }

  /// A count of sequences, and the first few.
  std::string some(const std::vector<std::size_t>& sequences) const {
    std::vector<std::string> shown;
    for (std::size_t at = 0; at < std::min<std::size_t>(sequences.size(), 3); ++at)
      shown.push_back(whole(sequences[at]));
    return fmt::format("{} ({}{})", counted(sequences.size(), "sequence"), fmt::join(shown, ", "),
                       shown.size() < sequences.size() ? " and others" : "");
  }

  std::string degree() const {
    if (analysis_.degree) return networks_for("tagged", *analysis_.degree);
    return fmt::format("none: no cue can finish {}, since the same frames also occur with another successor",
                       some(analysis_.unfinished));
  }

  std::string needed() const {
    const auto& networks = analysis_.needed.networks;
    if (!networks) return "no number of networks is enough for mann";
    if (analysis_.needed.settled) return networks_for("mann", *networks);
    return fmt::format("at least {} for mann; the search stopped there, so raise --effort to go further",
                       *networks);
  }

  void add_choice(TextRows& rows) const {
    const Distance longest = analysis_.longest_delay;
    if (!analysis_.choice) {
      const Distance needed = analysis_.needed.networks.value_or(endless);
      std::string why = fmt::format("no set of delays up to {} is enough", longest);
      if (needed == endless) why = "no set of delays is enough";
      if (needed <= longest) why = "not known, as the search for the networks needed stopped";
      if (needed > longest && needed <= longest_chosen_delay)
        why += fmt::format("; --longest-delay must be {} or more", needed);
      rows.push_back({"fewest delays", why});
      return;
    }
    const auto& [delays, proven, steps] = *analysis_.choice;
    rows.push_back(
        {"fewest delays",
         fmt::format("{} of the delays up to {}, {}; mann needs --set 'delays={}'", delays.size(), longest,
                     proven ? "proven smallest" : "not proven smallest", delays_text(delays))});
    rows.push_back(
        {"", fmt::format("and a cue of {}, which fits before {} of the {}", counted(delays.back(), "frame"),
                         with_commas(steps), counted(analysis_.steps, "step"))});
  }

  std::string ambiguity() const {
    const Ambiguity& found = *analysis_.ambiguity;
    return fmt::format("{} of {} ({}), for {} with delays {}", with_commas(found.ambiguous),
                       with_commas(found.steps), percent(found.ambiguous, found.steps), report_.design(),
                       delays_text(found.delays));
  }

  std::string cues() const {
    std::vector<std::size_t> without;
    Distance longest = 0;
    for (std::size_t sequence = 0; sequence < analysis_.identities.size(); ++sequence) {
      const std::optional<Distance>& cue = analysis_.identities[sequence].cue;
      longest = std::max(longest, cue.value_or(0));
      if (!cue) without.push_back(sequence);
    }
    if (!without.empty())
      return fmt::format("none for {}, since the same frames also occur inside another", some(without));
    return fmt::format("at most {}; tracker replays each sequence from its cue, with 1 network",
                       counted(longest, "frame"));
  }

  std::string successor(FrameId frame) const {
    const std::optional<std::string> name = report_.successor_name(frame);
    return name ? "\"" + printable(*name) + "\"" : "end";
  }

  std::string examples() const {
    if (!analysis_.ambiguity || analysis_.ambiguity->first.empty()) return "";
    const std::size_t length = analysis_.ambiguity->delays.back();
    TextRows rows{{"sequence", "position", "context", "right", "rivals"}};
    for (const AmbiguousStep& step : analysis_.ambiguity->first) {
      std::vector<std::string> rivals;
      for (std::size_t at = 0; at < std::min(step.rivals.size(), most_names_listed); ++at)
        rivals.push_back(successor(step.rivals[at]));
      if (rivals.size() < step.rivals.size())
        rivals.push_back(fmt::format("and {} more", step.rivals.size() - rivals.size()));
      rows.push_back({std::to_string(step.sequence), std::to_string(step.position),
                      spelling(report_.context(step, std::min(length, most_letters)), length, false),
                      successor(step.right), fmt::format("{}", fmt::join(rivals, " "))});
    }
    return "\nThe first ambiguous steps\n" + in_columns(rows, 2);
  }

  std::string identities() const {
    TextRows rows{{"sequence", "begins", "shortest cue", "shortest fragment"}};
    const std::size_t shown = std::min(analysis_.identities.size(), most_rows_listed);
    for (std::size_t sequence = 0; sequence < shown; ++sequence) {
      const auto& [cue, fragment] = analysis_.identities[sequence];
      rows.push_back({std::to_string(sequence), whole(sequence),
                      cue ? fmt::format("{} ({})", run(sequence, 0, *cue), *cue) : "none",
                      fragment ? fmt::format("{} at {}", run(sequence, fragment->start, fragment->length),
                                             fragment->start)
                               : "none"});
    }
    const std::size_t more = analysis_.identities.size() - shown;
    return "\nWhat identifies each sequence\n" + in_columns(rows, 2) +
           (more > 0 ? fmt::format("  and {} more; --json lists all\n", with_commas(more)) : "");
  }

  const AnalysisReport& report_;
  const Analysis& analysis_;
  bool is_text_;  ///< Judged by the first frames, so that a run of one-digit indices is not spelt as a word.
};

void write_ambiguity(JsonWriter& json, const AnalysisReport& report, const Ambiguity& ambiguity) {
  json.add("design", report.design());
  json.key("delays").list(ambiguity.delays);
  json.add("steps", ambiguity.steps);
  json.add("ambiguous", ambiguity.ambiguous);
  json.key("first").list(ambiguity.first, [&](const AmbiguousStep& step) {
    json.object([&] {
      json.add("sequence", step.sequence);
      json.add("position", step.position);
      json.key("context").list(report.context(step, ambiguity.delays.back()));
      json.add("right", report.successor_name(step.right));
      json.key("rivals").list(step.rivals, [&](FrameId rival) { json.value(report.successor_name(rival)); });
    });
  });
}

/// Writes an object with the members that `write_members` makes of the value, or else `null`.
template <typename Value>
void object_or_null(JsonWriter& json, const std::optional<Value>& value, const auto& write_members) {
  value ? json.object([&] { write_members(*value); }) : json.null();
}

void write_sequence(JsonWriter& json, const AnalysisReport& report, std::size_t number) {
  const Identity& identity = report.analysis.identities[number];
  json.add("frames", report.sequences[number]->cs.size());
  identity.cue ? json.key("cue").list(report.names(number, 0, *identity.cue)) : json.key("cue").null();
  object_or_null(json.key("fragment"), identity.fragment, [&](const UniqueRun& fragment) {
    json.add("start", fragment.start);
    json.add("length", fragment.length);
  });
}

void write_report(JsonWriter& json, const AnalysisReport& report) {
  const Analysis& analysis = report.analysis;
  json.add("degree", analysis.degree);
  if (analysis.needed.settled) {
    json.add("networks_needed", analysis.needed.networks);
  } else {
    // A text, so that no reader can take the bound for the exact number.
    json.add("networks_needed", fmt::format("at least {}", *analysis.needed.networks));
  }
  json.add("frames", report.frames());
  json.add("patterns", analysis.patterns);
  json.add("steps", analysis.steps);
  json.key("unfinished").list(analysis.unfinished);
  json.key("unfinished_by_mann").list(analysis.needed.unfinished);
  json.add("longest_delay", analysis.longest_delay);
  object_or_null(json.key("fewest_delays"), analysis.choice, [&](const DelayChoice& choice) {
    json.key("delays").list(choice.delays);
    json.add("proven_smallest", choice.proven_smallest);
    json.add("steps", choice.steps);
  });
  object_or_null(json.key("ambiguity"), analysis.ambiguity,
                 [&](const Ambiguity& ambiguity) { write_ambiguity(json, report, ambiguity); });
  json.key("sequences").begin_list();
  for (std::size_t number = 0; number < report.sequences.size(); ++number)
    json.object([&] { write_sequence(json, report, number); });
  json.end_list();
}

}  // namespace

std::uint64_t AnalysisReport::frames() const {
  std::uint64_t total = 0;
  for (const StoredSequence* sequence : sequences) total += sequence->cs.size();
  return total;
}

std::vector<std::string> AnalysisReport::names(std::size_t sequence, std::size_t start,
                                               std::size_t length) const {
  const Sequence& cs = sequences[sequence]->cs;
  std::vector<std::string> run;
  run.reserve(length);
  for (std::size_t position = start; position < start + length; ++position) {
    run.push_back(workload.patterns->name_of(cs[position % cs.size()]).value_or(""));
  }
  return run;
}

std::vector<std::string> AnalysisReport::context(const AmbiguousStep& step, std::size_t length) const {
  const std::size_t period = sequences[step.sequence]->cs.size();
  return names(step.sequence, step.position + period - length % period, length);
}

std::optional<std::string> AnalysisReport::successor_name(FrameId successor) const {
  return successor == no_frame ? std::nullopt : workload.us_patterns->name_of(successor);
}

std::string AnalysisReport::design() const {
  return analysis.ambiguity && analysis.ambiguity->voting == Voting::on_places ? "tagged" : "mann";
}

std::string AnalysisReport::text() const { return ReportText(*this).text(); }

std::string AnalysisReport::json() const {
  return json_text([this](JsonWriter& writer) { writer.object([&] { write_report(writer, *this); }); });
}

}  // namespace tapline
