// The Manhattan distance of two frames as their words stream past, and whether it meets a threshold. It needs no
// multiplier or divider. `done` is high PIPELINE cycles after `last`.
`default_nettype none
module tapline_distance #(
    parameter integer PIXELS = 121,
    parameter integer PIXEL_BITS = 1,
    parameter integer LANES = 16,
    parameter integer PIPELINE = 4,
    parameter integer DISTANCE_BITS = 7,
    parameter integer LEARN_THRESHOLD = 2 ** 24 + 1,  // As scores.
    parameter integer RECALL_THRESHOLD = 2 ** 23
) (
    input  wire                        clk,
    input  wire                        rst,
    input  wire                        learning,
    input  wire                        valid,
    input  wire                        first,
    input  wire                        last,
    input  wire [LANES*PIXEL_BITS-1:0] x,
    input  wire [LANES*PIXEL_BITS-1:0] y,
    output wire                        done,
    output wire                        meets_threshold,
    output wire [   DISTANCE_BITS-1:0] distance
);
  localparam [63:0] FARTHEST = PIXELS * (2 ** PIXEL_BITS - 64'd1);
  localparam integer PAIRS = (LANES + 1) / 2;
  localparam integer PAIR_BITS = PIXEL_BITS + 1;
  localparam integer WORD_BITS = $clog2(2 * PAIRS * (2 ** PIXEL_BITS - 1) + 1);
  localparam integer TOTAL_BITS = DISTANCE_BITS > WORD_BITS ? DISTANCE_BITS : WORD_BITS;

  function [WORD_BITS-1:0] sum_of(input [PAIRS*PAIR_BITS-1:0] pairs);
    integer pair;
    begin
      sum_of = 0;
      for (pair = 0; pair < PAIRS; pair = pair + 1)
        sum_of = sum_of + {{WORD_BITS - PAIR_BITS{1'b0}}, pairs[pair*PAIR_BITS+:PAIR_BITS]};
    end
  endfunction

  // Two sums are formed for pairs of lanes, then for the word, then for the frame: `apart` of |x - y|, and `shared`
  // of the smaller of x and y.
  wire [2*PAIRS*PIXEL_BITS-1:0] xs = {{(2 * PAIRS - LANES) * PIXEL_BITS{1'b0}}, x};
  wire [2*PAIRS*PIXEL_BITS-1:0] ys = {{(2 * PAIRS - LANES) * PIXEL_BITS{1'b0}}, y};
  reg  [   PAIRS*PAIR_BITS-1:0] pairs_apart, pairs_shared;
  reg  [         WORD_BITS-1:0] word_apart, word_shared;
  reg  [        TOTAL_BITS-1:0] apart, shared;
  wire [        TOTAL_BITS-1:0] added_apart = {{TOTAL_BITS - WORD_BITS{1'b0}}, word_apart};
  wire [        TOTAL_BITS-1:0] added_shared = {{TOTAL_BITS - WORD_BITS{1'b0}}, word_shared};
  reg  [                   1:0] firsts;
  reg  [                   2:0] lasts;

  always @(posedge clk) begin
    firsts <= {firsts[0], first};
    lasts <= rst ? 0 : {lasts[1:0], valid && last};
    word_apart <= sum_of(pairs_apart);
    word_shared <= sum_of(pairs_shared);
    apart <= firsts[1] ? added_apart : apart + added_apart;
    shared <= firsts[1] ? added_shared : shared + added_shared;
  end

  wire [1:0] is_near;  // For recall, and for learning.
  genvar number;
  generate
    for (number = 0; number < PAIRS; number = number + 1) begin : each_pair
      wire [PIXEL_BITS-1:0] x0 = xs[2*number*PIXEL_BITS+:PIXEL_BITS], x1 = xs[(2*number+1)*PIXEL_BITS+:PIXEL_BITS];
      wire [PIXEL_BITS-1:0] y0 = ys[2*number*PIXEL_BITS+:PIXEL_BITS], y1 = ys[(2*number+1)*PIXEL_BITS+:PIXEL_BITS];
      if (PIXEL_BITS == 1) begin : binary
        always @(posedge clk) begin
          pairs_apart[2*number+:2]  <= {(x0 ^ y0) & (x1 ^ y1), x0 ^ y0 ^ x1 ^ y1};
          pairs_shared[2*number+:2] <= {x0 & y0 & x1 & y1, (x0 & y0) ^ (x1 & y1)};
        end
      end else begin : grey
        wire [PAIR_BITS-1:0] low0 = {1'b0, x0 < y0 ? x0 : y0}, high0 = {1'b0, x0 < y0 ? y0 : x0};
        wire [PAIR_BITS-1:0] low1 = {1'b0, x1 < y1 ? x1 : y1}, high1 = {1'b0, x1 < y1 ? y1 : x1};
        wire [PAIR_BITS-1:0] lows = low0 + low1, highs = high0 + high1;
        always @(posedge clk) begin
          pairs_apart[number*PAIR_BITS+:PAIR_BITS]  <= highs - lows;
          pairs_shared[number*PAIR_BITS+:PAIR_BITS] <= lows;
        end
      end
    end

    // With D apart, S = D + 2 shared and M the farthest, a threshold of 1 - P / Q asks for Q D <= P S,
    // Q D <= P (2 M - S) and Q D <= P M / 2.
    for (number = 0; number < 2; number = number + 1) begin : threshold
      localparam integer SLACK = 256 - (number == 1 ? LEARN_THRESHOLD : RECALL_THRESHOLD) / 2 ** 16;
      if (SLACK == 0) begin : equal
        assign is_near[number] = apart == 0;
      end else begin : alike
        localparam integer P = SLACK / (SLACK & -SLACK), Q = 256 / (SLACK & -SLACK);
        localparam [63:0] MOST_APART = P * FARTHEST / (2 * Q), MOST_INK = 2 * P * FARTHEST;
        localparam integer APART_BITS = MOST_APART > 0 ? $clog2(MOST_APART + 1) : 1;
        localparam integer BITS = TOTAL_BITS + $clog2(3 * P + Q);
        // The first two tests matter only if the third is met, so they need only the low bits of D.
        wire [BITS-1:0] d = {{BITS - APART_BITS{1'b0}}, apart[APART_BITS-1:0]};
        wire [BITS-1:0] c = {{BITS - TOTAL_BITS{1'b0}}, shared} << 1;
        wire [BITS-1:0] p = P[BITS-1:0], q = Q[BITS-1:0];
        assign is_near[number] = (q - p) * d <= p * c && (q + p) * d + p * c <= MOST_INK[BITS-1:0] &&
            apart <= MOST_APART[TOTAL_BITS-1:0];
      end
    end
  endgenerate

  wire unused = &shared;
  tapline_stages #(.BITS(1 + DISTANCE_BITS), .STAGES(PIPELINE - 3)) stages (
      .clk(clk), .rst(rst), .in_valid(lasts[2]), .in({is_near[learning], apart[DISTANCE_BITS-1:0]}), .out_valid(done),
      .out({meets_threshold, distance}));
endmodule
`default_nettype wire
