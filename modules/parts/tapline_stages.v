// Delays a value, and the flag that says when it is there, by STAGES cycles, which may be 0.
`default_nettype none
module tapline_stages #(
    parameter integer BITS = 1,
    parameter integer STAGES = 1
) (
    input  wire            clk,
    input  wire            rst,
    input  wire            in_valid,
    input  wire [BITS-1:0] in,
    output wire            out_valid,
    output wire [BITS-1:0] out
);
  generate
    if (STAGES == 0) begin : direct
      wire unused = &{clk, rst};
      assign out_valid = in_valid;
      assign out = in;
    end else begin : delayed
      reg  [         STAGES-1:0] valids;
      reg  [    STAGES*BITS-1:0] values;
      wire [           STAGES:0] next_valids = {valids, in_valid};
      wire [(STAGES+1)*BITS-1:0] next_values = {values, in};

      assign out_valid = next_valids[STAGES];
      assign out = next_values[STAGES*BITS+:BITS];

      always @(posedge clk) valids <= rst ? 0 : next_valids[STAGES-1:0];
      always @(posedge clk) values <= next_values[STAGES*BITS-1:0];
    end
  endgenerate
endmodule
`default_nettype wire
