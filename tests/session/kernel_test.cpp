// Many simulations in one process.
#include "sim/run/kernel.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <functional>
#include <optional>
#include <systemc>
#include <thread>

#include "modules/kernel/module.hpp"
#include "sim/run/simulate.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline::testing {
namespace {

// Timing.OneNetworkWithDefaults works out the cycles of this script.
constexpr const char* short_script = "[{learn: AB}, {recall: A, expect: B, expect_stop: end}]";
constexpr Cycles short_cycles{277};
constexpr const char* endless_script = "[{learn: AB, presentations: 10000000}]";

Result run_script(const std::string& script, const RunOptions& options = {},
                  const std::string& clock = "1 ns") {
  static const Registry registry = shipped_kinds();
  const Node config = parse_yaml(
      "{topology: mann, set: {networks: 1}, clock: " + clock + ", script: " + script + "}", "config");
  Inputs inputs;
  const auto workload = load_workload(config, inputs);
  return simulate(make_experiment(config, workload, inputs, registry), options);
}

struct Stopped {};

/// A simulation that goes on in another thread for as long as this exists.
class EndlessRun {
 public:
  EndlessRun() { started_.wait(false); }
  EndlessRun(const EndlessRun&) = delete;
  EndlessRun& operator=(const EndlessRun&) = delete;
  ~EndlessRun() { stop_ = true; }

 private:
  void run() {
    const auto progress = [this](Steps /*done*/, Steps /*most*/) {
      started_ = true;
      started_.notify_all();
      if (stop_) throw Stopped{};
    };
    EXPECT_THROW(run_script(endless_script, {.progress = progress}), Stopped);
  }

