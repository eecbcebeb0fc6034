// A register that is part of what a module has learned, such as the number of frames in a RAM. A reset empties it,
// unless the design is PRELOADED: it then starts at LOADED, and a reset leaves it alone, as it does the RAMs.
`default_nettype none
module tapline_kept #(
    parameter integer BITS = 1,
    parameter integer PRELOADED = 0,
    parameter integer LOADED = 0
) (
    input  wire            clk,
    input  wire            rst,
    input  wire            write,
    input  wire [BITS-1:0] next,
    output reg  [BITS-1:0] value
);
  generate
    if (PRELOADED != 0) begin : preloaded
      initial value = LOADED[BITS-1:0];
      always @(posedge clk) if (write && !rst) value <= next;
    end else begin : emptied
      always @(posedge clk)
        if (rst) value <= LOADED[BITS-1:0];
        else if (write) value <= next;
    end
  endgenerate
endmodule
`default_nettype wire
