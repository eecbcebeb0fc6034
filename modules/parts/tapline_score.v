// Scores two frames as their words stream past, and can take the next pair straight after.
// After the last word come one stage for the terms c, v and w, one for the ratio's two sides, and the divider.
// `done` is high PIPELINE cycles after `last`, in the cycle that ranks the score.
`default_nettype none
module tapline_score #(
    parameter integer PIXELS = 121,
    parameter integer PIXEL_BITS = 1,
    parameter integer LANES = 16,
    parameter integer SIMILARITY = 0,  // 0: pearson, 1: cosine, 2: euclidean
    parameter integer PIPELINE = 8
) (
    input  wire                        clk,
    input  wire                        rst,
    input  wire                        valid,
    input  wire                        first,
    input  wire                        last,
    input  wire [LANES*PIXEL_BITS-1:0] x,
    input  wire [LANES*PIXEL_BITS-1:0] y,
    output wire                        done,
    output wire [                24:0] score
);
  `include "tapline_codes.vh"
  localparam integer PEARSON = 0, EUCLIDEAN = 2;

  // The bits of a count of pixels, of a sum of pixels and of a sum of products.
  localparam integer COUNT = $clog2(PIXELS + 1);
  localparam integer SUM = PIXEL_BITS == 1 ? COUNT : COUNT + PIXEL_BITS;
  localparam integer PRODUCTS = PIXEL_BITS == 1 ? COUNT : COUNT + 2 * PIXEL_BITS;
  localparam integer TERM = SIMILARITY == PEARSON ? 2 * SUM : PRODUCTS;
  localparam integer SIDE = SIMILARITY == EUCLIDEAN ? TERM : 2 * TERM;

  function [SUM-1:0] sum_of(input [LANES*PIXEL_BITS-1:0] a);
    integer lane;
    begin
      sum_of = 0;
      for (lane = 0; lane < LANES; lane = lane + 1)
        sum_of = sum_of + {{SUM - PIXEL_BITS{1'b0}}, a[lane*PIXEL_BITS+:PIXEL_BITS]};
    end
  endfunction

  reg                sums_valid, terms_valid, sides_valid;
  reg                sums_equal, terms_equal, sides_equal;
  reg                sides_positive;
  reg [     SUM-1:0] sum_x, sum_y;
  reg [PRODUCTS-1:0] sum_xy;
  reg [    SIDE-1:0] part, whole;
  wire [PRODUCTS-1:0] sum_xx, sum_yy;

  always @(posedge clk) begin
    sums_valid <= !rst && valid && last;
    terms_valid <= !rst && sums_valid;
    sides_valid <= !rst && terms_valid;
    terms_equal <= sums_equal;
    sides_equal <= terms_equal;
    if (valid) begin
      sums_equal <= (first || sums_equal) && x == y;
      sum_x <= (first ? 0 : sum_x) + sum_of(x);
      sum_y <= (first ? 0 : sum_y) + sum_of(y);
    end
  end

  generate
    if (PIXEL_BITS == 1) begin : binary
      always @(posedge clk) if (valid) sum_xy <= (first ? 0 : sum_xy) + sum_of(x & y);
      assign sum_xx = sum_x;
      assign sum_yy = sum_y;
    end else begin : grey
      function [PRODUCTS-1:0] dot(input [LANES*PIXEL_BITS-1:0] a, input [LANES*PIXEL_BITS-1:0] b);
        integer lane;
        begin
          dot = 0;
          for (lane = 0; lane < LANES; lane = lane + 1)
            dot = dot + a[lane*PIXEL_BITS+:PIXEL_BITS] * b[lane*PIXEL_BITS+:PIXEL_BITS];
        end
      endfunction

      reg [PRODUCTS-1:0] squares_x, squares_y;
      always @(posedge clk)
        if (valid) begin
          sum_xy <= (first ? 0 : sum_xy) + dot(x, y);
          squares_x <= (first ? 0 : squares_x) + dot(x, x);
          squares_y <= (first ? 0 : squares_y) + dot(y, y);
        end
      assign sum_xx = squares_x;
      assign sum_yy = squares_y;
    end

    if (SIMILARITY == EUCLIDEAN) begin : euclidean
      localparam [63:0] FARTHEST = PIXELS * (2 ** PIXEL_BITS - 64'd1) ** 2;
      reg [TERM-1:0] distance;
      always @(posedge clk) begin
        if (sums_valid) distance <= sum_xx + sum_yy - (sum_xy << 1);
        part <= FARTHEST[SIDE-1:0] - distance;
        whole <= FARTHEST[SIDE-1:0];
        sides_positive <= 1;
      end
    end else begin : angle
      reg [  TERM:0] c;  // With a sign.
      reg [TERM-1:0] v, w;
      if (SIMILARITY == PEARSON) begin : centred
        localparam [COUNT-1:0] N = PIXELS[COUNT-1:0];
        always @(posedge clk)
          if (sums_valid) begin
            c <= N * sum_xy - sum_x * sum_y;
            v <= N * sum_xx - sum_x * sum_x;
            w <= N * sum_yy - sum_y * sum_y;
          end
      end else begin : plain
        always @(posedge clk)
          if (sums_valid) begin
            c <= {1'b0, sum_xy};
            v <= sum_xx;
            w <= sum_yy;
          end
      end
      always @(posedge clk)
        if (terms_valid) begin
          part <= c[TERM-1:0] * c[TERM-1:0];
          whole <= v * w;
          sides_positive <= !c[TERM] && c != 0;
        end
    end
  endgenerate

  wire [24:0] ratio;
  wire        is_equal, is_positive;
  tapline_divider #(.BITS(SIDE), .STAGES(PIPELINE - 3)) divider (
      .clk(clk), .rst(rst), .start(sides_valid), .part(part), .whole(whole), .start_tag({sides_equal, sides_positive}),
      .done(done), .quotient(ratio), .done_tag({is_equal, is_positive}));
  assign score = is_equal ? IDENTICAL[24:0] : is_positive ? ratio : 25'd0;
endmodule
`default_nettype wire
