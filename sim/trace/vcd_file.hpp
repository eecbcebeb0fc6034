#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "modules/core/frame.hpp"
#include "modules/core/units.hpp"
#include "sim/io/atomic_file.hpp"

namespace tapline {

/// The text of a value change dump (IEEE 1364), with time in cycles of one clock. SystemC's own tracer drops
/// the last instant, ignores failed writes, and compares every signal at every edge.
class VcdFile {
 public:
  VcdFile(std::string path, Picoseconds period);

  /// Adds a name for a wire. Dots in `path` separate scopes. All names in a scope must be declared together.
  void declare(std::string_view path, std::string_view type, std::uint64_t bits, std::string_view code);
  void comment(std::string_view text);
  void end_declarations();
  /// The VCD identifier code of the nth wire.
  static std::string code_for(std::size_t wire);

  void begin_edge(Cycles edge);
  /// From the falling edge of cycle `from` to the rising edge `to`.
  void run_clock(Cycles from, Cycles to, std::string_view code);
  /// The same, with the clock unknown in all but the first cycle and the last.
  void skip_clock(Cycles from, Cycles to, std::string_view code);
  void keyword(std::string_view word);

  void bit(bool value, std::string_view code);
  void number(std::uint64_t value, std::string_view code);
  void unknown_bit(std::string_view code);
  void unknown(std::string_view code);
  void real(float value, std::string_view code);
  /// The first pixel is the most significant. With one bit a pixel, ink is 1.
  void frame(Pixels pixels, Bits pixel_bits, std::string_view code);

  std::uint64_t bytes() const { return written_ + used_; }
  /// In the timescale's base unit (ns for `10 ns`), which viewers use.
  std::uint64_t viewer_time_of(Cycles edge) const { return time_of(edge) * multiple_; }
  void commit();

 private:
  std::uint64_t time_of(Cycles edge) const { return edge.count * 2 * half_period_; }
  /// Reserves space at the end of the buffer. Call `keep` with the end of what was written there.
  char* room(std::size_t bytes);
  void keep(const char* end) { used_ = static_cast<std::size_t>(end - buffer_.data()); }
  void append(std::string_view text);
  void enter_scopes(const std::vector<std::string>& scopes);
  void flush();

  AtomicFile file_;
  std::vector<char> buffer_;
  std::size_t used_ = 0;
  std::uint64_t written_ = 0;
  std::uint64_t half_period_;  ///< In units of the timescale.
  std::uint64_t multiple_ = 1;
  std::vector<std::string> scopes_;
};

}  // namespace tapline
