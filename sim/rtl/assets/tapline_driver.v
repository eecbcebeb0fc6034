// Plays the script. It offers each step on the edge where the hardware ends the one before, so it needs no timing.
// A line of steps.hex is the CS, the US and the association to fixate on (from 1; 0 for none).
// A token is a digit for its mode, a digit for its content and its line in frames.hex.
`default_nettype none
module tapline_driver #(
    parameter integer STEPS = 1,
    parameter integer CS_BITS = 1,
    parameter integer US_BITS = 1,
    parameter [2:0] OUTPUTS = 3'b111  // Which of out, answer and sets are connected.
) (
    input  wire               clk,
    input  wire               rst,
    output reg                cs_valid,
    input  wire               cs_ready,
    output reg  [        2:0] cs_mode,
    output reg  [        2:0] cs_content,
    output reg  [CS_BITS-1:0] cs_frame,
    output reg                us_valid,
    input  wire               us_ready,
    output reg  [        2:0] us_mode,
    output reg  [        2:0] us_content,
    output reg  [US_BITS-1:0] us_frame,
    input  wire [        2:0] outputs_valid,
    output reg  [        2:0] outputs_ready,
    input  wire               sets_last,
    output wire               sets_fixate,
    output reg  [       31:0] step,  // From 1.
    output wire               script_ends
);
  reg [111:0] steps[0:STEPS-1];
  reg [ 31:0] until_fixate;

  initial $readmemh("bench/steps.hex", steps);

  wire [2:0] waiting = outputs_ready & ~(outputs_valid & {2'b11, sets_last || sets_fixate});
  wire step_ends = (!cs_valid || cs_ready) && (!us_valid || us_ready) && waiting == 0;

  assign sets_fixate = until_fixate == 1;
  assign script_ends = step_ends && step == STEPS;

  always @(posedge clk)
    if (rst) begin
      cs_valid <= 0;
      us_valid <= 0;
      outputs_ready <= 0;
      step <= 0;
      until_fixate <= 0;
    end else if (step_ends && !script_ends) begin
      cs_valid <= 1;
      us_valid <= 1;
      outputs_ready <= OUTPUTS;
      cs_mode <= steps[step][110:108];
      cs_content <= steps[step][106:104];
      us_mode <= steps[step][70:68];
      us_content <= steps[step][66:64];
      cs_frame <= tapline_bench.frames[steps[step][103:72]][CS_BITS-1:0];
      us_frame <= tapline_bench.frames[steps[step][63:32]][US_BITS-1:0];
      until_fixate <= steps[step][31:0];
      step <= step + 1;
    end else begin
      if (cs_ready) cs_valid <= 0;
      if (us_ready) us_valid <= 0;
      outputs_ready <= waiting;
      if (outputs_valid[0] && until_fixate > 1) until_fixate <= until_fixate - 1;
    end
endmodule
`default_nettype wire
