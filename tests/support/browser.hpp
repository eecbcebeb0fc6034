#pragma once

#include <gtest/gtest.h>

#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {

/// Runs a Python module, or one class of it, whose tests are built on browser.py.
inline ::testing::AssertionResult passes_in_a_browser(const std::string& tests) {
  const ProcessResult ran =
      run_process("/usr/bin/env",
                  {"TAPLINE=" + build_path("bin/tapline"), "/usr/bin/python3", "-B", "-m", "unittest", tests},
                  {.folder = source_path("")});
  if (ran.status == 0 && ran.err.find("Ran 0 tests") == std::string::npos)
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << ran.err << ran.out;
}

}  // namespace tapline::testing
