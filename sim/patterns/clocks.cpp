#include "sim/patterns/clocks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <numeric>
#include <optional>
#include <utility>

#include "modules/core/text.hpp"
#include "sim/patterns/headings.hpp"

namespace tapline {
namespace {

constexpr std::size_t least_steady_rows = 5;

/// A clock may start again with each recording, so a few turns do not count.
struct Trend {
  std::size_t rises = 0;
  std::size_t falls = 0;

  bool seldom_falls() const { return 10 * falls <= rises; }
  bool goes_up() const { return rises >= 2 && seldom_falls(); }
  bool goes_down() const { return falls >= 2 && 10 * rises <= falls; }
};

template <typename Value>
Trend trend_of(const std::vector<Value>& values) {
  Trend trend;
  for (std::size_t at = 1; at < values.size(); ++at) {
    trend.rises += values[at - 1] < values[at] ? 1 : 0;
    trend.falls += values[at] < values[at - 1] ? 1 : 0;
  }
  return trend;
}

std::vector<double> without_blanks(std::span<const double> values) {
  std::vector<double> known;
  std::ranges::copy_if(values, std::back_inserter(known), [](double value) { return std::isfinite(value); });
  return known;
}

/// The usual step of values that go one way in near-equal steps, or else 0. Loggers jitter and lose samples.
double even_step(const std::vector<double>& values) {
  const Trend trend = trend_of(values);
  if (values.size() < least_steady_rows || (trend.rises > 0 && trend.falls > 0)) return 0;
  std::vector<double> steps(values.size() - 1);
  for (std::size_t at = 0; at < steps.size(); ++at) steps[at] = values[at + 1] - values[at];
  const auto middle = steps.begin() + std::ssize(steps) / 2;
  std::ranges::nth_element(steps, middle);
  const double median = *middle;
  const std::size_t odd =
      std::erase_if(steps, [&](double step) { return 3 * std::abs(step - median) > std::abs(median); });
  if (10 * odd > values.size()) return 0;
  return std::accumulate(steps.begin(), steps.end(), 0.0) / static_cast<double>(steps.size());
}

/// Seconds since 1970, or thousandths of them and so on, over a few months at most.
bool are_unix_times(std::span<const double> values) {
  if (values.empty()) return false;
  double seconds = values.front();
  for (int unit = 0; unit < 3 && seconds >= 1e12; ++unit) seconds /= 1000;
  return seconds >= 1e9 && seconds < 2.5e9 && std::abs(values.back() / values.front() - 1) < 0.01 &&
         even_step(without_blanks(values)) != 0;
}

/// The numbers in a date, in their order. Seconds keep their fraction, after a point or a comma.
std::vector<double> numbers_in(std::string_view text) {
  std::vector<double> numbers;
  for (std::size_t at = 0; (at = text.find_first_of("0123456789", at)) != std::string_view::npos;) {
    const bool follows_colon = at > 0 && text[at - 1] == ':';
    const std::size_t end = text.find_first_not_of(follows_colon ? "0123456789.," : "0123456789", at);
    std::string number{text.substr(at, end - at)};
    std::ranges::replace(number, ',', '.');
    numbers.push_back(number_from<double>(number).value_or(0));
    at = end;
  }
  return numbers;
}

}  // namespace

std::optional<double> month_in(std::string_view text) {
  constexpr std::array names{"january", "february", "march",     "april",   "may",      "june",
                             "july",    "august",   "september", "october", "november", "december"};
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
  if (std::ranges::none_of(text, [](char letter) { return letter >= 'A'; })) return std::nullopt;
  const std::string plain = lower_case(text);
  for (std::size_t at = 0; (at = plain.find_first_of(letters, at)) != std::string::npos;) {
    const std::string word = plain.substr(at, plain.find_first_not_of(letters, at) - at);
    for (std::size_t month = 0; month < names.size(); ++month) {
      if (word.size() >= 3 && std::string_view{names[month]}.starts_with(word))
        return static_cast<double>(month + 1);
    }
    at += word.size();
  }
  return std::nullopt;
}

bool runs_backwards(std::string_view heading, std::span<const double> values) {
  const std::vector<double> known = without_blanks(values);
  if (!trend_of(known).goes_down()) return false;
  if (are_unix_times(known) || names_only_time(heading)) return true;
  return names_time(heading) && !names_countdown(heading) && even_step(known) != 0;
}

bool is_clock(std::string_view heading, std::span<const double> values) {
  if (are_unix_times(values)) return true;
  if (!may_be_clock(heading)) return false;
  const std::vector<double> known = without_blanks(values);
  const Trend trend = trend_of(known);
  return trend.goes_up() || (trend.seldom_falls() && has_time_word(heading)) || even_step(known) != 0 ||
         runs_backwards(heading, known);
}

bool SteadyColumn::add_recording(std::span<const double> values, const std::string& label) {
  const std::vector<double> known = without_blanks(values);
  if (is_broken_ || known.size() < least_steady_rows) return !is_broken_;
  const double own = even_step(known);
  if (step_ == 0) {
    step_ = own;
    first_label_ = label;
  }
  spans_classes_ = spans_classes_ || label != first_label_;
  // A ramp whose slope differs may be what tells the classes apart.
  is_broken_ = own == 0 || std::abs(own - step_) > std::abs(step_) / 20;
  return !is_broken_;
}

std::string SteadyColumn::describe(std::string_view heading) const {
  return fmt::format("the column {} {} in even steps{}", in_quotes(heading), step_ > 0 ? "rises" : "falls",
                     spans_classes_ ? " in every class, so it is taken for a clock and left out"
                                    : ", as a clock does, but is learned as a channel");
}

std::pair<DateParts, DateParts> read_date(std::string_view text) {
  std::vector<double> numbers = numbers_in(text);
  const std::size_t colon = text.find(':');
  const bool has_hour = colon != std::string_view::npos;
  // How many come before the hour.
  std::size_t parts =
      has_hour ? std::max<std::size_t>(numbers_in(text.substr(0, colon)).size(), 1) - 1 : numbers.size();
  parts = std::min(parts, numbers.size());
  const std::optional<double> month = month_in(text);
  if (month && parts > 0) {
    // It goes between the day and the year, or before a lone year.
    numbers.insert(numbers.begin() + (parts > 1 ? 1 : 0), *month);
    ++parts;
  }
  const bool ends_in_year = parts >= 3 && numbers[0] < 100;
  if (ends_in_year) std::swap(numbers[0], numbers[2]);
  if (parts == 2 && numbers[0] < 100 && numbers[1] >= 1000) std::swap(numbers[0], numbers[1]);
  const DateParts day_first{numbers, parts};
  if (ends_in_year && !month) std::swap(numbers[1], numbers[2]);
  return {day_first, {numbers, parts}};
}

void RowOrder::add_date(std::string_view text) {
  const auto [by_day, by_month] = read_date(text);
  std::ranges::copy(by_day.numbers, std::back_inserter(day_first_.back()));
  std::ranges::copy(by_month.numbers, std::back_inserter(month_first_.back()));
}

void RowOrder::add_word(std::string_view text) {
  if (month_in(text)) add_date(text);
}

void RowOrder::end_row() {
  ++rows_;
  if (day_first_.back().empty()) return;
  day_first_.emplace_back();
  month_first_.emplace_back();
}

RowOrder::Verdict RowOrder::verdict(const std::vector<std::string>& header) const {
  const auto trend_of_rows = [](std::vector<Moment> moments) {
    moments.pop_back();  // It waits for the next row.
    return trend_of(moments);
  };
  const Trend by_day = trend_of_rows(day_first_);
  const Trend by_month = trend_of_rows(month_first_);
  bool rises = by_day.goes_up() || by_month.goes_up();
  bool falls = !rises && (by_day.goes_down() || by_month.goes_down());
  for (const auto& [column, values] : numbers_) {
    const std::string_view heading = column < header.size() ? header[column] : std::string_view{};
    falls = falls || runs_backwards(heading, values);
    rises = rises || ((names_time(heading) || are_unix_times(values)) && trend_of(values).goes_up());
  }
  if (!falls) return Verdict::forwards;
  return rises ? Verdict::both : Verdict::backwards;
}

}  // namespace tapline
