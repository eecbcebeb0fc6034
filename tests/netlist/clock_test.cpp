// A system inside a simulation that is not its own.
#include <gtest/gtest.h>

#include "sim/run/driver.hpp"
#include "sim/run/test_bench.hpp"
#include "topologies/config/yaml.hpp"
#include "topologies/elaborate/system.hpp"
#include "topologies/netlist/topology.hpp"

namespace tapline::testing {
namespace {

using sc_core::SC_NS;
using sc_core::sc_time;

/// Runs a function as an SC_THREAD.
class HostThread final : public sc_core::sc_module {
 public:
  HostThread(const sc_core::sc_module_name& name, std::function<void()> body)
      : sc_core::sc_module(name), body_(std::move(body)) {
    SC_HAS_PROCESS(HostThread);
    SC_THREAD(run);
  }

 private:
  void run() { body_(); }

  std::function<void()> body_;
};

Netlist guest_netlist(const Registry& registry) {
  Inputs inputs;
  return build_netlist(find_topology(Node::scalar("mann"), inputs), parse_yaml("{networks: 1}", "settings"),
                       registry, {11, 11}, {11, 11});
}

struct Guest {
  Guest(const char* name, ClockOptions clock)
      : system(name, netlist, stores, {.clock = std::move(clock)}),
        bench((std::string{name} + "_bench").c_str(), system.terminals()) {}

  /// Learns AB, and recalls B from A.
  void work() {
    Sequence frames;
    for (const std::size_t ink : {0, 1}) {
      std::vector<std::uint8_t> pixels(121);
      pixels[ink] = 255;
      frames.push_back(stores.of_size(121).intern(pixels));
    }
    driver.learn({.cs = frames});
    driver.settle();
    Sequence output;
    EXPECT_EQ(driver.recall(Sequence{frames[0]}, Steps{5}, output), Stop::end);
    EXPECT_EQ(output, Sequence{frames[1]});
  }

  Registry registry = shipped_kinds();
  Netlist netlist = guest_netlist(registry);
  FrameStores stores;
  System system;
  TestBench bench;
  Driver driver{netlist, bench};
};

/// Timing.OneNetworkWithDefaults works this out for the same steps.
constexpr std::uint64_t cycles_of_the_work = 277;

TEST(GuestClock, SystemsWithTheirOwnPeriodsWorkSideBySideFromAnyTime) {
  std::deque<Guest> guests;
  std::deque<HostThread> threads;
  std::size_t finished = 0;
  for (const bool every_edge : {false, true}) {
    for (const std::uint64_t period : {0, 2000, 7000}) {
      const std::string name = "guest_" + std::to_string(guests.size());
      Guest& guest = guests.emplace_back(
          name.c_str(), ClockOptions{.period = Picoseconds{period}, .every_edge = every_edge});
      threads.emplace_back((name + "_thread").c_str(), [&guest, &finished, period] {
        const sc_time start(12.5, SC_NS);
        sc_core::wait(start);
        guest.work();
        EXPECT_EQ(guest.driver.counts().cycles.count, cycles_of_the_work);
        EXPECT_EQ(sc_core::sc_time_stamp() - start,
                  sc_time(1, sc_core::SC_PS) * static_cast<double>(period * cycles_of_the_work));
        ++finished;
      });
    }
  }
  // It would return early if anything paused it, and never if a clock kept running.
  sc_core::sc_start();
  EXPECT_EQ(finished, guests.size());
  EXPECT_EQ(sc_core::sc_time_stamp(), sc_time(12.5 + 7 * cycles_of_the_work, SC_NS));
}

TEST(GuestClock, StepsFromTheMainProgramShareTimeWithAFreeRunningClock) {
  const sc_core::sc_clock other("other", 3, SC_NS);
  Guest first("first", {.period = Picoseconds{2000}});
  Guest second("second", {.period = Picoseconds{5000}, .every_edge = true});
  sc_core::sc_start(10, SC_NS);
  first.work();
  sc_core::sc_start(1, SC_NS);
  second.work();
  EXPECT_EQ(first.system.clock().now().count, cycles_of_the_work);
  EXPECT_EQ(second.system.clock().now().count, cycles_of_the_work);
  EXPECT_EQ(sc_core::sc_time_stamp(), sc_time(11 + 7 * cycles_of_the_work, SC_NS));
}

/// Offers a clear when another process asks for it, and notes when it is taken.
class LateSender final : public Module {
 public:
  LateSender(const sc_core::sc_module_name& /*name*/, const Wiring& terminals)
      : Module(terminals), cs_(terminals, "cs") {}

  void send() { cs_.offer({Mode::clear}); }

  sc_time taken_at;

 private:
  void start() override {}
  void on_edge() override {
    if (cs_.taken()) taken_at = sc_core::sc_time_stamp();
  }

  Output<Token> cs_;
};

TEST(GuestClock, AWriteBetweenEdgesCrossesOnTheNextEdge) {
  const Registry registry = shipped_kinds();
  const Netlist netlist = guest_netlist(registry);
  FrameStores stores;
  System system("system", netlist, stores, {.clock = {.period = Picoseconds{2000}}});
  LateSender sender("sender", system.terminals());
  const HostThread host("host", [&] {
    sc_core::wait(1001, SC_NS);
    sender.send();
  });
  sc_core::sc_start();
  EXPECT_EQ(sender.taken_at, sc_time(1002, SC_NS));
  EXPECT_EQ(system.clock().now(), Cycles{501});
}

/// A plain clocked module at the terminals. It offers a clear on edge 4, and throws once that is taken.
class ThrowingHost final : public sc_core::sc_module {
 public:
  ThrowingHost(const sc_core::sc_module_name& name, const Wiring& terminals)
      : sc_core::sc_module(name), clock_(terminals.clock), cs_(terminals, "cs") {
    SC_HAS_PROCESS(ThrowingHost);
    SC_METHOD(on_edge);
    sensitive << clock_.signal().posedge_event();
    dont_initialize();
  }

 private:
  void on_edge() {
    if (clock_.now() == Cycles{4}) cs_.offer({Mode::clear});
    if (clock_.now() > Cycles{4} && cs_.taken()) clock_.guard([] { throw InputError("a broken host"); });
  }

  Clock& clock_;
  Output<Token> cs_;
};

TEST(GuestClock, AnExceptionStopsItsOwnClockAndNothingElse) {
  const Registry registry = shipped_kinds();
  const Netlist netlist = guest_netlist(registry);
  FrameStores stores;
  System system("system", netlist, stores);
  const ThrowingHost host("host", system.terminals());
  const HostThread other("other", [] { sc_core::wait(100, SC_NS); });
  sc_core::sc_start();
  EXPECT_EQ(sc_core::sc_time_stamp(), sc_time(100, SC_NS));
  EXPECT_EQ(system.clock().now(), Cycles{5});
  EXPECT_THROW(system.clock().rethrow(), InputError);
}

}  // namespace
}  // namespace tapline::testing
