#include "sim/sweep/results/digest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "sim/sweep/plan/shell_words.hpp"
#include "sim/text/columns.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"

namespace tapline::sweeps {
namespace {

constexpr std::size_t most_conditions_shown = 6;
constexpr std::size_t most_rows_shown = 12;
constexpr std::size_t most_listed = 40;
constexpr std::size_t most_failures_shown = 5;

std::string amount_text(double amount) {
  return amount >= 100 ? with_commas(static_cast<std::uint64_t>(std::llround(amount)))
                       : fmt::format("{:.3g}", amount);
}

std::string cost_text(const Estimate& cost) {
  if (std::isnan(cost.mean)) return "-";
  return amount_text(cost.mean) + (cost.margin > 0 ? " +/- " + amount_text(cost.margin) : "");
}

/// Rounded down, so that a near miss never reads as the target.
std::string share_text(double share) { return fmt::format("{:.2f}%", std::floor(share * 1e4 + 1e-6) / 100); }

std::string accuracy_text(const Mean& mean) {
  const Estimate& accuracy = mean.values[accuracy_measure];
  if (std::isnan(accuracy.mean)) return "-";
  return share_text(accuracy.mean) +
         (accuracy.margin > 0 ? fmt::format(" +/- {:.2f}", accuracy.margin * 100) : "");
}

class Digest {
 public:
  Digest(const Plan& plan, const Findings& findings)
      : plan_(plan), findings_(findings), choices_(findings.choices[plan.goal.cost]) {}

  std::string text() const {
    std::string text = counts() + failures();
    if (findings_.succeeded() == 0) return text;
    const bool has_accuracy =
        std::ranges::any_of(findings_.means, [](const Mean& mean) { return !std::isnan(mean.accuracy()); });
    if (!has_accuracy)
      return text + plain_list() +
             "\nNothing measured accuracy: that takes an `evaluate` entry or an `expect`.\n";
    if (std::ranges::count(plan_.axes, Axis::Role::design, &Axis::role) == 0)
      return text + plain_list() + (plan_.goal.accuracy ? "\n" + verdict() : "");
    const std::size_t conditions = findings_.conditions.size();
    for (std::size_t condition = 0; condition < std::min(conditions, most_conditions_shown); ++condition)
      text += front(condition);
    if (conditions > most_conditions_shown)
      text += fmt::format("\nmeans.csv has the fronts under all {}.\n", counted(conditions, "condition"));
    return text + "\n" + verdict();
  }

 private:
  std::string cost_name() const { return std::string{measures[plan_.goal.cost].name}; }
  std::string design_of(const Mean& mean) const {
    return plan_.label(plan_.only(mean.at, {Axis::Role::design}));
  }

  std::string command_of(std::size_t point) const {
    const std::string folder = folder_part(plan_.file);
    const std::string command = plan_.command(plan_.points[point].at);
    if (folder.empty()) return printable(command);
    return printable(fmt::format("(cd {} && {})", shell_path(folder), command));
  }

  std::string counts() const {
    std::map<std::string, std::size_t> failed;
    for (const Outcome& outcome : findings_.outcomes) {
      if (!outcome.ok()) ++failed[outcome.status];
    }
    std::string text =
        fmt::format("{}: {} ok", counted(plan_.points.size(), "point"), with_commas(findings_.succeeded()));
    for (const auto& [status, count] : failed) text += fmt::format(", {} {}", with_commas(count), status);
    const auto warned = std::ranges::count_if(
        findings_.outcomes, [](const Outcome& outcome) { return outcome.ok() && !outcome.message.empty(); });
    if (warned > 0) text += fmt::format("; {} with a warning in the column `message`", with_commas(warned));
    if (findings_.means.size() < plan_.points.size()) text += ". Means are over seeds, +/- a 95% interval";
    return text + ".\n";
  }

  std::string failures() const {
    std::string text;
    std::size_t shown = 0;
    for (std::size_t point = 0; point < plan_.points.size() && shown < most_failures_shown; ++point) {
      const Outcome& outcome = findings_.outcomes[point];
      if (outcome.ok() || outcome.pending()) continue;
      text +=
          fmt::format("  {}: {}\n    {}\n", outcome.status, printable(outcome.message), command_of(point));
      ++shown;
    }
    if (findings_.succeeded() < plan_.points.size())
      text +=
          "A design with a point that is not ok is left out of the choices. The same command runs those "
          "points.\n";
    return text;
  }

