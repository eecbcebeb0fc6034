#include "sim/patterns/row_times.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <numeric>
#include <utility>

#include "modules/core/text.hpp"
#include "sim/patterns/clocks.hpp"
#include "sim/patterns/headings.hpp"

namespace tapline {
namespace {

constexpr double seconds_per_day = 86'400;

/// NaN if there is no such day.
double seconds_of_day(const DateParts& date, bool are_quarters) {
  std::array<double, 3> parts{1970, 1, 1};
  if (date.before_hour > parts.size()) return std::nan("");
  std::copy_n(date.numbers.begin(), date.before_hour, parts.begin());
  auto& [year, month, day] = parts;
  if (are_quarters) month = 3 * month - 2;
  if (year < 100 && date.before_hour == 3) year += year < 70 ? 2000 : 1900;
  if (year < 1000 || year > 9999 || month > 12 || day > 31) return std::nan("");
  const auto whole =
      std::chrono::year{static_cast<int>(year)} / static_cast<int>(month) / static_cast<int>(day);
  if (!whole.ok()) return std::nan("");
  return seconds_per_day * static_cast<double>(std::chrono::sys_days{whole}.time_since_epoch().count());
}

double seconds_in(const std::string& text, const DateParts& date) {
  // What follows a sign or a space after the minutes is a time zone.
  const std::size_t colon = std::min(text.find(':'), text.size());
  const std::string clock = text.substr(colon, text.find_first_of("+- ", colon) - colon);
  const auto colons = static_cast<std::size_t>(std::ranges::count(clock, ':'));
  std::array<double, 3> parts{};
  const std::size_t written = date.numbers.size() - date.before_hour;
  std::copy_n(date.numbers.data() + date.before_hour, std::min({written, colons + 1, parts.size()}),
              parts.begin());
  auto& [hour, minute, second] = parts;
  // `01:30.5` has no hour.
  if (colons == 1 && clock.find('.') != std::string::npos) return 60 * hour + minute;
  if (text.ends_with("am") || text.ends_with("pm"))
    hour = std::fmod(hour, 12) + (text.ends_with("pm") ? 12 : 0);
  return seconds_of_day(date, text.find('q') != std::string::npos) + 3600 * hour + 60 * minute + second;
}

/// Infinite if some time is unknown.
double distance_covered(const std::vector<double>& times) {
  double distance = 0;
  for (std::size_t row = 0; row < times.size(); ++row)
    distance += std::abs(times[row] - times[row - (row > 0 ? 1 : 0)]);
  return std::isnan(distance) ? HUGE_VAL : distance;
}

}  // namespace

void RowTimes::spread_repeats() {
  std::vector<std::size_t> ticks;
  for (std::size_t row = 1; row < values.size(); ++row) {
    if (values[row] != values[row - 1]) ticks.push_back(row);
  }
  if (!are_seconds() || ticks.size() < 2 || 2 * ticks.size() > values.size() ||
      !std::ranges::is_sorted(values))
    return;
  std::vector<double> steps(ticks.size() - 1);
  for (std::size_t at = 0; at < steps.size(); ++at)
    steps[at] = (values[ticks[at + 1]] - values[ticks[at]]) / static_cast<double>(ticks[at + 1] - ticks[at]);
  std::vector<double> sorted = steps;
  std::ranges::sort(sorted);
  const double usual = sorted[(sorted.size() - 1) / 2];
  // The stream began and ended between two ticks, and may have paused between any two.
  for (std::size_t row = ticks.front(); row > 0; --row) values[row - 1] = values[row] - usual;
  ticks.push_back(values.size());
  steps.push_back(usual);
  for (std::size_t at = 0; at < steps.size(); ++at) {
    const double step = steps[at] > 2 * usual ? usual : steps[at];
    for (std::size_t row = ticks[at] + 1; row < ticks[at + 1]; ++row) values[row] = values[row - 1] + step;
  }
}

double RowTimes::rate() const {
  if (!are_seconds() || values.size() < 2) return 0;
  std::vector<double> steps(values.size() - 1);
  for (std::size_t row = 0; row < steps.size(); ++row) steps[row] = values[row + 1] - values[row];
  // Pauses between sessions do not count. A coarse clock repeats its times, so steps of 0 do.
  std::vector<double> rises = steps;
  std::erase_if(rises, [](double step) { return step <= 0; });
  if (rises.empty()) return 0;
  const auto middle = rises.begin() + std::ssize(rises) / 2;
  std::ranges::nth_element(rises, middle);
  std::erase_if(steps, [&](double step) { return step < 0 || step > 10 * *middle; });
  return static_cast<double>(steps.size()) / std::accumulate(steps.begin(), steps.end(), 0.0);
}

std::string RowTimes::text(std::size_t row) const {
  const double value = values.at(row);
  if (unit != Unit::date) return fmt::format("{:.12g}{}", value, unit == Unit::seconds ? " s" : "");
  const double thousandths = std::round(value * 1000);
  const double whole = std::floor(thousandths / 1000);
  const std::string text = fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::gmtime(static_cast<std::time_t>(whole)));
  return thousandths == 1000 * whole ? text : fmt::format("{}.{:03}", text, thousandths - 1000 * whole);
}

RowTimes times_from_numbers(std::vector<double> values, const std::string& heading) {
  if (values.empty() || !std::isfinite(distance_covered(values))) return {};
  RowTimes times{std::move(values), RowTimes::Unit::seconds, heading};
  const auto [least, most] = std::ranges::minmax(times.values);
  double per_second = ticks_per_second(heading);
  for (const double ticks : {1.0, 1e3, 1e6, 1e9}) {
    if (least / ticks < 1e9 || most / ticks >= 2.5e9 || (per_second > 0 && per_second != ticks)) continue;
    per_second = ticks;
    times.unit = RowTimes::Unit::date;
  }
  // Rows less than one unit apart are timed in seconds. Longer steps could as well be milliseconds.
  if (per_second == 0 && has_time_word(heading) &&
      most - least < 0.9 * static_cast<double>(times.values.size() - 1))
    per_second = 1;
  if (per_second == 0) times.unit = RowTimes::Unit::unknown;
  for (double& value : times.values) value /= per_second > 0 ? per_second : 1;
  return times;
}

void DateColumn::add(std::string_view text) {
  const std::string plain = lower_case(trimmed(text));
  const auto [by_day, by_month] = read_date(plain);
  has_days_ = has_days_ || by_day.before_hour > 0;
  day_first_.push_back(by_day.numbers.empty() ? std::nan("") : seconds_in(plain, by_day));
  month_first_.push_back(by_month.numbers == by_day.numbers ? day_first_.back()
                                                            : seconds_in(plain, by_month));
}

RowTimes DateColumn::take() {
  std::vector<double>& times =
      distance_covered(day_first_) <= distance_covered(month_first_) ? day_first_ : month_first_;
  if (!std::isfinite(distance_covered(times))) return {};
  // A time of day starts again at midnight.
  for (std::size_t row = 1; row < times.size() && !has_days_; ++row)
    times[row] += seconds_per_day * std::round((times[row - 1] - times[row]) / seconds_per_day);
  return {std::move(times), has_days_ ? RowTimes::Unit::date : RowTimes::Unit::seconds};
}

}  // namespace tapline
