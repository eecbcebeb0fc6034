#include "sim/run/kernel.hpp"

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <stdexcept>
#include <string_view>
#include <systemc>
#include <utility>

#include "sim/run/systemc_reports.hpp"

namespace tapline {
namespace {

/// Serves threads in the order that they came. With a plain mutex, a long run would take it straight back.
class FairLock {
 public:
  void lock() {
    std::unique_lock guard(mutex_);
    const std::uint64_t ticket = next_ticket_++;
    changed_.wait(guard, [&] { return serving_ == ticket; });
  }

  void unlock() {
    const std::scoped_lock guard(mutex_);
    ++serving_;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t next_ticket_ = 0;
  std::uint64_t serving_ = 0;
};

/// The one lock on SystemC's global variables. A thread that holds it may take it again.
class SystemCLock {
 public:
  static void lock() {
    if (depth == 0) shared()->lock();
    ++depth;
  }

  static void unlock() {
    if (--depth == 0) shared()->unlock();
  }

 private:
  /// It is never destroyed, since a thread may still be simulating when the process exits.
  static FairLock*& shared() {
    static FairLock* one = [] {
      ::pthread_atfork(lock, unlock, renew_after_fork);
      return new FairLock;
    }();
    return one;
  }

  /// The threads that were waiting do not exist in the child.
  static void renew_after_fork() {
    std::construct_at(shared())->lock();
    unlock();
  }

  static inline thread_local unsigned depth = 0;
};

/// SystemC counts time in 64 bits, so the coarsest unit that keeps both edges exact allows the longest run.
void choose_time_resolution(Picoseconds period) {
  using sc_core::sc_report_handler;
  std::uint64_t unit = 1;
  while (period.count > 0 && period.count % (unit * 20) == 0) unit *= 10;
  // Above 1 ns SystemC warns that it raises its default time unit too, which nothing here uses.
  const char* warning = sc_core::SC_ID_DEFAULT_TIME_UNIT_CHANGED_;
  const sc_core::sc_actions actions = sc_report_handler::set_actions(warning, sc_core::SC_DO_NOTHING);
  sc_core::sc_set_time_resolution(static_cast<double>(unit), sc_core::SC_PS);
  sc_report_handler::set_actions(warning, actions);
}

/// Before version 3, all kernels share one record of the running coroutine and of the scheduler's. A thread
/// that waits would then wake the scheduler of whichever kernel last started a thread.
constexpr bool kernels_share_coroutines = SC_VERSION_MAJOR < 3;

/// Whether the code that took the turn was called, however indirectly, by an `SC_THREAD`.
thread_local bool called_by_thread = false;

bool is_running_thread(sc_core::sc_simcontext* context) {
  if (context == nullptr) return false;
  const sc_core::sc_curr_proc_kind kind = context->get_curr_proc_info()->kind;
  return sc_core::sc_is_running(context) &&
         (kind == sc_core::SC_THREAD_PROC_ || kind == sc_core::SC_CTHREAD_PROC_);
}

void refuse_threads(const std::vector<sc_core::sc_object*>& objects) {
  for (const sc_core::sc_object* object : objects) {
    if (std::string_view(object->kind()).ends_with("thread_process")) {
      throw std::logic_error(
          std::string(object->name()) +
          " is an SC_THREAD, which SystemC 2 cannot run inside another kernel's SC_THREAD; "
          "make one of them an SC_METHOD, or use SystemC 3");
    }
    refuse_threads(object->get_child_objects());
  }
}

}  // namespace

/// Stops a kernel before its threads can run inside another's, since methods run before threads.
class Kernel::ThreadGuard final : public sc_core::sc_module {
 public:
  explicit ThreadGuard(const sc_core::sc_module_name& name) : sc_core::sc_module(name) {
    SC_METHOD(check);
    sensitive << again_;
  }

  void check_again() {
    if (has_checked_) again_.notify();
  }

 private:
  using SC_CURRENT_USER_MODULE = ThreadGuard;

  void check() {
    if (called_by_thread) refuse_threads(sc_core::sc_get_top_level_objects());
    has_checked_ = true;
  }

  sc_core::sc_event again_;
  bool has_checked_ = false;
};

/// What a turn changes, and puts back for the program's own simulation.
struct Kernel::Turn::Globals {
  sc_core::sc_simcontext* current = nullptr;
  sc_core::sc_simcontext* fallback = nullptr;
  sc_core::sc_report_handler_proc report_handler = nullptr;
  HeartbeatListener* listener = nullptr;
  bool called_by_thread = false;
};

Kernel::Kernel(Picoseconds period) {
  const Turn turn(*this);
  // With no kernel current, SystemC makes one.
  context_ = sc_core::sc_get_curr_simcontext();
  choose_time_resolution(period);
  if (kernels_share_coroutines) guard_ = std::make_unique<ThreadGuard>("tapline_thread_guard");
}

Kernel::~Kernel() {
  const Turn turn(*this);
  guard_.reset();
  // Cancelled notifications are freed only when the kernel looks for the next one.
  sc_core::sc_time next;
  context_->next_time(next);
  delete context_;
}

Kernel::Turn::Turn(Kernel& kernel, std::function<void()> on_pause)
    : kernel_(kernel), on_pause_(std::move(on_pause)), before_(std::make_unique<Globals>()) {
  enter();
}

Kernel::Turn::~Turn() { leave(); }

void Kernel::Turn::enter() {
  SystemCLock::lock();
  *before_ = {std::exchange(sc_core::sc_curr_simcontext, kernel_.context_),
              std::exchange(sc_core::sc_default_global_context, kernel_.context_),
              sc_core::sc_report_handler::get_handler(), std::exchange(current, this), called_by_thread};
  called_by_thread =
      called_by_thread || (before_->current != kernel_.context_ && is_running_thread(before_->current));
  if (called_by_thread && kernel_.guard_) kernel_.guard_->check_again();
  route_systemc_reports();
}

void Kernel::Turn::leave() {
  sc_core::sc_curr_simcontext = before_->current;
  sc_core::sc_default_global_context = before_->fallback;
  sc_core::sc_report_handler::set_handler(before_->report_handler);
  current = before_->listener;
  called_by_thread = before_->called_by_thread;
  SystemCLock::unlock();
}

void Kernel::Turn::beat() {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds between_pauses{5};
  constexpr unsigned most_beats_per_reading = 32;
  if (--beats_left_ > 0) return;
  const bool is_due = Clock::now() >= next_pause_;
  beats_left_ = beats_per_reading_ = is_due ? 1 : std::min(2 * beats_per_reading_, most_beats_per_reading);
  // Another kernel must not get its turn while a thread of this one runs.
  if (!is_due || (kernels_share_coroutines && is_running_thread(kernel_.context_))) return;
  leave();
  try {
    if (on_pause_) on_pause_();
  } catch (...) {
    enter();
    throw;
  }
  enter();
  next_pause_ = Clock::now() + between_pauses;
}

}  // namespace tapline
