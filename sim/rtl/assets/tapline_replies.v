// Turns what the design gives in each step into replies on the output stream. docs/stream.md has the protocol.
module tapline_replies #(
    parameter integer WORD_BITS = 8,
    parameter integer BITS = 121,
    parameter integer BY_WORDS = 0,
    parameter integer WIDTH = 121  // Of the design's word, or else of the whole frame.
) (
    input  wire                 clk,
    input  wire                 rst,
    // These are as in tapline_commands.
    input  wire                 begins,
    input  wire                 clears,
    input  wire                 silent,
    output reg                  replying,
    // The design's output. With BY_WORDS, a frame's words come before its token.
    input  wire                 valid,
    output wire                 ready,
    input  wire                 last,
    input  wire [          2:0] content,
    input  wire                 word_valid,
    output wire                 word_ready,
    input  wire [    WIDTH-1:0] data,
    input  wire                 refuses,
    input  wire                 overflows,
    output reg                  m_axis_tvalid,
    input  wire                 m_axis_tready,
    output reg  [WORD_BITS-1:0] m_axis_tdata,
    output reg                  m_axis_tlast,
    output reg                  full,
    output reg                  overflow
);
  localparam [2:0] FRAME = 1;
  localparam integer FROM = BY_WORDS != 0 ? WIDTH : WORD_BITS;
  localparam integer WORDS = (BITS + WORD_BITS - 1) / WORD_BITS;
  localparam integer INDEX_BITS = WORDS > 1 ? $clog2(WORDS) : 1;

  // A reply is its header, then any words of a frame. Only then is the token taken.
  reg                   sending, sent;
  wire                  has_room = !m_axis_tvalid || m_axis_tready;
  wire                  heads = replying && !sending && !sent && (valid || word_valid) && has_room;
  wire                  is_frame = BY_WORDS != 0 ? word_valid : content == FRAME;
  wire [      FROM-1:0] in_word;
  wire [ WORD_BITS-1:0] word;
  wire [INDEX_BITS-1:0] unused_index;
  wire in_ready, has_word, last_word;

  initial m_axis_tvalid = 0;

  assign ready = sent;
  assign word_ready = sending && in_ready;

  tapline_gearbox #(.BITS(BITS), .FROM(FROM), .TO(WORD_BITS), .INDEX_BITS(INDEX_BITS)) gearbox (
      .clk(clk), .rst(rst), .in_valid(sending && (BY_WORDS == 0 || word_valid)), .in_ready(in_ready), .in_word(in_word),
      .out_valid(has_word), .out_ready(has_room), .out_word(word), .out_index(unused_index), .out_last(last_word));

  generate
    if (BY_WORDS != 0) begin : words
      assign in_word = data;
    end else begin : whole
      wire [BITS-1:0] unused_frame;
      tapline_frame #(.BITS(BITS), .WIDTH(WORD_BITS)) buffer (
          .clk(clk), .load(!sending), .load_frame(data), .shift(in_ready), .shift_word(in_word), .word(in_word),
          .frame(unused_frame));
    end
  endgenerate

  always @(posedge clk) begin
    if (has_room) begin
      m_axis_tdata <= sending ? word : {{WORD_BITS - 6{1'b0}}, overflow || overflows, full || refuses, !last, content};
      m_axis_tlast <= sending ? last_word : !is_frame;
    end
    if (rst || clears) {full, overflow} <= 0;
    else {full, overflow} <= {full || refuses, overflow || overflows};

    if (rst) {replying, sending, sent, m_axis_tvalid} <= 0;
    else begin
      if (has_room) m_axis_tvalid <= (heads || has_word) && !silent;
      if (heads) {sending, sent} <= {is_frame, !is_frame};
      if (has_word && has_room && last_word) {sending, sent} <= 2'b01;
      if (sent && valid) {replying, sent} <= {!last, 1'b0};
      if (begins) replying <= 1;
    end
  end
endmodule
