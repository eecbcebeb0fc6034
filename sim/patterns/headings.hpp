#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// What the headings of a table's columns say. docs/data.md lists the words. Letter case never matters.
namespace tapline {

/// Whether a heading, such as `Time (s)` or `id`, marks a column that describes the row and is not data.
bool is_metadata_heading(std::string_view heading);
/// Whether a heading, such as `time_ms` or `t`, may be that of a column that counts time or rows.
bool may_be_clock(std::string_view heading);
/// Whether such a column does count: unlike a `reaction_time`, it seldom falls. NaN is a blank.
bool is_clock(std::string_view heading, std::span<const double> values);
/// Whether a heading speaks of time.
bool names_time(std::string_view heading);

/// The headings, if they can name channels: they differ, none is empty, and not all are numbers. Else none.
std::vector<std::string> channel_names(std::vector<std::string> headings);
/// A sentence about the first of `wanted` that is not exactly one of `headings`. Empty if each is.
std::string missing_heading(const std::vector<std::string>& wanted, const std::vector<std::string>& headings);
/// The position of each of `wanted`, of which none may be missing.
std::vector<std::size_t> find_headings(const std::vector<std::string>& wanted,
                                       const std::vector<std::string>& headings);

}  // namespace tapline
