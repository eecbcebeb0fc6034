// Outputs the frame of STEPS steps ago. The output register holds one frame, and a ring in RAM holds the others.
module tapline_delay_line #(
    parameter integer PIXELS = 121,
    parameter integer PIXEL_BITS = 1,
    parameter integer STEPS = 1,
    parameter integer BUS = 16
) (
    input  wire                         clk,
    input  wire                         rst,
    input  wire                         in_valid,
    output reg                          in_ready,
    input  wire [                  2:0] in_mode,
    input  wire [                  2:0] in_content,
    input  wire [PIXELS*PIXEL_BITS-1:0] in_frame,
    output reg                          out_valid,
    input  wire                         out_ready,
    output reg  [                  2:0] out_mode,
    output reg  [                  2:0] out_content,
    output wire [PIXELS*PIXEL_BITS-1:0] out_frame
);
  localparam [2:0] CLEAR = 0;
  localparam [2:0] BLANK = 0, FRAME = 1;
  localparam [1:0] START = 0, EXCHANGE = 1, READ = 2, LAND = 3;

  localparam integer BITS = PIXELS * PIXEL_BITS;
  localparam integer WIDTH = (BUS < PIXELS ? BUS : PIXELS) * PIXEL_BITS;
  localparam integer WORDS = (PIXELS + BUS - 1) / BUS;
  localparam integer WORD_BITS = WORDS > 1 ? $clog2(WORDS) : 1;

  reg  [          1:0] state;
  reg  [          2:0] mode;
  reg                  is_frame;
  wire [WORD_BITS-1:0] word;
  wire                 last_word;
  reg                  landing;  // A word has been read: it enters the output, and the new word takes its place.
  reg  [WORD_BITS-1:0] landing_word;
  wire [    WIDTH-1:0] newest;
  wire [    WIDTH-1:0] oldest;
  wire                 oldest_is_frame;
  wire [     BITS-1:0] unused_frame;
  wire [    WIDTH-1:0] unused_word;

  tapline_counter #(.COUNT(WORDS), .BITS(WORD_BITS)) words (
      .clk(clk), .clear(rst), .step(state == READ), .value(word), .last(last_word));
  tapline_frame #(.BITS(BITS), .WIDTH(WIDTH)) arriving (
      .clk(clk), .load(in_ready), .load_frame(in_frame), .shift(WORDS > 1 && (STEPS == 1 ? state == READ : landing)),
      .shift_word(newest), .word(newest), .frame(unused_frame));
  tapline_frame #(.BITS(BITS), .WIDTH(WIDTH)) leaving (
      .clk(clk), .load(1'b0), .load_frame(in_frame), .shift(landing), .shift_word(oldest), .word(unused_word),
      .frame(out_frame));

  generate
    if (STEPS == 1) begin : direct
      // With no RAM, a register of one word is the bus between the two frames.
      reg [WIDTH-1:0] passing;
      wire unused = &landing_word;
      always @(posedge clk) passing <= newest;
      assign oldest = WORDS > 1 ? passing : newest;
      assign oldest_is_frame = is_frame;
    end else begin : ring
      localparam integer SLOTS = STEPS - 1;
      localparam integer SLOT_BITS = SLOTS > 1 ? $clog2(SLOTS) : 1;

      wire [SLOT_BITS-1:0] slot;
      wire                 last_slot;
      wire                 flag;
      reg                  full;  // Every slot has been written since the last clear.
      wire                 clear = rst || (state == LAND && mode == CLEAR);

      tapline_counter #(.COUNT(SLOTS), .BITS(SLOT_BITS)) slots (
          .clk(clk), .clear(clear), .step(state == LAND), .value(slot), .last(last_slot));
      tapline_ram #(.WIDTH(WIDTH), .ROWS(SLOTS), .WORDS(WORDS), .ROW_BITS(SLOT_BITS), .WORD_BITS(WORD_BITS)) frames (
          .clk(clk), .rst(rst), .write(landing), .write_row(slot), .write_word(landing_word), .write_data(newest),
          .read(state == READ), .read_row(slot), .read_word(word), .read_data(oldest));
      tapline_ram #(.ROWS(SLOTS), .ROW_BITS(SLOT_BITS)) flags (
          .clk(clk), .rst(rst), .write(state == LAND), .write_row(slot), .write_word(1'b0), .write_data(is_frame),
          .read(state == READ && last_word), .read_row(slot), .read_word(1'b0), .read_data(flag));

      always @(posedge clk)
        if (clear) full <= 0;
        else if (state == LAND && last_slot) full <= 1;
      assign oldest_is_frame = full && flag;
    end
  endgenerate

  always @(posedge clk) begin
    landing <= state == READ;
    landing_word <= word;
    if (in_ready) begin
      mode <= in_mode;
      is_frame <= in_content == FRAME;
    end

    if (rst) begin
      state <= START;
      {in_ready, out_valid} <= 2'b00;
      mode <= CLEAR;
    end else
      case (state)
        EXCHANGE: begin
          if (in_valid) in_ready <= 0;
          if (out_ready) out_valid <= 0;
          if ((in_valid || !in_ready) && (out_ready || !out_valid)) state <= READ;
        end
        READ: if (last_word) state <= LAND;
        START, LAND: begin
          state <= EXCHANGE;
          {in_ready, out_valid} <= 2'b11;
          out_mode <= mode;
          out_content <= mode != CLEAR && oldest_is_frame ? FRAME : BLANK;
        end
      endcase
  end
endmodule
