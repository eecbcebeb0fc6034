#include "sim/trace/interruption.hpp"

#include <stdexcept>

namespace tapline {
namespace {

/// A handler can reach nothing but a global.
volatile std::sig_atomic_t received_signal = 0;

}  // namespace

Interruption::Interruption() {
  struct sigaction action{};
  action.sa_handler = [](int signal) { received_signal = signal; };
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    struct sigaction before{};
    // What `nohup` ignores stays ignored.
    if (::sigaction(signal, nullptr, &before) != 0 || before.sa_handler != SIG_DFL) continue;
    before_.emplace_back(signal, before);
    ::sigaction(signal, &action, nullptr);
  }
}

Interruption::~Interruption() {
  for (const auto& [signal, action] : before_) ::sigaction(signal, &action, nullptr);
  if (received_signal != 0) std::raise(received_signal);
}

void Interruption::check() {
  if (received_signal != 0) throw std::runtime_error("interrupted");
}

}  // namespace tapline
