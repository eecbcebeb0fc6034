#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace tapline {

/// One line that shows how far some work is, if the work lasts long enough to need it.
class ProgressBar {
 public:
  /// Replaces the line that is shown. An empty line erases it, and that call must not throw.
  using Draw = std::function<void(std::string_view line)>;

  /// Draws on standard error, if that is a terminal. `unit` is a plural:
  /// `steps`.
  explicit ProgressBar(std::string unit);
  ProgressBar(std::string unit, Draw draw);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// Cheap enough to call often. The time left follows from the work done since the first call.
  void update(std::uint64_t done, std::uint64_t total, std::string_view note = "");
  /// Erases the line, so that a message can be printed. The next update draws it again.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  std::string unit_;
  Draw draw_;  ///< Empty if nothing is shown.
  bool drawn_ = false;
  std::optional<std::uint64_t> done_at_start_;
  Clock::time_point start_;
  Clock::time_point next_draw_;
};

}  // namespace tapline
