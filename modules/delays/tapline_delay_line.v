// Outputs the frame of STEPS steps ago. The output register holds one frame, and a ring in RAM holds the others.
// A line too small for a RAM is IN_REGISTERS: a shift register of one-word frames.
`default_nettype none
module tapline_delay_line #(
    parameter integer PIXELS = 121,
    parameter integer PIXEL_BITS = 1,
    parameter integer STEPS = 1,
    parameter integer BUS = 16,
    parameter integer IN_REGISTERS = 0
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
    output wire [                  2:0] out_content,
    output wire [PIXELS*PIXEL_BITS-1:0] out_frame
);
  `include "tapline_codes.vh"

  localparam integer BITS = PIXELS * PIXEL_BITS;
  localparam integer WIDTH = (BUS < PIXELS ? BUS : PIXELS) * PIXEL_BITS;
  localparam integer WORDS = (PIXELS + BUS - 1) / BUS;
  localparam integer WORD_BITS = WORDS > 1 ? $clog2(WORDS) : 1;

  // Once both tokens have crossed, it is `reading` for a cycle for each word, and `ending` for one more. A reset
  // ends like a step that clears.
  reg                  reading, ending;
  reg  [          2:0] mode;
  reg                  is_clear, is_frame, out_is_frame;
  wire [WORD_BITS-1:0] word;
  wire                 last_word;
  wire [    WIDTH-1:0] newest;
  wire                 oldest_is_frame;
  wire [     BITS-1:0] unused_frame;
  wire                 word_enable;
  wire                 exchanged = (in_ready || out_valid) && (in_valid || !in_ready) && (out_ready || !out_valid);

  assign out_content = out_is_frame ? FRAME : BLANK;

  tapline_counter #(.COUNT(WORDS), .BITS(WORD_BITS)) words (
      .clk(clk), .clear(rst), .step(reading), .value(word), .last(last_word));
  tapline_frame #(.BITS(BITS), .WIDTH(WIDTH)) arriving (
      .clk(clk), .load(in_ready), .load_frame(in_frame), .shift(WORDS > 1 && word_enable), .shift_word(newest),
      .word(newest), .frame(unused_frame));

  generate
    if (IN_REGISTERS != 0) begin : chain
      reg  [    STEPS*BITS-1:0] frames;
      reg  [         STEPS-1:0] flags;
      wire [(STEPS+1)*BITS-1:0] next_frames = {frames, newest};
      wire [           STEPS:0] next_flags = {flags, is_frame};
      wire                      unused = &{word, next_flags[STEPS]};

      assign word_enable = 0;
      assign oldest_is_frame = next_flags[STEPS-1];
      assign out_frame = next_frames[STEPS*BITS+:BITS];

      always @(posedge clk) if (ending) frames <= next_frames[STEPS*BITS-1:0];
      always @(posedge clk) if (ending) flags <= next_flags[STEPS-1:0] & {STEPS{!is_clear}};
    end else begin : by_words
      reg              word_valid;  // A word has been read: it enters the output, and the new word takes its place.
      wire [WIDTH-1:0] oldest, unused_word;

      assign word_enable = word_valid;

      always @(posedge clk) word_valid <= reading;
      tapline_frame #(.BITS(BITS), .WIDTH(WIDTH)) leaving (
          .clk(clk), .load(1'b0), .load_frame(in_frame), .shift(word_valid), .shift_word(oldest), .word(unused_word),
          .frame(out_frame));

      if (STEPS == 1) begin : direct
        wire unused = &word;
        assign oldest = newest;
        assign oldest_is_frame = is_frame;
      end else begin : ring
        localparam integer SLOTS = STEPS - 1;
        localparam integer SLOT_BITS = SLOTS > 1 ? $clog2(SLOTS) : 1;

        reg  [WORD_BITS-1:0] write_word;
        wire [SLOT_BITS-1:0] slot;
        wire                 last_slot;
        wire                 flag;
        reg                  full;  // Every slot has been written since the last clear.

        assign oldest_is_frame = full && flag;

        tapline_counter #(.COUNT(SLOTS), .BITS(SLOT_BITS)) slots (
            .clk(clk), .clear(ending && is_clear), .step(ending), .value(slot), .last(last_slot));
        tapline_ram #(.WIDTH(WIDTH), .ROWS(SLOTS), .WORDS(WORDS), .ROW_BITS(SLOT_BITS), .WORD_BITS(WORD_BITS)) frames (
            .clk(clk), .rst(rst), .write(word_valid), .write_row(slot), .write_word(write_word), .write_data(newest),
            .read(reading), .read_row(slot), .read_word(word), .read_data(oldest));
        tapline_ram #(.ROWS(SLOTS), .ROW_BITS(SLOT_BITS)) flags (
            .clk(clk), .rst(rst), .write(ending), .write_row(slot), .write_word(1'b0), .write_data(is_frame),
            .read(reading), .read_row(slot), .read_word(1'b0), .read_data(flag));

        always @(posedge clk) begin
          write_word <= word;
          if (ending) full <= !is_clear && (full || last_slot);
        end
      end
    end
  endgenerate

  always @(posedge clk)
    if (rst || in_ready) begin
      mode <= rst ? CLEAR : in_mode;
      is_clear <= rst || in_mode == CLEAR;
      is_frame <= in_content == FRAME;
    end

  always @(posedge clk)
    if (ending) begin
      out_mode <= mode;
      out_is_frame <= !is_clear && oldest_is_frame;
    end

  always @(posedge clk) begin
    reading <= !rst && (exchanged || (reading && !last_word));
    ending <= rst || (reading && last_word);
    in_ready <= !rst && (ending || (in_ready && !in_valid));
    out_valid <= !rst && (ending || (out_valid && !out_ready));
  end
endmodule
`default_nettype wire
