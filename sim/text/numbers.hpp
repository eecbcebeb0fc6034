#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tapline {

/// `1,234,567`.
std::string with_commas(std::uint64_t number);
/// `1,234.5`.
std::string with_tenths(double number);
/// Three significant digits, or from 100 up the nearest whole number: `0.0123`, `1,235`.
std::string with_three_digits(double number);
/// The same with four digits, and for either sign: `-0.01234`, `12,346`.
std::string with_four_digits(double number);
/// `1 frame`, `1,000 frames`.
std::string counted(std::uint64_t number, std::string_view noun);
/// `12.5%`. It is never rounded to 0% or 100%.
std::string percent(std::uint64_t part, std::uint64_t whole);
/// Three digits and an SI prefix: `1.08 M`.
std::string in_brief(std::uint64_t number);
/// The same for a value in pico-units: 216121 with the unit `J` is `216 nJ`.
std::string from_pico(double value, std::string_view unit);

constexpr std::size_t abridged_items = 5;

/// `a, b, c, d, e and 7 more`. `unlisted` counts further items that are not in the list.
std::string abridged(const std::vector<std::string>& items, std::size_t unlisted = 0);

}  // namespace tapline
