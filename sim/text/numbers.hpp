#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tapline {

/// `1,234,567`.
std::string with_commas(std::uint64_t number);
/// `1,234.5`.
std::string with_tenths(double number);
/// `1 frame`, `1,000 frames`.
std::string counted(std::uint64_t number, std::string_view noun);
/// `12.5%`. Only none is 0%, and only all is 100%.
std::string percent(std::uint64_t part, std::uint64_t whole);
/// Three figures with a prefix: `1.08 M`.
std::string in_brief(std::uint64_t number);
/// Three figures with the prefix that suits: 216121 of `J` is `216 nJ`.
std::string from_pico(double value, std::string_view unit);

}  // namespace tapline
