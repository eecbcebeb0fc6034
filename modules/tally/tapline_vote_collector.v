// Takes the answers of a comparator's networks, and the US, which only the host uses. The networks start together, and
// send a vote for each column in turn, for each of their groups. A tree with a register at each level adds the votes that
// come in one cycle. `complete` is high for a cycle when all have answered, no sooner than the last `sum_valid`.
`default_nettype none
module tapline_vote_collector #(
    parameter integer INPUTS = 4
) (
    input  wire                 clk,
    input  wire                 rst,
    input  wire                 restart,
    input  wire [   INPUTS-1:0] in_valid,
    output reg  [   INPUTS-1:0] in_ready,
    input  wire [          2:0] in_mode,        // The first network's.
    input  wire [   INPUTS-1:0] in_vote_valid,
    input  wire [12*INPUTS-1:0] in_vote,
    input  wire                 us_valid,
    output reg                  us_ready,
    output reg  [          2:0] mode,
    output wire                 sum_valid,
    output wire [         31:0] sum,
    output wire                 byte_valid,     // In a step of `prime`, for the tables.
    output wire [          7:0] byte_data,
    output wire                 complete
);
  `include "tapline_codes.vh"
  localparam integer LEVELS = $clog2(INPUTS), SUM_BITS = 12 + LEVELS;

  reg  [INPUTS-1:0] leaf_valid;
  reg               is_waiting;
  wire              has_all = is_waiting && in_ready == 0 && !us_ready;

  always @(posedge clk) in_ready <= rst ? 0 : restart ? {INPUTS{1'b1}} : in_ready & ~in_valid;
  always @(posedge clk) us_ready <= !rst && (restart || (us_ready && !us_valid));
  always @(posedge clk) is_waiting <= !rst && (restart || (is_waiting && !has_all));
  always @(posedge clk) leaf_valid <= rst ? 0 : in_vote_valid;
  always @(posedge clk) if (in_ready[0]) mode <= in_mode;

  genvar depth, number;
  generate
    for (depth = 0; depth <= LEVELS; depth = depth + 1) begin : level
      localparam integer BITS = 12 + depth, NODES = ((INPUTS - 1) >> depth) + 1;
      wire [NODES*BITS-1:0] sums;
      wire                  has_sum;
      wire                  is_complete;

      for (number = 0; number < NODES; number = number + 1) begin : node
        reg [BITS-1:0] value;
        assign sums[number*BITS+:BITS] = value;

        if (depth == 0) begin : leaf
          always @(posedge clk) value <= in_vote_valid[number] ? in_vote[12*number+:12] : 0;
        end else begin : branch
          wire [BITS-2:0] left = level[depth-1].sums[2*number*(BITS-1)+:BITS-1];
          wire [BITS-2:0] right;
          always @(posedge clk) value <= {left[BITS-2], left} + {right[BITS-2], right};

          if (((2 * number + 1) << (depth - 1)) < INPUTS) begin : paired
            assign right = level[depth-1].sums[(2*number+1)*(BITS-1)+:BITS-1];
          end else begin : alone
            assign right = 0;
          end
        end
      end

      if (depth == 0) begin : first
        assign has_sum = leaf_valid != 0 && mode == RECALL;
        assign is_complete = has_all;
      end else begin : later
        reg had_sum;
        reg was_complete;
        assign has_sum = had_sum;
        assign is_complete = was_complete;
        always @(posedge clk) had_sum <= !rst && level[depth-1].has_sum;
        always @(posedge clk) was_complete <= !rst && level[depth-1].is_complete;
      end
    end
  endgenerate

  wire [SUM_BITS-1:0] root = level[LEVELS].sums;

  assign sum_valid = level[LEVELS].has_sum;
  assign sum = {{32 - SUM_BITS{root[SUM_BITS-1]}}, root};
  assign byte_valid = leaf_valid[0] && mode == PRIME;
  assign byte_data = level[0].sums[7:0];
  assign complete = level[LEVELS].is_complete;
endmodule
`default_nettype wire
