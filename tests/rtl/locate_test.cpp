#include <gtest/gtest.h>

#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

/// Checks every slot of 10 bits, and the highest of 30 bits, where the factor's rounding matters most.
constexpr const char* locate_bench = R"(module bench;
  reg clk = 0;
  integer at = 0, right = 0;
  genvar lanes, bits;
  for (lanes = 1; lanes <= 25; lanes = lanes + 1) begin : each
    for (bits = 10; bits <= 30; bits = bits + 20) begin : size
      wire [bits-1:0] slot = ~at;
      localparam ROW_BITS = bits + 1 - $clog2(lanes + 1);
      wire [ROW_BITS-1:0] row;
      wire [bits-1:0] earlier = ~(at - ((lanes & lanes - 1) == 0 ? 0 : 2));
      wire [(lanes > 1 ? $clog2(lanes) : 1)-1:0] lane;
      tapline_locate #(lanes, bits, ROW_BITS) locate (clk, 1'b0, 1'b1, 1'b0, slot, , , row, lane);
      always @(posedge clk) if (at >= 2 && row === earlier / lanes && lane === earlier % lanes) right = right + 1;
    end
  end
  always #1 clk = !clk;
  always @(posedge clk) at <= at + 1;
  always @(negedge clk) if (at == 2 + 1024) begin $display("%0d", right); $finish(0); end
endmodule
)";

TEST(VerilogLocate, GivesTheQuotientAndRemainder) {
  const Sandbox sandbox;
  const ProcessResult built =
      run_process(find_program("iverilog", "iverilog"),
                  {"-y", source_path("modules/parts"), sandbox.write("bench.v", locate_bench)},
                  {.folder = sandbox.path()});
  ASSERT_EQ(built.status, 0) << built.err;
  EXPECT_EQ(run_process(find_program("vvp", "iverilog"), {"a.out"}, {.folder = sandbox.path()}).out,
            std::to_string(25 * 2 * 1024) + "\n");
}

}  // namespace
}  // namespace tapline::testing
