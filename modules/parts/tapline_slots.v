// Counts the slots in use, in RAMs that hold LANES slots in each row and are filled in order.
`default_nettype none
module tapline_slots #(
    parameter integer SLOTS = 32,
    parameter integer LANES = 16,
    parameter integer SLOT_BITS = SLOTS > 0 ? $clog2(SLOTS + 1) : 1,
    parameter integer ROW_BITS = 1,
    parameter integer PRELOADED = 0,
    parameter integer LOADED = 0
) (
    input  wire                 clk,
    input  wire                 rst,
    input  wire                 add,  // It has no effect when full.
    output wire [SLOT_BITS-1:0] count,
    output wire                 empty,
    output wire                 full,
    // The first free slot: a row, and one bit for each lane.
    output wire [ ROW_BITS-1:0] next_row,
    output wire [    LANES-1:0] next_lane,
    // The last row in use, and a bit for each of its lanes that is in use.
    output wire [ ROW_BITS-1:0] top_row,
    output wire [    LANES-1:0] top_lanes
);
  wire             step = add && !full;
  wire [LANES-1:0] lanes_below;
  wire             next_is_last;

  assign top_lanes = lanes_below[0] ? lanes_below : {LANES{1'b1}};

  tapline_position #(
      .SLOTS(SLOTS), .LANES(LANES), .SLOT_BITS(SLOT_BITS), .ROW_BITS(ROW_BITS), .PRELOADED(PRELOADED), .LOADED(LOADED)
  ) first_free (
      .clk(clk), .rst(rst), .step(step), .slot(count), .row(next_row), .lane(next_lane), .lanes_below(lanes_below),
      .is_last(next_is_last));
  tapline_kept #(.BITS(ROW_BITS), .PRELOADED(PRELOADED), .LOADED(LOADED == 0 ? 0 : (LOADED - 1) / LANES)) top (
      .clk(clk), .rst(rst), .write(step), .next(next_row), .value(top_row));
  tapline_kept #(.PRELOADED(PRELOADED), .LOADED(LOADED == 0 ? 1 : 0)) is_empty (
      .clk(clk), .rst(rst), .write(step), .next(1'b0), .value(empty));
  tapline_kept #(.PRELOADED(PRELOADED), .LOADED(LOADED == SLOTS ? 1 : 0)) is_full (
      .clk(clk), .rst(rst), .write(step), .next(next_is_last), .value(full));
endmodule
`default_nettype wire
