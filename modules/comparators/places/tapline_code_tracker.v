// A tracker on a dictionary's codes. It keeps the CS of every place, and compares those with the cue's code
// in each pass over the places. The code CODES stands for a frame that the dictionary does not hold.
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
  localparam [2:0] FRAME = 1, END = 2;
  localparam integer PATTERN_BITS = $clog2(CODES + 2), END_PATTERN = CODES + 1;
  localparam integer ROWS = (PLACES + COUNTER_LANES - 1) / COUNTER_LANES;
  localparam integer ROW_BITS = ROWS > 1 ? $clog2(ROWS) : 1;
  localparam [CODE_BITS-1:0] FOREIGN = CODES[CODE_BITS-1:0];

  reg                                running, step, heard;
  reg  [              CODE_BITS-1:0] code;
  reg  [           PATTERN_BITS-1:0] pattern;
  wire [           PATTERN_BITS-1:0] answer;
  wire [          COUNTER_LANES-1:0] adds, fits;
  wire [               ROW_BITS-1:0] next_row, read_row, unused_top_row;
  wire [          COUNTER_LANES-1:0] unused_top_lanes;
  wire [COUNTER_LANES*CODE_BITS-1:0] keys;
  wire [                        2:0] content;
  wire reads, done;
  wire restart = !running || (out_valid && out_ready);
  wire unused = &{cs_mode, answer};

  assign out_frame = answer[CODE_BITS-1:0];

  wire [COUNTER_LANES*(PATTERN_BITS+2)-1:0] unused_fields;
  wire unused_empty;
  tapline_track #(
      .PLACES(PLACES), .LANES(COUNTER_LANES), .ROW_BITS(ROW_BITS), .PATTERNS(CODES), .PATTERN_BITS(PATTERN_BITS),
      .WINDOW(WINDOW), .RECOVERS(RECOVERS),
      .CONFIDENCE_NUMERATOR(CONFIDENCE_NUMERATOR), .CONFIDENCE_DENOMINATOR(CONFIDENCE_DENOMINATOR),
      .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .LOADED(LOADED)
  ) track (
      .clk(clk), .rst(rst), .step(step), .mode(out_mode), .pattern(pattern), .heard(heard), .known(code != FOREIGN),
      .adds(adds), .next_row(next_row), .top_row(unused_top_row), .top_lanes(unused_top_lanes), .full(full),
      .reads(reads), .read_row(read_row),
      .fits(fits), .done(done), .content(content), .answer(answer), .empty(unused_empty), .peek(1'b0),
      .peek_row({ROW_BITS{1'b0}}), .fields(unused_fields));
  tapline_ram #(
      .WIDTH(CODE_BITS), .FIELDS(COUNTER_LANES), .ROWS(ROWS), .ROW_BITS(ROW_BITS), .PRELOADED(PRELOADED),
      .PRELOAD(PRELOAD), .NAME("keys")
  ) ram (
      .clk(clk), .rst(rst), .write(adds), .write_row(next_row), .write_word(1'b0), .write_data(code), .read(reads),
      .read_row(read_row), .read_word(1'b0), .read_data(keys));

  genvar number;
  generate
    for (number = 0; number < COUNTER_LANES; number = number + 1) begin : lane
      assign fits[number] = keys[number*CODE_BITS+:CODE_BITS] == code;
    end
  endgenerate

  always @(posedge clk) begin
    if (cs_ready) {heard, code} <= {cs_content == FRAME, cs_content == FRAME ? cs_frame : FOREIGN};
    if (us_ready) begin
      out_mode <= us_mode;
      pattern <= us_content == FRAME ? {{PATTERN_BITS - CODE_BITS{1'b0}}, us_frame} :
          us_content == END ? END_PATTERN[PATTERN_BITS-1:0] : CODES[PATTERN_BITS-1:0];
    end
    if (done) out_content <= content;

    running <= !rst;
    if (rst) {cs_ready, us_ready, step, out_valid} <= 0;
    else begin
      cs_ready <= restart || (cs_ready && !cs_valid);
      us_ready <= restart || (us_ready && !us_valid);
      step <= (cs_ready || us_ready) && (cs_valid || !cs_ready) && (us_valid || !us_ready);
      out_valid <= done || (out_valid && !out_ready);
    end
  end
endmodule
