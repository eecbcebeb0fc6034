// The Hamming network in hardware. It is built from tapline's own RAMs, counters and frame registers.
`default_nettype none
module hamming_network #(
    parameter integer CS_PIXELS = 121,
    parameter integer US_PIXELS = 121,
    parameter integer PIXEL_BITS = 1,
    parameter integer LANES = 16,
    parameter integer PAIRS = 16,
    parameter integer RADIUS = 10
) (
    input  wire                            clk,
    input  wire                            rst,
    input  wire                            cs_valid,
    output reg                             cs_ready,
    input  wire [                     2:0] cs_mode,
    input  wire [                     2:0] cs_content,
    input  wire [CS_PIXELS*PIXEL_BITS-1:0] cs_frame,
    input  wire                            us_valid,
    output reg                             us_ready,
    input  wire [                     2:0] us_mode,
    input  wire [                     2:0] us_content,
    input  wire [US_PIXELS*PIXEL_BITS-1:0] us_frame,
    output wire                            out_valid,
    input  wire                            out_ready,
    input  wire                            out_fixate,
    output reg                             out_last,
    output reg  [                     2:0] out_mode,
    output reg  [                     2:0] out_content,
    output wire [US_PIXELS*PIXEL_BITS-1:0] out_frame,
    output wire                            full
);
  `include "tapline_codes.vh"
  localparam [3:0] START = 0, RECEIVE = 1, DECODE = 2, WRITE_KEY = 3, WRITE_VALUE = 4, SEARCH = 5, RANK = 6, PICK = 7;
  localparam [3:0] READ = 8, LAND = 9, OFFER = 10;

  localparam integer KEY_LANES = LANES < CS_PIXELS ? LANES : CS_PIXELS, KEY_WORDS = (CS_PIXELS + LANES - 1) / LANES;
  localparam integer VALUE_LANES = LANES < US_PIXELS ? LANES : US_PIXELS, VALUE_WORDS = (US_PIXELS + LANES - 1) / LANES;
  localparam integer KEY_BITS = $clog2(KEY_WORDS + 1), VALUE_BITS = $clog2(VALUE_WORDS + 1);
  localparam integer PAIR_BITS = $clog2(PAIRS + 2), MARKS = PAIRS > 0 ? PAIRS : 1;
  localparam integer APART_BITS = $clog2(CS_PIXELS + RADIUS + 1);
  localparam [MARKS-1:0] FIRST_MARK = 1;

  reg  [                       3:0] state;
  reg                               cs_is_frame, searching, key_ends, fetching;
  reg  [             PAIR_BITS-1:0] count, pair, searched_pair, nearest;
  reg  [            APART_BITS-1:0] so_far, apart, least;
  reg  [                 MARKS-1:0] marks;  // The pairs that are `least` apart from the CS.
  wire [              KEY_BITS-1:0] key_word;
  wire [            VALUE_BITS-1:0] value_word;
  wire [  KEY_LANES*PIXEL_BITS-1:0] cs_word, key;
  wire [VALUE_LANES*PIXEL_BITS-1:0] us_word, value;
  wire [  CS_PIXELS*PIXEL_BITS-1:0] unused_frame;
  wire last_key_word, last_value_word, is_end;
  wire unused = &cs_mode;
  integer lane, mark;

  wire is_lesson = cs_is_frame && out_mode == LEARN && (out_content == FRAME || out_content == END);
  wire is_nearest = searching && key_ends && apart <= least;
  wire restart = state == START || (out_valid && out_ready && (out_last || out_fixate));

  assign out_valid = state == OFFER;
  assign full = state == DECODE && is_lesson && count == PAIRS[PAIR_BITS-1:0];

  tapline_counter #(.COUNT(KEY_WORDS), .BITS(KEY_BITS)) key_words (
      .clk(clk), .clear(rst), .step(state == WRITE_KEY || state == SEARCH), .value(key_word), .last(last_key_word));
  tapline_counter #(.COUNT(VALUE_WORDS), .BITS(VALUE_BITS)) value_words (
      .clk(clk), .clear(rst), .step(state == WRITE_VALUE || state == READ), .value(value_word), .last(last_value_word));
  tapline_frame #(.BITS(CS_PIXELS * PIXEL_BITS), .WIDTH(KEY_LANES * PIXEL_BITS)) cs (
      .clk(clk), .load(cs_ready), .load_frame(cs_frame), .shift(state == WRITE_KEY || searching), .shift_word(cs_word),
      .word(cs_word), .frame(unused_frame));
  tapline_frame #(.BITS(US_PIXELS * PIXEL_BITS), .WIDTH(VALUE_LANES * PIXEL_BITS)) us (
      .clk(clk), .load(us_ready), .load_frame(us_frame), .shift(state == WRITE_VALUE || fetching),
      .shift_word(fetching ? value : us_word), .word(us_word), .frame(out_frame));
  tapline_ram #(
      .WIDTH(KEY_LANES * PIXEL_BITS), .ROWS(PAIRS), .WORDS(KEY_WORDS), .ROW_BITS(PAIR_BITS), .WORD_BITS(KEY_BITS)
  ) keys (
      .clk(clk), .rst(rst), .write(state == WRITE_KEY), .write_row(count), .write_word(key_word), .write_data(cs_word),
      .read(state == SEARCH), .read_row(pair), .read_word(key_word), .read_data(key));
  tapline_ram #(
      .WIDTH(VALUE_LANES * PIXEL_BITS), .ROWS(PAIRS), .WORDS(VALUE_WORDS), .ROW_BITS(PAIR_BITS), .WORD_BITS(VALUE_BITS)
  ) values (
      .clk(clk), .rst(rst), .write(state == WRITE_VALUE), .write_row(count), .write_word(value_word),
      .write_data(us_word), .read(state == READ), .read_row(pair), .read_word(value_word), .read_data(value));
  tapline_ram #(.ROWS(PAIRS), .ROW_BITS(PAIR_BITS)) ends (
      .clk(clk), .rst(rst), .write(state == WRITE_VALUE), .write_row(count), .write_word(1'b0),
      .write_data(out_content == END), .read(state == READ), .read_row(pair), .read_word(1'b0), .read_data(is_end));

  always @* begin
    apart = so_far;
    for (lane = 0; lane < KEY_LANES; lane = lane + 1)
      if (key[lane*PIXEL_BITS+:PIXEL_BITS] != cs_word[lane*PIXEL_BITS+:PIXEL_BITS]) apart = apart + 1'b1;
    nearest = 0;
    for (mark = MARKS - 1; mark >= 0; mark = mark - 1) if (marks[mark]) nearest = mark[PAIR_BITS-1:0];
  end

  // A word of a RAM arrives in the cycle after it was asked for.
  always @(posedge clk) begin
    searching <= state == SEARCH;
    key_ends <= last_key_word;
    searched_pair <= pair;
    fetching <= state == READ;
    so_far <= searching && !key_ends ? apart : 0;
  end

  always @(posedge clk)
    if (state == DECODE) pair <= 0;
    else if (state == PICK) pair <= nearest;
    else if (state == SEARCH && last_key_word) pair <= pair + 1'b1;

  always @(posedge clk)
    if (state == DECODE) begin
      marks <= 0;
      least <= RADIUS[APART_BITS-1:0];
    end else if (is_nearest) begin
      marks <= (apart == least ? marks : {MARKS{1'b0}}) | FIRST_MARK << searched_pair;
      least <= apart;
    end else if (state == PICK) begin
      marks <= marks & (marks - 1'b1);
    end

  always @(posedge clk) begin
    if (cs_ready) cs_is_frame <= cs_content == FRAME;
    if (us_ready) begin
      out_mode <= us_mode;
      out_content <= us_content;
      out_last <= 1;
    end
    if (state == DECODE && out_mode == RECALL) out_content <= cs_is_frame ? UNKNOWN : BLANK;
    if (state == LAND) out_content <= is_end ? END : FRAME;
    if (state == LAND) out_last <= marks == 0;
  end

  always @(posedge clk) begin
    cs_ready <= !rst && (restart || (cs_ready && !cs_valid));
    us_ready <= !rst && (restart || (us_ready && !us_valid));
  end

  always @(posedge clk)
    if (rst) count <= 0;
    else if (state == WRITE_VALUE && last_value_word) count <= count + 1'b1;

  always @(posedge clk)
    if (rst) state <= START;
    else if (restart) state <= RECEIVE;
    else
      case (state)
        RECEIVE: if ((cs_valid || !cs_ready) && (us_valid || !us_ready)) state <= DECODE;
        DECODE:
          state <= is_lesson && !full ? WRITE_KEY : cs_is_frame && out_mode == RECALL && count != 0 ? SEARCH : OFFER;
        WRITE_KEY: if (last_key_word) state <= WRITE_VALUE;
        WRITE_VALUE: if (last_value_word) state <= OFFER;
        SEARCH: if (last_key_word && pair + 1'b1 == count) state <= RANK;
        RANK: state <= is_nearest || marks != 0 ? PICK : OFFER;
        PICK: state <= READ;
        READ: if (last_value_word) state <= LAND;
        LAND: state <= OFFER;
        default: if (out_ready) state <= PICK;
      endcase
endmodule
`default_nettype wire
