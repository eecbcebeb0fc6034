#include "sim/trace/vcd_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "modules/core/version.hpp"

namespace tapline {
namespace {

constexpr std::size_t buffer_bytes = 256U << 10U;
constexpr std::size_t longest_number = 64;
constexpr std::size_t line_bytes = 128;  ///< More than any line takes, apart from a frame's pixels.

constexpr auto binary_digits = [] {
  std::array<std::array<char, 8>, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    for (unsigned bit = 0; bit < 8; ++bit) table[byte][7 - bit] = (byte >> bit & 1U) != 0 ? '1' : '0';
  }
  return table;
}();

char* put_code(char* at, std::string_view code) {
  for (const char letter : code) *at++ = letter;
  *at++ = '\n';
  return at;
}

char* put_time(char* at, std::uint64_t time) {
  *at++ = '#';
  at = std::to_chars(at, at + longest_number, time).ptr;
  *at++ = '\n';
  return at;
}

char* put_bit(char* at, bool value, std::string_view code) {
  *at++ = value ? '1' : '0';
  return put_code(at, code);
}

char* end_vector(char* at, std::string_view code) {
  *at++ = ' ';
  return put_code(at, code);
}

}  // namespace

VcdFile::VcdFile(std::string path, Picoseconds period)
    : file_(std::move(path)), buffer_(buffer_bytes), half_period_(period.count * 500) {
  // The coarsest unit that keeps both edges exact gives the shortest lines.
  constexpr std::array multiples{1U, 10U, 100U};
  constexpr std::array units{"fs", "ps", "ns", "us", "ms"};
  std::size_t power = 0;
  for (; half_period_ % 10 == 0; half_period_ /= 10) ++power;
  multiple_ = multiples.at(power % 3);
  append(fmt::format("$version tapline {} $end\n$timescale {} {} $end\n", version(), multiple_,
                     units.at(power / 3)));
}

void VcdFile::declare(std::string_view path, std::string_view type, std::uint64_t bits,
                      std::string_view code) {
  std::vector<std::string> scopes;
  for (std::size_t dot = 0; (dot = path.find('.')) != std::string_view::npos; path.remove_prefix(dot + 1)) {
    scopes.emplace_back(path.substr(0, dot));
  }
  enter_scopes(scopes);
  const std::string range = bits > 1 && type != "real" ? fmt::format(" [{}:0]", bits - 1) : "";
  append(fmt::format("$var {} {} {} {}{} $end\n", type, bits, code, path, range));
}

void VcdFile::enter_scopes(const std::vector<std::string>& scopes) {
  const auto shared = static_cast<std::size_t>(std::ranges::mismatch(scopes_, scopes).in1 - scopes_.begin());
  for (std::size_t depth = shared; depth < scopes_.size(); ++depth) append("$upscope $end\n");
  for (std::size_t depth = shared; depth < scopes.size(); ++depth) {
    append(fmt::format("$scope module {} $end\n", scopes[depth]));
  }
  scopes_ = scopes;
}

void VcdFile::comment(std::string_view text) { append(fmt::format("$comment {} $end\n", text)); }

void VcdFile::end_declarations() {
  enter_scopes({});
  append("$enddefinitions $end\n");
}

std::string VcdFile::code_for(std::size_t wire) {
  // Codes run from `!` to `~` and then `!!`. Viewers expect that order, and can then index wires by an array.
  constexpr std::size_t letters = '~' - '!' + 1;
  std::string code;
  for (++wire; wire > 0; wire = (wire - 1) / letters) code += static_cast<char>('!' + (wire - 1) % letters);
  return code;
}

void VcdFile::begin_edge(Cycles edge) { keep(put_time(room(line_bytes), time_of(edge))); }

void VcdFile::run_clock(Cycles from, Cycles to, std::string_view code) {
  const std::uint64_t half = half_period_;
  for (std::uint64_t time = time_of(from), end = time_of(to); time < end; time += 2 * half) {
    char* at = put_bit(put_time(room(line_bytes), time + half), false, code);
    keep(put_bit(put_time(at, time + 2 * half), true, code));
  }
}

void VcdFile::skip_clock(Cycles from, Cycles to, std::string_view code) {
  keep(put_bit(put_time(room(line_bytes), time_of(from) + half_period_), false, code));
  begin_edge(from + Cycles{1});
  unknown_bit(code);
  begin_edge(to - Cycles{1});
  bit(true, code);
  run_clock(to - Cycles{1}, to, code);
}

void VcdFile::keyword(std::string_view word) { append(fmt::format("${}\n", word)); }

void VcdFile::bit(bool value, std::string_view code) { keep(put_bit(room(line_bytes), value, code)); }

void VcdFile::number(std::uint64_t value, std::string_view code) {
  char* at = room(line_bytes);
  *at++ = 'b';
  keep(end_vector(std::to_chars(at, at + longest_number, value, 2).ptr, code));
}

void VcdFile::unknown_bit(std::string_view code) { append(fmt::format("x{}\n", code)); }

void VcdFile::unknown(std::string_view code) {
  char* at = room(line_bytes);
  *at++ = 'b';
  *at++ = 'x';
  keep(end_vector(at, code));
}

void VcdFile::real(float value, std::string_view code) {
  char* at = room(line_bytes);
  *at++ = 'r';
  keep(end_vector(std::to_chars(at, at + longest_number, value).ptr, code));
}

void VcdFile::frame(Pixels pixels, Bits pixel_bits, std::string_view code) {
  char* at = room((pixels.size() * pixel_bits).count + line_bytes);
  *at++ = 'b';
  if (pixel_bits == Bits{1}) {
    at = std::ranges::transform(pixels, at, [](std::uint8_t pixel) {
           return static_cast<char>('0' + (pixel >> 7U));
         }).out;
  } else {
    const std::size_t swap = pixel_bits == Bits{16} ? 1 : 0;  // A sample's low byte is stored first.
    for (std::size_t byte = 0; byte < pixels.size(); ++byte)
      at = std::ranges::copy(binary_digits[pixels[byte ^ swap]], at).out;
  }
  keep(end_vector(at, code));
}

void VcdFile::commit() {
  flush();
  file_.commit();
}

char* VcdFile::room(std::size_t bytes) {
  if (used_ + bytes > buffer_.size()) {
    flush();
    buffer_.resize(std::max(buffer_.size(), bytes));
  }
  return buffer_.data() + used_;
}

void VcdFile::append(std::string_view text) { keep(std::ranges::copy(text, room(text.size())).out); }

void VcdFile::flush() {
  file_.write({buffer_.data(), used_});
  written_ += std::exchange(used_, 0);
}

}  // namespace tapline
