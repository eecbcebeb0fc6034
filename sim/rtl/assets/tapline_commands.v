// Turns each command of the input stream into a step at the design's `cs` and `us`. docs/stream.md has the protocol.
// If the design takes frames as words, they wait in a RAM, and otherwise in a register.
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
    // `begins` is high for one cycle in each step, which lasts while `replying`. A `silent` step sends no reply.
    output wire                 begins,
    output wire                 clears,
    output wire                 silent,
    input  wire                 replying
);
  localparam [2:0] CLEAR = 0, LEARN = 2;
  localparam [2:0] BLANK = 0, FRAME = 1;
  localparam [2:0] HEADER = 0, CS_FRAME = 1, US_FRAME = 2, BEGIN = 3, STEP = 4;
  localparam ONE_SIZE = CS_BITS == US_BITS;
  localparam integer CLEAR_BITS = CLEARS > 1 ? $clog2(CLEARS) : 1;

  reg  [           2:0] state, mode;
  reg                   has_us, last_clear;
  wire [CLEAR_BITS-1:0] unused_count;
  wire                  enough_clears;
  wire                  step_ends = state == STEP && !cs_valid && !us_valid && !replying;
  wire                  unused = &{cs_index, us_index};

  assign {cs_mode, us_mode} = {mode, mode};
  assign us_content = has_us ? FRAME : mode == LEARN && (ONE_SIZE || cs_content != FRAME) ? cs_content : BLANK;
  assign s_axis_tready =
      state == HEADER || (state == CS_FRAME && inlet[0].ready) || (state == US_FRAME && inlet[1].ready);
  assign {begins, clears} = {state == BEGIN, state == BEGIN && mode == CLEAR};
  assign silent = CLEARS > 1 && mode == CLEAR && !last_clear;

  tapline_counter #(.COUNT(CLEARS), .BITS(CLEAR_BITS)) repeats (
      .clk(clk), .clear(rst), .step(clears), .value(unused_count), .last(enough_clears));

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
      wire                  ready, writes, last;
      wire                  stores = writes && (side == 1 || state == CS_FRAME);

      if (side == 1 && ONE_SIZE) begin : shared
        assign {word, index, ready} = {inlet[0].word, inlet[0].index, inlet[0].ready};
        assign {writes, last} = {inlet[0].writes, inlet[0].last};
      end else begin : own
        wire active = side == 0 ? state == CS_FRAME || (ONE_SIZE && state == US_FRAME) : state == US_FRAME;
        tapline_gearbox #(.BITS(BITS), .FROM(WORD_BITS), .TO(WIDTH), .INDEX_BITS(INDEX_BITS)) gearbox (
            .clk(clk), .rst(rst), .in_valid(s_axis_tvalid && active), .in_ready(ready), .in_word(s_axis_tdata),
            .out_valid(writes), .out_ready(1'b1), .out_word(word), .out_index(index), .out_last(last));
      end

      if (BY_WORDS != 0) begin : in_ram
        tapline_ram #(.WIDTH(WIDTH), .WORDS(WORDS), .WORD_BITS(INDEX_BITS)) ram (
            .clk(clk), .rst(rst), .write(stores), .write_row(1'b0), .write_word(index), .write_data(word), .read(1'b1),
            .read_row(1'b0), .read_word(side == 0 ? cs_index[INDEX_BITS-1:0] : us_index[INDEX_BITS-1:0]),
            .read_data(data));
      end else begin : in_register
        wire [WIDTH-1:0] unused_word;
        wire unused_index = &index;
        tapline_frame #(.BITS(BITS), .WIDTH(WIDTH)) buffer (
            .clk(clk), .load(1'b0), .load_frame(data), .shift(stores), .shift_word(word), .word(unused_word),
            .frame(data));
      end
    end
  endgenerate

  assign {cs_data, us_data} = {inlet[0].data, inlet[1].data};

  always @(posedge clk) begin
    if (state == HEADER) {cs_content, has_us, mode} <= s_axis_tdata[6:0];
    if (rst || begins) last_clear <= rst || enough_clears;
    cs_valid <= !rst && (begins || (cs_valid && !cs_ready));
    us_valid <= !rst && (begins || (us_valid && !us_ready));
  end

  always @(posedge clk)
    if (rst) state <= STEP;
    else
      case (state)
        HEADER: if (s_axis_tvalid) state <= s_axis_tdata[6:4] == FRAME ? CS_FRAME : s_axis_tdata[3] ? US_FRAME : BEGIN;
        CS_FRAME: if (inlet[0].writes && inlet[0].last) state <= has_us ? US_FRAME : BEGIN;
        US_FRAME: if (inlet[1].writes && inlet[1].last) state <= BEGIN;
        BEGIN: state <= STEP;
        default: if (step_ends) state <= silent ? BEGIN : HEADER;
      endcase
endmodule