  std::atomic<bool> started_ = false;
  std::atomic<bool> stop_ = false;
  std::jthread thread_{[this] { run(); }};
};

TEST(ManySimulations, EachHasItsOwnTimeResolution) {
  for (const char* clock : {"1 s", "3 ps", "2.5 ns", "1 s"})
    EXPECT_EQ(run_script(short_script, {}, clock).cycles, short_cycles) << clock;
}

TEST(ManySimulations, ProgressMayStopOneOrRunAnother) {
  const auto progress = [](Steps done, Steps /*most*/) {
    EXPECT_EQ(run_script(short_script).cycles, short_cycles);
    if (done > Steps{0}) throw Stopped{};
  };
  EXPECT_THROW(run_script(endless_script, {.progress = progress}), Stopped);
  EXPECT_EQ(run_script(short_script).cycles, short_cycles);
}

TEST(ManySimulations, ThreadsTakeTurnsBesideALongRun) {
  const EndlessRun other;
  const auto work = [] {
    for (int run = 0; run < 5; ++run) EXPECT_EQ(run_script(short_script).cycles, short_cycles);
  };
  const std::jthread first(work);
  const std::jthread second(work);
}

TEST(ManySimulations, AChildOfAForkCanSimulate) {
  const EndlessRun other;
  const pid_t child = ::fork();
  if (child == 0) ::_exit(run_script(short_script).cycles == short_cycles ? 0 : 1);
  int status = -1;
  ASSERT_EQ(::waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

TEST(ManySimulations, AllTheirMemoryIsFreed) {
  const auto bytes_after = [](int runs) {
    for (int run = 0; run < runs; ++run) run_script(short_script, {.every_edge = run % 2 == 0});
    return ::mallinfo2().uordblks;
  };
  const std::size_t before = bytes_after(100);
  // A leak of the smallest block in each run would be 16,000 bytes.
  EXPECT_LT(bytes_after(500), before + 8'000);
}

/// A user's kind may have threads, which are still waiting when their kernel goes.
class ThreadedCounter final : public sc_core::sc_module {
 public:
  explicit ThreadedCounter(const sc_core::sc_module_name& name) : sc_core::sc_module(name) {
    SC_THREAD(count);
  }

  int ticks = 0;

 private:
  using SC_CURRENT_USER_MODULE = ThreadedCounter;

  void count() {
    for (;; ++ticks) wait(1, sc_core::SC_NS);
  }
};

TEST(ManySimulations, KernelsWithThreadsTakeTurnsAndAreFreed) {
  Kernel outer(Picoseconds{1000});
  const Kernel::Turn outer_turn(outer);
  ThreadedCounter lasting("counter");
  for (int round = 1; round <= 3; ++round) {
    sc_core::sc_start(10, sc_core::SC_NS);
    EXPECT_EQ(lasting.ticks, 10 * round - 1);
    Kernel inner(Picoseconds{1000});
    const Kernel::Turn inner_turn(inner);
    ThreadedCounter brief("counter");
    sc_core::sc_start(5, sc_core::SC_NS);
    EXPECT_EQ(brief.ticks, 4);
  }
}

class ThreadedPlatform final : public sc_core::sc_module {
 public:
  ThreadedPlatform(const sc_core::sc_module_name& name, std::function<void()> work)
      : sc_core::sc_module(name), work_(std::move(work)) {
    SC_THREAD(run);
    set_stack_size(1U << 20U);
  }

  bool went_on = false;

 private:
  using SC_CURRENT_USER_MODULE = ThreadedPlatform;

  void run() {
    wait(1, sc_core::SC_NS);
    work_();
    wait(1, sc_core::SC_NS);
    went_on = true;
  }

  std::function<void()> work_;
};

/// Runs `work` in an `SC_THREAD` of the program's own simulation, which must then go on.
void run_from_thread(const std::function<void()>& work) {
  ThreadedPlatform platform("platform", work);
  sc_core::sc_start();
  EXPECT_TRUE(platform.went_on);
}

/// SystemC 3 can run it. Before that it must be refused, since the caller would never resume.
void expect_ticks_or_refusal(const ThreadedCounter& counter) {
  const int before = counter.ticks;
  if constexpr (SC_VERSION_MAJOR >= 3) {
    sc_core::sc_start(5, sc_core::SC_NS);
    EXPECT_GE(counter.ticks, before + 4);
  } else {
    EXPECT_THAT(
        [] { sc_core::sc_start(5, sc_core::SC_NS); },
        ::testing::ThrowsMessage<std::exception>(::testing::HasSubstr("counter.count is an SC_THREAD")));
    EXPECT_EQ(counter.ticks, before);
  }
}

TEST(ManySimulations, AThreadOfThePlatformRunsOursAndResumes) {
  run_from_thread([] { EXPECT_EQ(run_script(short_script).cycles, short_cycles); });
}

TEST(ManySimulations, AThreadInsideAThreadRunsOrIsRefused) {
  run_from_thread([] {
    Kernel inner(Picoseconds{1000});
    const Kernel::Turn turn(inner);
    ThreadedCounter counter("counter");
    expect_ticks_or_refusal(counter);
  });
}

TEST(ManySimulations, AThreadThatStartedOutsideAThreadRunsOrIsRefused) {
  Kernel inner(Picoseconds{1000});
  std::optional<ThreadedCounter> counter;
  {
    const Kernel::Turn turn(inner);
    counter.emplace("counter");
    sc_core::sc_start(5, sc_core::SC_NS);
  }
  run_from_thread([&] {
    const Kernel::Turn turn(inner);
    expect_ticks_or_refusal(*counter);
    counter.reset();
  });
}

/// A program's own module, which runs one of our simulations in the middle of its own.
class OwnPlatform final : public sc_core::sc_module {
 public:
  explicit OwnPlatform(const sc_core::sc_module_name& name) : sc_core::sc_module(name) { SC_METHOD(tick); }

  std::vector<Cycles> runs;

 private:
  using SC_CURRENT_USER_MODULE = OwnPlatform;

  void tick() {
    runs.push_back(run_script(short_script, {}, "1 ms").cycles);
    next_trigger(10, sc_core::SC_NS);
  }
};

TEST(ManySimulations, TheProgramsOwnSimulationIsLeftAlone) {
  sc_core::sc_report_handler::set_handler(sc_core::sc_report_handler::default_handler);
  OwnPlatform platform("system");
  EXPECT_EQ(run_script(short_script).cycles, short_cycles);
  sc_core::sc_start(25, sc_core::SC_NS);
  EXPECT_EQ(platform.runs, std::vector(3, short_cycles));
  EXPECT_EQ(sc_core::sc_time_stamp(), sc_core::sc_time(25, sc_core::SC_NS));
  EXPECT_EQ(sc_core::sc_report_handler::get_handler(), &sc_core::sc_report_handler::default_handler);
  sc_core::sc_stop();
  EXPECT_EQ(run_script(short_script).cycles, short_cycles);
}

}  // namespace
}  // namespace tapline::testing
