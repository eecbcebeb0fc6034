// Finds the row and lane of any slot, in RAMs that hold LANES slots in each row. If LANES is a power of two, they
// are just the slot's bits. Otherwise it takes two cycles, and multiplies by a constant in place of dividing.
// It takes a new slot in every cycle, and `tag` travels with it.
`default_nettype none
module tapline_locate #(
    parameter integer LANES = 12,
    parameter integer SLOT_BITS = 6,
    parameter integer ROW_BITS = 3,
    parameter integer LANE_BITS = LANES > 1 ? $clog2(LANES) : 1
) (
    input  wire                 clk,
    input  wire                 rst,
    input  wire                 in_valid,
    input  wire                 in_tag,
    input  wire [SLOT_BITS-1:0] slot,
    output wire                 out_valid,
    output wire                 out_tag,
    output wire [ ROW_BITS-1:0] row,
    output wire [LANE_BITS-1:0] lane
);
  // LANES is ODD << TWOS, and a shift takes care of the twos.
  localparam integer TWOS = $clog2(LANES & -LANES), ODD = LANES >> TWOS;
  localparam integer STAGES = ODD == 1 ? 0 : 1;

  // 2^shift / ODD, rounded up.
  function [63:0] reciprocal(input integer shift);
    reciprocal = ((64'd1 << shift) - 1) / (ODD * 64'd1) + 1;
  endfunction

  // The least shift at which that rounding changes no row.
  function integer exact_shift(input [63:0] largest);
    integer shift;
    begin
      exact_shift = 0;
      for (shift = 44; shift >= 0; shift = shift - 1)
        if ((reciprocal(shift) * ODD - (64'd1 << shift)) * largest < 64'd1 << shift) exact_shift = shift;
    end
  endfunction

  localparam integer SHIFT = exact_shift(((64'd1 << SLOT_BITS) - 1) >> TWOS);
  localparam [63:0] FACTOR = reciprocal(SHIFT);

  wire [         63:0] wide_slot = {{64 - SLOT_BITS{1'b0}}, slot};
  wire [         63:0] product = (wide_slot >> TWOS) * FACTOR;
  wire                 middle_valid, middle_tag;
  wire [ ROW_BITS-1:0] middle_row;
  wire [LANE_BITS-1:0] low_bits;
  wire [         31:0] row_start = middle_row * LANES;
  wire [LANE_BITS-1:0] remainder = LANES == 1 ? 0 : low_bits - row_start[LANE_BITS-1:0];
  wire                 unused = &{product, row_start};

  tapline_stages #(.BITS(1 + ROW_BITS + LANE_BITS), .STAGES(STAGES)) with_row (
      .clk(clk), .rst(rst), .in_valid(in_valid), .in({in_tag, product[SHIFT+:ROW_BITS], wide_slot[LANE_BITS-1:0]}),
      .out_valid(middle_valid), .out({middle_tag, middle_row, low_bits}));
  tapline_stages #(.BITS(1 + ROW_BITS + LANE_BITS), .STAGES(STAGES)) with_lane (
      .clk(clk), .rst(rst), .in_valid(middle_valid), .in({middle_tag, middle_row, remainder}), .out_valid(out_valid),
      .out({out_tag, row, lane}));
endmodule
`default_nettype wire
