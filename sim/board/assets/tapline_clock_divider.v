// A slower clock, for a board whose oscillator is faster than the design can run.
`default_nettype none
module tapline_clock_divider #(
    parameter integer DIVISOR = 1
) (
    input  wire clk,
    output wire divided
);
  localparam integer BITS = $clog2(DIVISOR + 1), LAST = DIVISOR - 1, HIGH = DIVISOR / 2;

  reg [BITS-1:0] count = 0;
  reg            is_high = 0;

  assign divided = DIVISOR == 1 ? clk : is_high;

  always @(posedge clk) count <= count == LAST[BITS-1:0] ? 0 : count + 1'b1;
  always @(posedge clk) is_high <= DIVISOR > 1 && count < HIGH[BITS-1:0];
endmodule
`default_nettype wire
