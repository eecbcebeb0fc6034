#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Columns that hold time: which they are, and which way they run. In their values, NaN is a blank.
namespace tapline {

/// The month, from 1, that a text such as `31 Jan 2024` names in English.
std::optional<double> month_in(std::string_view text);

struct DateParts {
  std::vector<double> numbers;  ///< From the year down.
  std::size_t before_hour = 0;
};

/// A date or a time, in the two ways to read `01/02/2024`: with the day first, and with the month first.
std::pair<DateParts, DateParts> read_date(std::string_view text);
/// Whether a column counts time or rows. Unlike a `reaction_time`, it seldom turns back.
bool is_clock(std::string_view heading, std::span<const double> values);
/// Whether a column holds times, with the newest first.
bool runs_backwards(std::string_view heading, std::span<const double> values);

/// Watches one column, whatever its heading, for the same even steps in every recording.
class SteadyColumn {
 public:
  /// Returns whether the column may still be steady.
  bool add_recording(std::span<const double> values, const std::string& label);
  /// 0 unless it is steady.
  double step() const { return is_broken_ ? 0 : step_; }
  /// Within one class or series, it may as well be a ramp that is to be learned.
  bool spans_classes() const { return spans_classes_; }
  /// A warning about a steady column.
  std::string describe(std::string_view heading) const;

 private:
  double step_ = 0;
  std::string first_label_;
  bool spans_classes_ = false;
  bool is_broken_ = false;
};

/// Tells from the first rows of a table which way its times run.
class RowOrder {
 public:
  enum class Verdict : std::uint8_t { forwards, backwards, both };

  bool has_enough() const { return rows_ >= 1000; }
  void add_number(std::size_t column, double value) { numbers_[column].push_back(value); }
  /// A cell such as `2024-01-31`, `31/01/2024` or `12:01:00.5`. Those of one row make one moment.
  void add_date(std::string_view text);
  /// It counts only if it is a date such as `Jan 31, 2024`.
  void add_word(std::string_view text);
  void end_row();
  /// Without times, it is `forwards`.
  Verdict verdict(const std::vector<std::string>& header) const;

 private:
  using Moment = std::vector<double>;  ///< From the year down.

  std::size_t rows_ = 0;
  std::map<std::size_t, std::vector<double>> numbers_;
  std::vector<Moment> day_first_{{}};  ///< Of each row, in the two ways to read `01/02/2024`.
  std::vector<Moment> month_first_{{}};
};

}  // namespace tapline
