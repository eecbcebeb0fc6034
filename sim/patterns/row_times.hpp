#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tapline {

/// When each row of a table was read, by the table's own clock.
struct RowTimes {
  enum class Unit : std::uint8_t {
    unknown,  ///< Numbers as they were written.
    seconds,
    date,  ///< Seconds since 1970. No time zone is applied, so a date reads as it was written.
  };

  std::vector<double> values{};  ///< Empty if the table has no column of times.
  Unit unit = Unit::unknown;
  std::string heading{};

  bool are_seconds() const { return !values.empty() && unit != Unit::unknown; }
  /// Where most rows repeat the time before them, as with a clock in whole minutes, gives each a time of its
  /// own.
  void spread_repeats();
  /// Rows per second, or 0 if that is not known.
  double rate() const;
  /// `2014-11-02 01:00:00`, `12.5 s` or `1250`.
  std::string text(std::size_t row) const;
};

/// From a column of numbers. Their heading or their size may give their unit.
RowTimes times_from_numbers(std::vector<double> values, const std::string& heading);

/// Collects a column of dates, or of times of day.
class DateColumn {
 public:
  void add(std::string_view text);
  /// `01/02/2024` is read in the way that puts the rows closest together. Empty if some text is no date.
  RowTimes take();

 private:
  std::vector<double> day_first_;
  std::vector<double> month_first_;
  bool has_days_ = false;
};

}  // namespace tapline
