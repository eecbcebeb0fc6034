// Turns what the design gives in each step into replies on the output stream. docs/verilog.md has the protocol.
`default_nettype none
module tapline_replies #(
    parameter integer WORD_BITS = 8,
    parameter integer BITS = 121,
    parameter integer BY_WORDS = 0,
    parameter integer WIDTH = 121,  // Of the design's word, or else of the whole frame.
    parameter integer SCORED = 0  // Whether the design gives `label` and `score`.
) (
    input  wire                 clk,
    input  wire                 rst,
    // These are as in tapline_commands.
    input  wire                 step_begins,
    input  wire                 clear_begins,
    input  wire                 is_silent,
    input  wire                 wants_brief,
    output reg                  is_replying,
    // The design's output. With BY_WORDS, a frame's words come before its token.
    input  wire                 valid,
    output reg                  ready,
    input  wire                 last,
    input  wire [          2:0] content,
    input  wire [         15:0] label,
    input  wire [         31:0] score,
    input  wire                 word_valid,
    output wire                 word_ready,
    input  wire [    WIDTH-1:0] data,
    input  wire                 design_full,
    input  wire                 design_overflow,
    output reg                  m_axis_tvalid,
    input  wire                 m_axis_tready,
    output reg  [WORD_BITS-1:0] m_axis_tdata,
    output reg                  m_axis_tlast,
    output reg                  full,
    output reg                  overflow
);
  `include "tapline_codes.vh"
  localparam integer FROM = BY_WORDS != 0 ? WIDTH : WORD_BITS;
  localparam integer WORDS = (BITS + WORD_BITS - 1) / WORD_BITS;
  localparam integer INDEX_BITS = WORDS > 1 ? $clog2(WORDS) : 1;
  localparam [15:0] NO_LABEL = 16'hffff;
  localparam integer BRIEF_BITS = 48;
  localparam integer BRIEF_WORDS = (BRIEF_BITS + WORD_BITS - 1) / WORD_BITS;
  localparam integer BRIEF_INDEX_BITS = BRIEF_WORDS > 1 ? $clog2(BRIEF_WORDS) : 1;

  // A reply is its header, and then any body: a frame, or a label and a score. Only then is the token taken.
  reg                  in_body;
  wire                 is_brief = SCORED != 0 && wants_brief;
  wire                 has_room = !m_axis_tvalid || m_axis_tready;
  wire                 has_answer = valid || (word_valid && !is_brief);
  wire                 header_moves = is_replying && !in_body && !ready && has_answer && has_room;
  wire                 has_body = is_brief || (BY_WORDS != 0 ? word_valid : content == FRAME);
  wire [          6:0] header = {is_brief, overflow || design_overflow, full || design_full, !last, content};

  wire                 in_frame = in_body && !is_brief;
  wire [     FROM-1:0] design_word;
  wire                 design_word_ready;
  wire [WORD_BITS-1:0] frame_word, brief_word;
  wire                 frame_word_valid, at_last_frame_word, at_last_brief_word;
  wire                 body_word_valid = in_body && (is_brief || frame_word_valid);
  wire                 at_last_word = is_brief ? at_last_brief_word : at_last_frame_word;
  wire                 body_ends = body_word_valid && at_last_word && has_room;

  // A brief reply drops the words of the frame.
  assign word_ready = is_brief ? is_replying : in_frame && design_word_ready;

  wire [INDEX_BITS-1:0] unused_index;
  tapline_gearbox #(.BITS(BITS), .FROM(FROM), .TO(WORD_BITS), .INDEX_BITS(INDEX_BITS)) gearbox (
      .clk(clk), .rst(rst), .in_valid(in_frame && (BY_WORDS == 0 || word_valid)), .in_ready(design_word_ready),
      .in_word(design_word), .out_valid(frame_word_valid), .out_ready(has_room), .out_word(frame_word),
      .out_index(unused_index), .out_last(at_last_frame_word));

  generate
    if (BY_WORDS != 0) begin : words
      assign design_word = data;
    end else begin : whole
      wire [BITS-1:0] unused_frame;
      tapline_frame #(.BITS(BITS), .WIDTH(WORD_BITS)) buffer (
          .clk(clk), .load(!in_body), .load_frame(data), .shift(design_word_ready), .shift_word(design_word),
          .word(design_word), .frame(unused_frame));
    end
  endgenerate

  wire [BRIEF_INDEX_BITS-1:0] brief_index;
  wire has_score = content == FRAME || label != NO_LABEL;
  wire [WORD_BITS+BRIEF_BITS-1:0] padded_brief = {{WORD_BITS{1'b0}}, has_score ? score : 32'd0, label};
  assign brief_word = padded_brief[brief_index*WORD_BITS+:WORD_BITS];
  tapline_counter #(.COUNT(BRIEF_WORDS), .BITS(BRIEF_INDEX_BITS)) brief_words (
      .clk(clk), .clear(!in_body), .step(has_room), .value(brief_index), .last(at_last_brief_word));

  initial m_axis_tvalid = 0;
  always @(posedge clk)
    if (rst) m_axis_tvalid <= 0;
    else if (has_room) m_axis_tvalid <= (header_moves || body_word_valid) && !is_silent;

  always @(posedge clk)
    if (has_room) m_axis_tdata <= !in_body ? {{WORD_BITS - 7{1'b0}}, header} : is_brief ? brief_word : frame_word;

  always @(posedge clk) if (has_room) m_axis_tlast <= in_body ? at_last_word : !has_body;

  always @(posedge clk) full <= !rst && !clear_begins && (full || design_full);
  always @(posedge clk) overflow <= !rst && !clear_begins && (overflow || design_overflow);

  always @(posedge clk)
    if (rst || body_ends) in_body <= 0;
    else if (header_moves) in_body <= has_body;

  always @(posedge clk)
    if (rst || (ready && valid)) ready <= 0;
    else if (body_ends || (header_moves && !has_body)) ready <= 1;

  always @(posedge clk)
    if (rst) is_replying <= 0;
    else if (step_begins) is_replying <= 1;
    else if (ready && valid) is_replying <= !last;

`ifdef FORMAL
  reg was_reset = 0;
  always @(posedge clk) if (rst) was_reset <= 1;

  always @(posedge clk)
    if (was_reset) begin
      // AXI4-Stream: nothing is on offer after a reset, and a word stays on offer, unchanged, until it is taken.
      if ($past(rst)) assert (!m_axis_tvalid);
      if ($past(!rst && m_axis_tvalid && !m_axis_tready)) assert (m_axis_tvalid && $stable({m_axis_tdata, m_axis_tlast}));
      // The token is taken only in a step, and after the whole of its reply.
      if (in_body || ready) assert (is_replying && in_body != ready);
    end
`endif
endmodule
`default_nettype wire
