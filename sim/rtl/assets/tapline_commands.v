// Turns each command of the input stream into a step at the design's `cs` and `us`. docs/verilog.md has the protocol.
// If the design takes frames as words, they wait in a RAM, and otherwise in a register.
`default_nettype none
module tapline_commands #(
    parameter integer WORD_BITS = 8,
    parameter integer CS_BITS = 121,
    parameter integer US_BITS = 121,
    parameter integer BY_WORDS = 0,
    parameter integer CS_WIDTH = 121,  // Of the design's word, or else of the whole frame.
    parameter integer US_WIDTH = 121,
    parameter integer CLEARS = 1  // The steps that empty every delay line.
) (
    input  wire                 clk,
    input  wire                 rst,
    input  wire                 s_axis_tvalid,
    output wire                 s_axis_tready,
    input  wire [WORD_BITS-1:0] s_axis_tdata,
    output reg                  cs_valid,
    input  wire                 cs_ready,
    output wire [          2:0] cs_mode,
    output reg  [          2:0] cs_content,
    input  wire [         31:0] cs_index,
    output wire [ CS_WIDTH-1:0] cs_data,
    output reg                  us_valid,
    input  wire                 us_ready,
    output wire [          2:0] us_mode,
    output wire [          2:0] us_content,
    input  wire [         31:0] us_index,
    output wire [ US_WIDTH-1:0] us_data,
    // `step_begins` is high for one cycle in each step, which lasts while `is_replying`.
    output wire                 step_begins,
    output wire                 clear_begins,
    output wire                 is_silent,  // The step sends no reply.
    output reg                  wants_brief,
    input  wire                 is_replying
);
  `include "tapline_codes.vh"
  localparam [2:0] HEADER = 0, CS_FRAME = 1, US_FRAME = 2, BEGIN = 3, STEP = 4;
  localparam ONE_SIZE = CS_BITS == US_BITS;
  localparam integer CLEAR_BITS = CLEARS > 1 ? $clog2(CLEARS) : 1;

  wire [           2:0] header_mode = s_axis_tdata[2:0];
  wire                  header_has_us = s_axis_tdata[3];
  wire [           2:0] header_content = s_axis_tdata[6:4];
  wire                  header_is_brief = s_axis_tdata[7];

  reg  [           2:0] state;
  reg  [           2:0] mode;
  reg                   has_us;
  reg                   is_last_clear;
  wire [CLEAR_BITS-1:0] unused_count;
  wire                  enough_clears;
  wire                  step_ends = state == STEP && !cs_valid && !us_valid && !is_replying;
  wire                  unused = &{cs_index, us_index};

  assign cs_mode = mode;
  assign us_mode = mode;
  assign us_content = has_us ? FRAME : mode == LEARN && (ONE_SIZE || cs_content != FRAME) ? cs_content : BLANK;
  assign s_axis_tready =
      state == HEADER || (state == CS_FRAME && inlet[0].ready) || (state == US_FRAME && inlet[1].ready);
  assign step_begins = state == BEGIN;
  assign clear_begins = step_begins && mode == CLEAR;
  assign is_silent = CLEARS > 1 && mode == CLEAR && !is_last_clear;

  tapline_counter #(.COUNT(CLEARS), .BITS(CLEAR_BITS)) repeats (
      .clk(clk), .clear(rst), .step(clear_begins), .value(unused_count), .last(enough_clears));

  // Side 0 is the CS, and side 1 the US. Frames of one size share a gearbox, and a CS is also written as the US.
  genvar side;
  generate
    for (side = 0; side < 2; side = side + 1) begin : inlet
      localparam integer BITS = side == 0 ? CS_BITS : US_BITS;
      localparam integer DATA = side == 0 ? CS_WIDTH : US_WIDTH;
      localparam integer WIDTH = BY_WORDS != 0 ? DATA : WORD_BITS;
      localparam integer WORDS = (BITS + WIDTH - 1) / WIDTH;
      localparam integer INDEX_BITS = WORDS > 1 ? $clog2(WORDS) : 1;

      wire [     WIDTH-1:0] word;
      wire [INDEX_BITS-1:0] index;
      wire [      DATA-1:0] data;
      wire                  ready, word_valid, is_last_word;
      wire                  write_enable = word_valid && (side == 1 || state == CS_FRAME);

      if (side == 1 && ONE_SIZE) begin : shared
        assign word = inlet[0].word;
        assign index = inlet[0].index;
        assign ready = inlet[0].ready;
        assign word_valid = inlet[0].word_valid;
        assign is_last_word = inlet[0].is_last_word;
      end else begin : own
        wire is_active = side == 0 ? state == CS_FRAME || (ONE_SIZE && state == US_FRAME) : state == US_FRAME;
        tapline_gearbox #(.BITS(BITS), .FROM(WORD_BITS), .TO(WIDTH), .INDEX_BITS(INDEX_BITS)) gearbox (
            .clk(clk), .rst(rst), .in_valid(s_axis_tvalid && is_active), .in_ready(ready), .in_word(s_axis_tdata),
            .out_valid(word_valid), .out_ready(1'b1), .out_word(word), .out_index(index), .out_last(is_last_word));
      end

      if (BY_WORDS != 0) begin : in_ram
        tapline_ram #(.WIDTH(WIDTH), .WORDS(WORDS), .WORD_BITS(INDEX_BITS)) ram (
            .clk(clk), .rst(rst), .write(write_enable), .write_row(1'b0), .write_word(index), .write_data(word),
            .read(1'b1), .read_row(1'b0), .read_word(side == 0 ? cs_index[INDEX_BITS-1:0] : us_index[INDEX_BITS-1:0]),
            .read_data(data));
      end else begin : in_register
        wire [WIDTH-1:0] unused_word;
        wire unused_index = &index;
        tapline_frame #(.BITS(BITS), .WIDTH(WIDTH)) buffer (
            .clk(clk), .load(1'b0), .load_frame(data), .shift(write_enable), .shift_word(word), .word(unused_word),
            .frame(data));
      end
    end
  endgenerate

  assign cs_data = inlet[0].data;
  assign us_data = inlet[1].data;

  always @(posedge clk)
    if (state == HEADER) begin
      mode <= header_mode;
      has_us <= header_has_us;
      cs_content <= header_content;
      wants_brief <= header_is_brief;
    end

  always @(posedge clk) if (rst || step_begins) is_last_clear <= rst || enough_clears;
  always @(posedge clk) cs_valid <= !rst && (step_begins || (cs_valid && !cs_ready));
  always @(posedge clk) us_valid <= !rst && (step_begins || (us_valid && !us_ready));

  always @(posedge clk)
    if (rst) state <= STEP;
    else
      case (state)
        HEADER: if (s_axis_tvalid) state <= header_content == FRAME ? CS_FRAME : header_has_us ? US_FRAME : BEGIN;
        CS_FRAME: if (inlet[0].word_valid && inlet[0].is_last_word) state <= has_us ? US_FRAME : BEGIN;
        US_FRAME: if (inlet[1].word_valid && inlet[1].is_last_word) state <= BEGIN;
        BEGIN: state <= STEP;
        default: if (step_ends) state <= is_silent ? BEGIN : HEADER;
      endcase

`ifdef FORMAL
  reg was_reset = 0;
  always @(posedge clk) if (rst) was_reset <= 1;

  always @(posedge clk)
    if (was_reset) begin
      // Nothing is taken from the stream while a token is on offer.
      if (cs_valid || us_valid) assert (state == STEP && !s_axis_tready);
      // A token stays on offer, unchanged, until it is taken.
      if ($past(was_reset && !rst && cs_valid && !cs_ready)) assert (cs_valid && $stable({cs_mode, cs_content}));
      if ($past(was_reset && !rst && us_valid && !us_ready)) assert (us_valid && $stable({us_mode, us_content}));
    end
`endif
endmodule
`default_nettype wire
