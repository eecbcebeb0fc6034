// Counts the places learned, for RAMs that hold LANES places in each row.
module tapline_place_count #(
    parameter integer PLACES = 32,
    parameter integer LANES = 16,
    parameter integer ROW_BITS = 1,
    parameter integer PRELOADED = 0,
    parameter integer LOADED = 0
) (
    input  wire                clk,
    input  wire                rst,
    input  wire                add,  // It has no effect when full.
    output wire                empty,
    output wire                full,
    // Where the next place goes: a row, and one bit for each lane.
    output wire [ROW_BITS-1:0] next_row,
    output wire [   LANES-1:0] next_lane,
    // The last row in use, and a bit for each of its lanes that is in use.
    output wire [ROW_BITS-1:0] top_row,
    output wire [   LANES-1:0] top_lanes
);
  localparam integer BITS = PLACES > 0 ? $clog2(PLACES + 1) : 1;

  wire [BITS-1:0] learned, newest;
  // Synthesis does not narrow a division, so these are only as wide as their numbers.
  localparam integer DIVISOR = LANES < 2 ** BITS ? LANES : 2 ** BITS;
  wire [    31:0] row = {{31 - BITS{1'b0}}, {1'b0, learned} / DIVISOR[BITS:0]};
  wire [    31:0] lane = {{31 - BITS{1'b0}}, {1'b0, learned} % DIVISOR[BITS:0]};
  wire [    31:0] newest_row = {{31 - BITS{1'b0}}, {1'b0, newest} / DIVISOR[BITS:0]};
  wire            unused = &{row, newest_row};

  assign {empty, full} = {learned == 0, learned == PLACES[BITS-1:0]};
  assign {next_row, top_row} = {row[ROW_BITS-1:0], newest_row[ROW_BITS-1:0]};

  genvar number;
  generate
    for (number = 0; number < LANES; number = number + 1) begin : each
      assign next_lane[number] = lane == number;
      assign top_lanes[number] = lane == 0 || lane > number;
    end
  endgenerate

  tapline_kept #(.BITS(BITS), .PRELOADED(PRELOADED), .LOADED(LOADED)) places (
      .clk(clk), .rst(rst), .write(add && !full), .next(learned + 1'b1), .value(learned));
  tapline_kept #(.BITS(BITS), .PRELOADED(PRELOADED), .LOADED(LOADED == 0 ? 0 : LOADED - 1)) last (
      .clk(clk), .rst(rst), .write(add && !full), .next(learned), .value(newest));
endmodule
