#include "sim/output/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "sim/output/terminal.hpp"
#include "sim/text/messages.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"

namespace tapline {
namespace {

constexpr std::chrono::milliseconds quiet_at_first{400};
constexpr std::chrono::milliseconds between_draws{100};

std::string bar_of(std::uint64_t done, std::uint64_t total) {
  constexpr std::uint64_t cells = 20;
  std::string bar;
  for (std::uint64_t cell = 0; cell < cells; ++cell) bar += cell < done * cells / total ? "█" : "░";
  return bar;
}

std::string time_left(double seconds) {
  if (seconds < 90) return fmt::format(", {:.0f} s left", seconds + 0.5);
  if (seconds < 90 * 60) return fmt::format(", {:.0f} min left", seconds / 60);
  return fmt::format(", {:.1f} h left", seconds / 3600);
}

void draw_on_standard_error(std::string_view line) {
  // A line that wrapped could not be erased.
  tell::progress(cut_to(line, Terminal::of(STDERR_FILENO).columns - 1));
}

}  // namespace

ProgressBar::ProgressBar(std::string unit) : unit_(std::move(unit)) {
  if (tell::are_events() || Terminal::of(STDERR_FILENO).interactive) draw_ = draw_on_standard_error;
}

ProgressBar::ProgressBar(std::string unit, Draw draw) : unit_(std::move(unit)), draw_(std::move(draw)) {}

void ProgressBar::update(std::uint64_t done, std::uint64_t total, std::string_view note) {
  if (!draw_ || total == 0) return;
  done = std::min(done, total);
  const Clock::time_point now = Clock::now();
  if (!done_at_start_) {
    done_at_start_ = done;
    start_ = now;
    next_draw_ = now + quiet_at_first;
  }
  if (now < next_draw_) return;
  next_draw_ = now + between_draws;

  std::string line = fmt::format("{} {:3}%  {} of {} {}", bar_of(done, total), done * 100 / total,
                                 with_commas(done), with_commas(total), unit_);
  if (done > *done_at_start_) {
    const double seconds = std::chrono::duration<double>(now - start_).count();
    line +=
        time_left(seconds * static_cast<double>(total - done) / static_cast<double>(done - *done_at_start_));
  }
  if (!note.empty()) line += ", " + printable(note);
  drawn_ = true;
  draw_(line);
}

void ProgressBar::clear() {
  if (std::exchange(drawn_, false)) draw_("");
}

}  // namespace tapline
