#pragma once

#include <string>
#include <string_view>
#include <vector>

// What the headings of a table's columns say. Their case never matters.
namespace tapline {

/// Whether a heading, such as `Time (s)` or `id`, marks a column that describes the row and is not data.
bool is_metadata_heading(std::string_view heading);
/// Whether a heading, such as `time_ms` or `t`, may be that of a column that counts time or rows.
bool may_be_clock(std::string_view heading);
/// Whether a heading speaks of time.
bool names_time(std::string_view heading);
/// Whether it does so by more than a unit, as `lap_time` does and `t` does not.
bool has_time_word(std::string_view heading);
/// Whether it plainly speaks of nothing else, as `time_ms` and `Year` do.
bool names_only_time(std::string_view heading);
/// How many of the unit that it names make a second: 1000 for `time_ms` or `Start (ms)`. 0 if it names none.
double ticks_per_second(std::string_view heading);
/// Whether it is that of a time that is meant to fall, such as `time_left`.
bool names_countdown(std::string_view heading);

/// Whether they only number the columns, as pandas does by default.
bool are_numbers(const std::vector<std::string>& headings);
/// The positions of those that stand beside a numbered run, as `subject` does beside `v0`, `v1`, `v2`.
std::vector<std::size_t> beside_numbered_run(const std::vector<std::string>& headings);

/// The headings, if they can name channels: they differ, and none is empty. Else none.
std::vector<std::string> channel_names(std::vector<std::string> headings);
/// A sentence about the first of `wanted` that is not exactly one of `headings`. Empty if each is.
std::string missing_heading(const std::vector<std::string>& wanted, const std::vector<std::string>& headings);
/// The position of each of `wanted`, of which none may be missing. Letter case decides only between rivals.
std::vector<std::size_t> find_headings(const std::vector<std::string>& wanted,
                                       const std::vector<std::string>& headings);

}  // namespace tapline
