#include <gtest/gtest.h>

#include <cstdlib>

// SystemC owns `main`.
extern "C" int sc_main(int argc, char** argv) {
  // RapidCheck would otherwise draw a new seed for each run.
  ::setenv("RC_PARAMS", "seed=1", 0);
  ::testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
