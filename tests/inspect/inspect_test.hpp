#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "tests/support/sandbox.hpp"

namespace tapline::testing {

constexpr const char* small_config = "topology: mann\nscript: [{learn: ABCDE}, {recall: AB, noise: 0.05}]\n";

class InspectTest : public ::testing::Test, public Sandbox {
 public:
  InspectTest() { write("c.yaml", small_config); }

  std::string output_of(const std::vector<std::string>& arguments) const {
    const ProcessResult ran = tapline(arguments);
    EXPECT_EQ(ran.status, 0) << ran.err;
    return ran.out;
  }

  std::string refusal_of(const std::vector<std::string>& arguments) const {
    const ProcessResult ran = tapline(arguments);
    EXPECT_EQ(ran.status, 2) << ran.err;
    EXPECT_EQ(ran.out, "");
    return ran.err;
  }
};

}  // namespace tapline::testing
