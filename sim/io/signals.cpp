#include "sim/io/signals.hpp"

#include <stdexcept>

namespace tapline {
namespace {

/// A handler can reach nothing but a global.
volatile std::sig_atomic_t received_signal = 0;

/// Ctrl-C, `kill` and a hang-up, with any `others`. What `nohup` ignores, or a user's program handles, is
/// left out.
std::vector<int> deadly_signals(std::vector<int> others = {}) {
  others.insert(others.end(), {SIGINT, SIGTERM, SIGHUP});
  std::erase_if(others, [](int signal) {
    struct sigaction action{};
    return ::sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL;
  });
  return others;
}

}  // namespace

StopSignals::StopSignals() {
  sigemptyset(&held_);
  for (const int signal : deadly_signals()) sigaddset(&held_, signal);
  // If our parent ignored this, children would vanish without a status.
  std::signal(SIGCHLD, SIG_DFL);
  sigaddset(&held_, SIGCHLD);
  ::sigprocmask(SIG_BLOCK, &held_, &before_);
}

bool StopSignals::wait(std::chrono::milliseconds longest) {
  const timespec time{longest.count() / 1000, longest.count() % 1000 * 1'000'000};
  const int signal = received() ? 0 : ::sigtimedwait(&held_, nullptr, &time);
  if (signal > 0 && signal != SIGCHLD) received_ = signal;
  return received();
}

void StopSignals::release() const { ::sigprocmask(SIG_SETMASK, &before_, nullptr); }

void StopSignals::pass_on() const {
  release();
  if (received()) std::raise(received_);
}

Interruption::Interruption() : caught_(deadly_signals({SIGPIPE})) {
  struct sigaction action{};
  action.sa_handler = [](int signal) { received_signal = signal; };
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  for (const int signal : caught_) ::sigaction(signal, &action, nullptr);
}

Interruption::~Interruption() {
  for (const int signal : caught_) std::signal(signal, SIG_DFL);
  if (received_signal != 0) std::raise(received_signal);
}

void Interruption::check() {
  if (received_signal != 0) throw std::runtime_error("interrupted");
}

}  // namespace tapline
