#include <gtest/gtest.h>

#include <cstdlib>

#include "sim/run/systemc_reports.hpp"

// SystemC owns `main`.
extern "C" int sc_main(int argc, char** argv) {
  // RapidCheck would otherwise draw a new seed for each run.
  ::setenv("RC_PARAMS", "seed=1", 0);
  // The programs that tests start inherit this.
  ::setenv("TAPLINE_FATAL_WARNINGS", "1", 1);
  tapline::route_systemc_reports();
  ::testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
