// Counts from 0 to COUNT - 1 and round again: the words of a frame, or the slots of a ring.
module tapline_counter #(
    parameter integer COUNT = 2,
    parameter integer BITS  = 1
) (
    input  wire            clk,
    input  wire            clear,
    input  wire            step,
    output reg  [BITS-1:0] value,
    output wire            last
);
  localparam integer LAST = COUNT - 1;

  assign last = value == LAST[BITS-1:0];

  always @(posedge clk)
    if (clear || (step && last)) value <= 0;
    else if (step) value <= value + 1'b1;
endmodule
