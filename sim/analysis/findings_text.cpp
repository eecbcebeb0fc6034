#include "sim/analysis/findings_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8.h>

#include <algorithm>

#include "modules/core/limits.hpp"
#include "sim/text/columns.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"

namespace tapline {
namespace {

constexpr std::size_t most_rows = 10;
constexpr std::size_t most_names = 8;
constexpr std::size_t most_letters = 24;

bool is_letter(const std::string& name) {
  return utf8::is_valid(name.begin(), name.end()) && utf8::distance(name.begin(), name.end()) == 1;
}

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

class FindingsText {
 public:
  explicit FindingsText(const Findings& findings)
      : findings_(findings),
        analysis_(findings.analysis),
        is_text_(std::ranges::all_of(findings.names(0, 0, 100), is_letter)) {}

  std::string text() const {
    TextRows rows{{"learned",
                   fmt::format("{}, {}, {}", counted(findings_.sequences.size(), "sequence"),
                               counted(findings_.frames(), "frame"), counted(analysis_.patterns, "pattern"))},
                  {"degree", degree()},
                  {"networks needed", needed()}};
    if (const auto& unfinished = analysis_.needed.unfinished; !unfinished.empty()) {
      rows.push_back({"", "but with no number can mann finish " + some(unfinished)});
    }
    add_choice(rows);
    if (analysis_.ambiguity) rows.push_back({"ambiguous steps", ambiguity()});
    if (const Instance* module = findings_.unknown_rule) {
      rows.push_back({"ambiguous steps",
                      fmt::format("not known, since {} ({}) follows another rule than in mann or tagged",
                                  module->name, printable(module->kind->name))});
    }
    rows.push_back({"identifying cues", cues()});
    return in_columns(rows) + examples() + identities();
  }

 private:
  /// As a script would give them. `names` is the start of a run of `length` frames, or else its end.
  std::string spelling(std::span<const std::string> names, std::size_t length, bool is_start = true) const {
    const bool letters = is_text_ && std::ranges::all_of(names, is_letter);
    if (!letters && names.size() > most_names)
      names = is_start ? names.first(most_names) : names.last(most_names);
    std::string text = printable(letters ? fmt::format("\"{}\"", fmt::join(names, ""))
                                         : fmt::format("[{}]", fmt::join(names, ", ")));
    if (names.size() == length) return text;
    return is_start ? text + "..." : "..." + text;
  }

  std::string run(std::size_t sequence, std::size_t start, std::size_t length) const {
    return spelling(findings_.names(sequence, start, std::min(length, most_letters)), length);
  }
  std::string whole(std::size_t sequence) const {
    return run(sequence, 0, findings_.sequences[sequence]->cs.size());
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
    return fmt::format("none: no cue can finish {}, found whole elsewhere with another successor",
                       some(analysis_.unfinished));
  }

  std::string needed() const {
    const auto& networks = analysis_.needed.networks;
    if (!networks) return "no number is enough for mann";
    if (analysis_.needed.settled) return networks_for("mann", *networks);
    return fmt::format("at least {} for mann; the search stopped there, and a higher --effort goes on",
                       *networks);
  }

  void add_choice(TextRows& rows) const {
    const Distance longest = analysis_.longest_delay;
    if (!analysis_.choice) {
      const Distance needed = analysis_.needed.networks.value_or(endless);
      std::string why = fmt::format("no set within delay {} is enough", longest);
      if (needed == endless) why = "no set is enough";
      if (needed <= longest) why = "not known, as the search for the networks needed stopped";
      if (needed > longest && needed <= longest_chosen_delay)
        why += fmt::format("; --longest-delay must be {} or more", needed);
      rows.push_back({"fewest delays", why});
      return;
    }
    const auto& [delays, proven, steps] = *analysis_.choice;
    rows.push_back(
        {"fewest delays",
         fmt::format("{} within delay {}, {}; mann needs --set 'delays={}'", delays.size(), longest,
                     proven ? "proven smallest" : "not proven smallest", delays_text(delays))});
    rows.push_back({"", fmt::format("and a cue of {}; that covers {} of {}", counted(delays.back(), "frame"),
                                    with_commas(steps), counted(analysis_.steps, "step"))});
  }

  std::string ambiguity() const {
    const Ambiguity& found = *analysis_.ambiguity;
    return fmt::format("{} of {} ({}), for {} with delays {}", with_commas(found.ambiguous),
                       with_commas(found.steps), percent(found.ambiguous, found.steps), findings_.design(),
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
    if (!without.empty()) return fmt::format("none for {}, found whole inside another", some(without));
    return fmt::format("at most {}; from its cue, tracker replays a sequence with 1 network",
                       counted(longest, "frame"));
  }

  std::string target(FrameId frame) const {
    const std::optional<std::string> name = findings_.target_name(frame);
    return name ? "\"" + printable(*name) + "\"" : "end";
  }

  std::string examples() const {
    if (!analysis_.ambiguity || analysis_.ambiguity->first.empty()) return "";
    const std::size_t length = analysis_.ambiguity->delays.back();
    TextRows rows{{"sequence", "position", "context", "right", "rivals"}};
    for (const AmbiguousStep& step : analysis_.ambiguity->first) {
      std::vector<std::string> rivals;
      for (std::size_t at = 0; at < std::min(step.rivals.size(), most_names); ++at)
        rivals.push_back(target(step.rivals[at]));
      if (rivals.size() < step.rivals.size())
        rivals.push_back(fmt::format("and {} more", step.rivals.size() - rivals.size()));
      rows.push_back({std::to_string(step.sequence), std::to_string(step.position),
                      spelling(findings_.context(step, std::min(length, most_letters)), length, false),
                      target(step.right), fmt::format("{}", fmt::join(rivals, " "))});
    }
    return "\nThe first ambiguous steps\n" + in_columns(rows, 2);
  }

  std::string identities() const {
    TextRows rows{{"sequence", "begins", "shortest cue", "shortest fragment"}};
    const std::size_t shown = std::min(analysis_.identities.size(), most_rows);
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

  const Findings& findings_;
  const Analysis& analysis_;
  bool is_text_;  ///< Judged by the first frames, so that a run of one-digit indices is not spelt as a word.
};

}  // namespace

std::string findings_as_text(const Findings& findings) { return FindingsText(findings).text(); }

}  // namespace tapline
