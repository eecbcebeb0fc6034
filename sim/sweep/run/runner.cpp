#include "sim/sweep/run/runner.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>

#include "modules/core/out_of_memory.hpp"
#include "sim/io/process.hpp"
#include "sim/io/scratch_folder.hpp"
#include "sim/io/system_call.hpp"
#include "sim/output/progress.hpp"
#include "sim/rtl/tools.hpp"
#include "sim/sweep/store/journal.hpp"
#include "sim/text/messages.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"

namespace tapline::sweeps {
namespace {

void limit_time(double seconds) {
  std::signal(SIGALRM, SIG_DFL);
  const auto micro = static_cast<std::int64_t>(seconds * 1e6) + 1;
  const itimerval timer{.it_value = {micro / 1'000'000, micro % 1'000'000}};
  ::setitimer(ITIMER_REAL, &timer, nullptr);
}

PointOutcome failure_of(int status, std::optional<double> time_limit) {
  if (!WIFSIGNALED(status))
    return {"crashed", fmt::format("exit status {}, with no result", WEXITSTATUS(status))};
  const int signal = WTERMSIG(status);
  if (signal == SIGALRM && time_limit)
    return {"timeout", fmt::format("not done within the time limit of {:g} s", *time_limit)};
  return {"crashed", fmt::format("signal {} ({}){}", signal, ::strsignal(signal),
                                 signal == SIGKILL ? ", perhaps for lack of memory" : "")};
}

/// Runs one point at a time, each in a fork. This process never simulates, so each fork finds SystemC unused,
/// has the user's own kinds, and saves the milliseconds that loading a program takes.
class Worker {
 public:
  explicit Worker(const PointWork& work) : work_(work) {
    check_call(reply_ != MAP_FAILED, "cannot map memory");
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    if (busy() && ::kill(child_, SIGKILL) == 0) ::waitpid(child_, nullptr, 0);
    ::munmap(reply_, reply_bytes);
  }

  bool busy() const { return child_ > 0; }

  void start(const Point& point) {
    point_ = &point;
    std::memset(reply_, 0, reply_bytes);
    const pid_t parent = ::getpid();
    child_ = ::fork();
    check_call(child_ >= 0, "cannot start a process");
    if (child_ == 0) run_in_child(parent);
  }

  /// None unless a point has ended since the last call.
  std::optional<Record> finish() {
    int status = 0;
    if (!busy() || ::waitpid(child_, &status, WNOHANG) != child_) return std::nullopt;
    child_ = 0;
    std::optional<Record> record = parse_record(static_cast<const char*>(reply_), "");
    return record ? record : Record{point_->hash, failure_of(status, work_.time_limit)};
  }

 private:
  static constexpr std::size_t reply_bytes = 8192;
  static constexpr std::size_t message_columns = 500;
  static constexpr std::size_t target_columns = 100;

  // NOLINTNEXTLINE(bugprone-exception-escape): that is a crash
  [[noreturn]] void run_in_child(pid_t parent) const noexcept {
    start_as_child_of(parent);
    // What a user's module prints must not mix with the result.
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
    if (work_.time_limit) limit_time(*work_.time_limit);
    PointOutcome outcome;
    try {
      outcome = while_doing("simulating this point", [&] { return work_.in_child(*point_); });
    } catch (const std::exception& error) {
      outcome = {"error", error.what()};
    }
    outcome.message = cut_to(printable(outcome.message), message_columns);
    outcome.target = cut_to(printable(outcome.target), target_columns);
    record_line({point_->hash, outcome}).copy(static_cast<char*>(reply_), reply_bytes - 1);
    std::fflush(stdout);
    ::_exit(0);
  }

  const PointWork& work_;
  void* reply_ = ::mmap(nullptr, reply_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const Point* point_ = nullptr;
  pid_t child_ = 0;
};

}  // namespace

std::size_t usable_cores() {
  // Room for 8,192, the most that Linux allows.
  std::array<cpu_set_t, 8> cores{};
  check_call(::sched_getaffinity(0, sizeof cores, cores.data()) == 0, "cannot count the cores");
  return CPU_COUNT_S(sizeof cores, cores.data());
}

void run_each(const std::vector<Point>& points, const PointWork& work, std::size_t jobs, StopSignals& stop,
              std::size_t done_before) {
  std::deque<Worker> workers;
  while (workers.size() < std::min(jobs, points.size())) workers.emplace_back(work);
  ProgressBar bar("points");
  std::size_t started = 0;
  std::size_t done = 0;
  std::size_t failed = 0;
  do {
    for (Worker& worker : workers) {
      std::optional<Record> record = worker.finish();
      // Ctrl-C kills the children too, which must not be recorded as a failed point.
      if (record && !record->outcome.ok() && stop.wait({})) break;
      if (record) {
        ++done;
        failed += record->outcome.ok() ? 0 : 1;
        work.take(std::move(*record));
      }
      if (!worker.busy() && started < points.size()) worker.start(points[started++]);
    }
    bar.update(done_before + done, done_before + points.size(),
               failed > 0 ? with_commas(failed) + " failed" : "");
  } while (done < points.size() && !stop.wait(std::chrono::milliseconds{200}));
}

void run_points(const Plan& plan, const std::vector<Point>& points, std::size_t jobs,
                const std::string& store, const Registry& registry, StopSignals& stop) {
  // Returns the memory that checking the points has freed. Otherwise each fork would have to map and unmap
  // it.
  ::malloc_trim(0);
  Journal journal(store);
  const PointWork work{[&](const Point& point) { return measure_point(plan, point, registry, simulated); },
                       [&](Record&& record) { journal.append(record); }, plan.time_limit};
  run_each(points, work, jobs, stop, plan.points.size() - points.size());
  journal.sync();
}

void check_router(const Targets& targets) {
  for (const auto& [name, target] : targets) {
    if (target->device.empty())
      throw InputError(
          fmt::format("--route needs an iCE40 as the `target`, since no router for {} is known", name));
    [[maybe_unused]] const rtl::Nextpnr nextpnr(*target);
  }
  [[maybe_unused]] const rtl::Yosys yosys;
}

PointOutcome route_point(const Plan& plan, const Point& point,
                         const std::function<PointOutcome(const Measurer&)>& measure, StopSignals& stop) {
  tell::note(fmt::format("placing and routing {}", plan.label(point.at)));
  // The parent owns the folder, so that it is removed even if the child is killed.
  const ScratchFolder scratch;
  const Measurer route = [&](const Experiment& experiment) { return routed(experiment, scratch.path()); };
  PointOutcome outcome;
  const PointWork work{[&](const Point&) { return measure(route); },
                       [&](Record&& record) { outcome = std::move(record).outcome; }};
  run_each({point}, work, 1, stop);
  if (!outcome.ok() && !outcome.pending())
    throw std::runtime_error("place and route failed: " + outcome.message);
  return outcome;
}

}  // namespace tapline::sweeps
