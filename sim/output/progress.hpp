#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tapline {

/// One line on standard error, if that is a terminal and the work lasts long enough to need it.
class ProgressBar {
 public:
  /// `unit` is a plural: `steps`.
  explicit ProgressBar(std::string unit);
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
  bool enabled_;
  bool drawn_ = false;
  std::optional<std::uint64_t> done_at_start_;
  Clock::time_point start_;
  Clock::time_point next_draw_;
};

}  // namespace tapline
