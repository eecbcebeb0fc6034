#include "sim/io/signals.hpp"

namespace tapline {

HeldSignals::HeldSignals() {
  sigset_t all{};
  sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, &before_);
}

HeldSignals::~HeldSignals() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

StopSignals::StopSignals() {
  sigemptyset(&held_);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // What `nohup` ignores, or a user's program handles, is left out.
    struct sigaction action{};
    if (::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) sigaddset(&held_, signal);
  }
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

}  // namespace tapline
