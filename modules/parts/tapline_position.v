// A slot of RAMs that hold LANES slots in each row. It only ever moves on by one, so its row and lane are counted
// beside its number, and need no division. A RING goes back to 0 after the last of its SLOTS.
`default_nettype none
module tapline_position #(
    parameter integer SLOTS = 32,
    parameter integer LANES = 16,
    parameter integer SLOT_BITS = 6,
    parameter integer ROW_BITS = 1,
    parameter integer RING = 0,
    parameter integer PRELOADED = 0,
    parameter integer LOADED = 0
) (
    input  wire                 clk,
    input  wire                 rst,
    input  wire                 step,
    output wire [SLOT_BITS-1:0] slot,
    output wire [ ROW_BITS-1:0] row,
    output wire [    LANES-1:0] lane,         // One-hot.
    output wire [    LANES-1:0] lanes_below,
    output wire                 is_last
);
  localparam integer LAST = SLOTS > 0 ? SLOTS - 1 : 0, LAST_ROW = LAST / LANES, LAST_LANE = LAST % LANES;

  wire           wrap = RING != 0 && is_last;
  wire           row_ends = lane[LANES-1] || wrap;
  wire [LANES:0] lanes_reached = {lanes_below, 1'b1};

  assign lane = lanes_reached[LANES-1:0] & ~lanes_below;
  assign is_last = row == LAST_ROW[ROW_BITS-1:0] && lane[LAST_LANE];
  assign lanes_below[LANES-1] = 0;

  tapline_kept #(.BITS(SLOT_BITS), .PRELOADED(PRELOADED), .LOADED(LOADED)) slot_count (
      .clk(clk), .rst(rst), .write(step), .next(wrap ? {SLOT_BITS{1'b0}} : slot + 1'b1), .value(slot));

  genvar number;
  generate
    if (LANES == 1) begin : one_lane
      assign row = slot[ROW_BITS-1:0];
    end else begin : many_lanes
      tapline_kept #(.BITS(ROW_BITS), .PRELOADED(PRELOADED), .LOADED(LOADED / LANES)) row_count (
          .clk(clk), .rst(rst), .write(step && row_ends), .next(wrap ? {ROW_BITS{1'b0}} : row + 1'b1), .value(row));
    end
    for (number = 0; number < LANES - 1; number = number + 1) begin : each_lane
      tapline_kept #(.PRELOADED(PRELOADED), .LOADED(number < LOADED % LANES ? 1 : 0)) is_below (
          .clk(clk), .rst(rst), .write(step), .next(lanes_reached[number] && !row_ends), .value(lanes_below[number]));
    end
  endgenerate

  wire unused = &{lanes_reached[LANES], row_ends};
endmodule
`default_nettype wire
