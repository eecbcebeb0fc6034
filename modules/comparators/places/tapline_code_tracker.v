// A tracker on a dictionary's codes. It keeps the CS of every place, and compares those with the cue's code
// in each pass over the places. The code CODES stands for a frame that the dictionary does not hold.
`default_nettype none
module tapline_code_tracker #(
    parameter integer CODES = 30,
    parameter integer CODE_BITS = 5,
    parameter integer PLACES = 32,
    parameter integer COUNTER_LANES = 16,
    parameter integer WINDOW = 16,
    parameter integer RECOVERS = 1,
    parameter integer CONFIDENCE_NUMERATOR = 2,
    parameter integer CONFIDENCE_DENOMINATOR = 3,
    parameter integer PRELOADED = 0,
    parameter PRELOAD = "",
    parameter integer LOADED = 0
) (
    input  wire                 clk,
    input  wire                 rst,
    input  wire                 cs_valid,
    output reg                  cs_ready,
    input  wire [          2:0] cs_mode,
    input  wire [          2:0] cs_content,
    input  wire [CODE_BITS-1:0] cs_frame,
    input  wire                 us_valid,
    output reg                  us_ready,
    input  wire [          2:0] us_mode,
    input  wire [          2:0] us_content,
    input  wire [CODE_BITS-1:0] us_frame,
    output reg                  out_valid,
    input  wire                 out_ready,
    output reg  [          2:0] out_mode,
    output reg  [          2:0] out_content,
    output wire [CODE_BITS-1:0] out_frame,
    output wire                 full
);
  `include "tapline_codes.vh"
  localparam integer PATTERN_BITS = $clog2(CODES + 2), END_PATTERN = CODES + 1;
  localparam integer ROWS = (PLACES + COUNTER_LANES - 1) / COUNTER_LANES;
  localparam integer ROW_BITS = ROWS > 1 ? $clog2(ROWS) : 1;
  localparam [CODE_BITS-1:0] FOREIGN = CODES[CODE_BITS-1:0];

  reg                                running, step, cs_is_frame;
  reg  [              CODE_BITS-1:0] code;
  reg  [           PATTERN_BITS-1:0] pattern;
  wire [           PATTERN_BITS-1:0] answer;
  wire [          COUNTER_LANES-1:0] add_lanes, fitting_lanes;
  wire [               ROW_BITS-1:0] next_row, read_row, unused_top_row;
  wire [          COUNTER_LANES-1:0] unused_top_lanes;
  wire [COUNTER_LANES*CODE_BITS-1:0] keys;
  wire [                        2:0] content;
  wire read_keys, done;
  wire restart = !running || (out_valid && out_ready);
  wire unused = &{cs_mode, answer};

  assign out_frame = answer[CODE_BITS-1:0];

  wire [COUNTER_LANES*(PATTERN_BITS+2)-1:0] unused_fields;
  wire unused_empty;
  tapline_track #(
      .PLACES(PLACES), .LANES(COUNTER_LANES), .ROW_BITS(ROW_BITS), .PATTERNS(CODES), .PATTERN_BITS(PATTERN_BITS),
      .WINDOW(WINDOW), .RECOVERS(RECOVERS), .CONFIDENCE_NUMERATOR(CONFIDENCE_NUMERATOR),
      .CONFIDENCE_DENOMINATOR(CONFIDENCE_DENOMINATOR), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .LOADED(LOADED)
  ) track (
      .clk(clk), .rst(rst), .step(step), .mode(out_mode), .pattern(pattern), .has_frame(cs_is_frame),
      .is_known(code != FOREIGN), .add_lanes(add_lanes), .next_row(next_row), .top_row(unused_top_row),
      .top_lanes(unused_top_lanes), .empty(unused_empty), .full(full), .peek(1'b0), .peek_row({ROW_BITS{1'b0}}),
      .fields(unused_fields), .read_enable(read_keys), .read_row(read_row), .fitting_lanes(fitting_lanes), .done(done),
      .content(content), .answer(answer));
  tapline_ram #(
      .WIDTH(CODE_BITS), .FIELDS(COUNTER_LANES), .ROWS(ROWS), .ROW_BITS(ROW_BITS), .PRELOADED(PRELOADED),
      .PRELOAD(PRELOAD), .NAME("keys")
  ) ram (
      .clk(clk), .rst(rst), .write(add_lanes), .write_row(next_row), .write_word(1'b0), .write_data(code),
      .read(read_keys), .read_row(read_row), .read_word(1'b0), .read_data(keys));

  genvar number;
  generate
    for (number = 0; number < COUNTER_LANES; number = number + 1) begin : lane
      assign fitting_lanes[number] = keys[number*CODE_BITS+:CODE_BITS] == code;
    end
  endgenerate

  always @(posedge clk) begin
    if (cs_ready) begin
      cs_is_frame <= cs_content == FRAME;
      code <= cs_content == FRAME ? cs_frame : FOREIGN;
    end
    if (us_ready) begin
      out_mode <= us_mode;
      pattern <= us_content == FRAME ? {{PATTERN_BITS - CODE_BITS{1'b0}}, us_frame} :
          us_content == END ? END_PATTERN[PATTERN_BITS-1:0] : CODES[PATTERN_BITS-1:0];
    end
    if (done) out_content <= content;
  end

  always @(posedge clk) begin
    running <= !rst;
    cs_ready <= !rst && (restart || (cs_ready && !cs_valid));
    us_ready <= !rst && (restart || (us_ready && !us_valid));
    step <= !rst && (cs_ready || us_ready) && (cs_valid || !cs_ready) && (us_valid || !us_ready);
    out_valid <= !rst && (done || (out_valid && !out_ready));
  end
endmodule
`default_nettype wire
