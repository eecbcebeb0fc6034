// Counts EDGE costs along the places, a row of LANES in each cycle of `step`, from lane 0 up. A place with `restart`
// has none, and any other has one EDGE more than the place before it.
`default_nettype none
module tapline_edge_costs #(
    parameter integer LANES = 1,
    parameter integer COST_BITS = 28,
    parameter integer EDGE = 0
) (
    input  wire                       clk,
    input  wire                       step,
    input  wire [          LANES-1:0] restart,
    output reg  [LANES*COST_BITS-1:0] costs
);
  localparam [COST_BITS-1:0] CEILING = {COST_BITS{1'b1}};

  function [COST_BITS-1:0] edges(input [31:0] count);
    reg [63:0] product;
    begin
      product = {32'b0, count} * EDGE;
      edges   = product[63:COST_BITS] != 0 ? CEILING : product[COST_BITS-1:0];
    end
  endfunction

  reg [COST_BITS-1:0] carried;
  reg [  COST_BITS:0] sum;
  integer lane, earlier;

  // Within a row every count is a constant, so no lane waits for another's adder.
  always @*
    for (lane = 0; lane < LANES; lane = lane + 1) begin
      sum = {1'b0, carried} + {1'b0, edges(lane + 1)};
      costs[lane*COST_BITS+:COST_BITS] = EDGE == 0 ? 0 : sum[COST_BITS] ? CEILING : sum[COST_BITS-1:0];
      for (earlier = 0; earlier <= lane; earlier = earlier + 1)
        if (restart[earlier]) costs[lane*COST_BITS+:COST_BITS] = edges(lane - earlier);
    end

  always @(posedge clk) if (step) carried <= costs[LANES*COST_BITS-1-:COST_BITS];
endmodule
`default_nettype wire
