// Finds the entry with the least key, in log2(COUNT) cycles, rounded up. It takes new entries in every cycle.
// An entry's key is in its high bits. The higher entry wins a tie, and at a key of all ones the rest means nothing.
`default_nettype none
module tapline_least #(
    parameter integer COUNT = 2,
    parameter integer BITS = 8,
    parameter integer KEY_BITS = 8
) (
    input  wire                  clk,
    input  wire                  rst,
    input  wire                  in_valid,
    input  wire [COUNT*BITS-1:0] entries,
    output wire                  out_valid,
    output wire [      BITS-1:0] least
);
  localparam integer LEVELS = $clog2(COUNT), LEAVES = 2 ** LEVELS;

  // Node n chooses between the nodes 2n and 2n + 1.
  wire [BITS-1:0] node[1:2*LEAVES-1];

  assign least = node[1];

  genvar number;
  generate
    for (number = 0; number < LEAVES; number = number + 1) begin : leaf
      if (number < COUNT) begin : used
        assign node[LEAVES+number] = entries[number*BITS+:BITS];
      end else begin : spare
        assign node[LEAVES+number] = {BITS{1'b1}};
      end
    end
    for (number = 1; number < LEAVES; number = number + 1) begin : branch
      wire [BITS-1:0] low = node[2*number], high = node[2*number+1];
      reg  [BITS-1:0] chosen;
      always @(posedge clk) chosen <= low[BITS-1-:KEY_BITS] < high[BITS-1-:KEY_BITS] ? low : high;
      assign node[number] = chosen;
    end
  endgenerate

  wire unused_flag;
  wire unused = &{KEY_BITS};
  tapline_stages #(.STAGES(LEVELS)) levels (
      .clk(clk), .rst(rst), .in_valid(in_valid), .in(1'b0), .out_valid(out_valid), .out(unused_flag));
endmodule
`default_nettype wire