  /// For when there is nothing to choose by, or nothing to choose from.
  std::string plain_list() const {
    TextRows rows{{"point", "accuracy", cost_name()}};
    for (const Mean& mean : std::span{findings_.means}.first(std::min(findings_.means.size(), most_listed)))
      rows.push_back({plan_.label(mean.at), accuracy_text(mean), cost_text(mean.values[plan_.goal.cost])});
    if (findings_.means.size() > most_listed) rows.push_back({"...", ""});
    return "\n" + in_columns(rows, 2);
  }

  /// A row of a front, which stands for all the designs that tie there.
  struct FrontRow {
    std::size_t mean = 0;
    std::size_t ties = 0;
  };

  std::vector<FrontRow> rows_of(const std::vector<std::size_t>& front) const {
    std::vector<FrontRow> rows;
    for (const std::size_t mean : front) {
      if (!rows.empty() && findings_.means[rows.back().mean].accuracy() == findings_.means[mean].accuracy()) {
        ++rows.back().ties;
      } else {
        rows.push_back({mean});
      }
    }
    return rows;
  }

  std::string front(std::size_t condition) const {
    const std::vector<FrontRow> steps = rows_of(choices_.fronts[condition]);
    TextRows rows{{"design", "accuracy", cost_name(), ""}};
    for (std::size_t step = 0; step < steps.size(); ++step) {
      const auto [number, ties] = steps[step];
      const bool chosen = choices_.cheapest[condition] == number;
      // Of a long front, the accurate end is the one that people read.
      if (step + most_rows_shown < steps.size() && !chosen) {
        if (rows.back()[0] != "...") rows.push_back({"...", ""});
        continue;
      }
      const Mean& mean = findings_.means[number];
      rows.push_back({design_of(mean) + (ties > 0 ? fmt::format(" (and {} equal)", with_commas(ties)) : ""),
                      accuracy_text(mean), cost_text(mean.values[plan_.goal.cost]),
                      chosen ? "<- cheapest" : ""});
    }
    const bool alone = findings_.conditions.size() == 1;
    return fmt::format("\nPareto front{}:\n{}",
                       alone ? "" : " at " + plan_.label(findings_.conditions[condition]),
                       steps.empty() ? "  no design has all its results\n" : in_columns(rows, 2));
  }

  /// A mean has no command of its own.
  std::string first_seed_of(const Mean& mean) const {
    if (mean.points.size() == 1) return "";
    const std::size_t point = mean.points.front();
    return fmt::format("  That is the mean of {}. This runs {} alone, which gives {}:\n",
                       counted(mean.points.size(), "seed"),
                       plan_.label(plan_.only(plan_.points[point].at, {Axis::Role::seed})),
                       share_text(findings_.outcomes[point].values[accuracy_measure]));
  }

  /// assets/sweep_page.js says the same.
  std::string verdict() const {
    if (choices_.spread == Choices::Spread::none)
      return fmt::format("No design is the cheapest, since none has any {}. Choose another cost.\n",
                         cost_name());
    if (!plan_.goal.accuracy) return "Add --accuracy 0.99, say, for the cheapest design that reaches it.\n";
    const bool alone = findings_.conditions.size() == 1;
    const std::string goal =
        fmt::format("{:.10g}% accuracy{}", *plan_.goal.accuracy * 100, alone ? "" : " under every condition");
    const bool whole = findings_.succeeded() == plan_.points.size();
    if (!choices_.overall)
      return fmt::format("No design{} reaches {}.\n", whole ? "" : " with all its results", goal);
    const Mean& mean = findings_.means[*choices_.overall];
    const bool unsure = mean.accuracy() - mean.values[accuracy_measure].margin < *plan_.goal.accuracy;
    std::string text = fmt::format("Cheapest in {} for {}: {}\n  {}", cost_name(), goal, design_of(mean),
                                   accuracy_text(mean));
    if (!alone) text += " at its worst, " + plan_.label(findings_.conditions[mean.condition]);
    if (unsure) text += "; the interval reaches below the target, so add seeds to be sure";
    if (choices_.spread == Choices::Spread::equal)
      text += "; all designs cost the same, so this one only wins the tie";
    return fmt::format("{}\n{}  {}\n", text, first_seed_of(mean), command_of(mean.points.front()));
  }

  const Plan& plan_;
  const Findings& findings_;
  const Choices& choices_;
};

}  // namespace

std::string sweep_digest(const Plan& plan, const Findings& findings) { return Digest(plan, findings).text(); }

}  // namespace tapline::sweeps
