#include <gtest/gtest.h>

#include <systemc>

#include "sim/run/simulate.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

TEST(SystemcWarnings, EndTheTestProgram) { EXPECT_DEATH(SC_REPORT_WARNING("a test", "beware"), "beware"); }

struct WarningObserver final : Observer {
  void finish(Cycles /*edge*/) override { SC_REPORT_WARNING("a test", "beware"); }
};

TEST(SystemcWarnings, EndAProgramThatATestStarts) {
  const Sandbox box;
  const Registry registry = shipped_kinds();
  const Experiment experiment =
      load_experiment(box.write("c.yaml", "{topology: mann, script: [learn: AB]}"), {}, registry);
  WarningObserver observer;
  // Such a program has only the environment to go by.
  sc_core::sc_report_handler::set_actions(sc_core::SC_WARNING, sc_core::SC_DISPLAY);
  EXPECT_DEATH(simulate(experiment, {.observers = {&observer}}), "beware");
}

}  // namespace
}  // namespace tapline::testing
