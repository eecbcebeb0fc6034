// Counts from 0 to COUNT - 1, then wraps around: the words of a frame, or the slots of a ring.
`default_nettype none
module tapline_counter #(
    parameter integer COUNT = 2,
    parameter integer BITS  = 1
) (
    input  wire            clk,
    input  wire            clear,
    input  wire            step,
    output wire [BITS-1:0] value,
    output wire            last
);
  localparam integer LAST = COUNT - 1;

  reg [BITS-1:0] count;

  // Synthesis does not notice by itself that the counter is constant when COUNT is 1.
  assign value = COUNT == 1 ? 0 : count;
  assign last = value == LAST[BITS-1:0];

  always @(posedge clk)
    if (clear || (step && last && COUNT != 2 ** BITS)) count <= 0;
    else if (step) count <= count + 1'b1;
endmodule
`default_nettype wire
