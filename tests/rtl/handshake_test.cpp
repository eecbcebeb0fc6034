// Yosys proves the assertions in the stream's Verilog by induction, for any input and any number of cycles.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

class Handshake : public ::testing::Test {
 protected:
  static std::string source_of(const std::string& module) {
    return read_file(source_path("sim/rtl/assets/" + module + ".v"));
  }

  /// What Yosys says of one module, given its text.
  std::string proof(const std::string& module, const std::string& text, const std::string& parameters) const {
    for (const std::string part : {"counter.v", "frame.v", "ram.v", "codes.vh"})
      sandbox.write("tapline_" + part, read_file(source_path("modules/parts/tapline_" + part)));
    sandbox.write("tapline_gearbox.v", source_of("tapline_gearbox"));
    sandbox.write(module + ".v", text);
    const std::string script = fmt::format(
        "read_verilog -formal -defer tapline_counter.v tapline_frame.v tapline_ram.v tapline_gearbox.v "
        "{0}.v; "
        "hierarchy -top {0} {1}; prep -flatten -top {0}; memory_map; opt -keepdc -fast; "
        "sat -tempinduct -prove-asserts -maxsteps 8",
        module, parameters);
    const ProcessResult run =
        run_process(find_program("yosys", "yosys"), {"-p", script}, {.folder = sandbox.path()});
    return run.out + run.err;
  }

  Sandbox sandbox;
  const std::string small_commands =
      "-chparam CS_BITS 9 -chparam CS_WIDTH 9 -chparam US_BITS 9 -chparam US_WIDTH 9";
  const std::string proven = "Induction step proven: SUCCESS!";
};

TEST_F(Handshake, TheStreamKeepsItsRulesWhateverEitherSideDoes) {
  for (const char* parameters :
       {"-chparam BITS 20 -chparam WIDTH 20", "-chparam BITS 20 -chparam WIDTH 20 -chparam SCORED 1",
        "-chparam BITS 35 -chparam WIDTH 12 -chparam BY_WORDS 1 -chparam SCORED 1 -chparam WORD_BITS 32"}) {
    EXPECT_THAT(proof("tapline_replies", source_of("tapline_replies"), parameters),
                ::testing::HasSubstr(proven));
  }
  for (const std::string& parameters :
       {"-chparam CLEARS 3 " + small_commands,
        std::string{"-chparam CS_BITS 48 -chparam CS_WIDTH 16 -chparam US_BITS 24 -chparam "
                    "US_WIDTH 8 -chparam BY_WORDS 1"}}) {
    EXPECT_THAT(proof("tapline_commands", source_of("tapline_commands"), parameters),
                ::testing::HasSubstr(proven));
  }
}

TEST_F(Handshake, TheProofFailsForAStreamThatIgnoresAStall) {
  const auto without = [this](const std::string& module, const std::string& stall,
                              const std::string& parameters) {
    std::string text = source_of(module);
    return proof(module, text.replace(text.find(stall), stall.size(), "1'b1"), parameters);
  };
  const auto has_counterexample = ::testing::HasSubstr("model found for base case: FAIL!");
  EXPECT_THAT(
      without("tapline_replies", "!m_axis_tvalid || m_axis_tready", "-chparam BITS 9 -chparam WIDTH 9"),
      has_counterexample);
  EXPECT_THAT(without("tapline_commands", "!cs_valid && !us_valid", small_commands), has_counterexample);
}

}  // namespace
}  // namespace tapline::testing
