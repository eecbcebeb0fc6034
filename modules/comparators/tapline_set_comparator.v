// Gives each pattern one vote for each association set that holds it, and never guesses. Input i has field i of each
// `in` port. A step with more than CANDIDATES different answers ends in `unknown`.
`default_nettype none
module tapline_set_comparator #(
    parameter integer PIXELS = 121,
    parameter integer PIXEL_BITS = 1,
    parameter integer INPUTS = 3,
    parameter integer LANES = 16,
    parameter integer CANDIDATES = 8,
    parameter integer CAN_OVERFLOW = 1,  // It cannot if there is a row for every code.
    parameter integer CONFIDENCE_NUMERATOR = 2,
    parameter integer CONFIDENCE_DENOMINATOR = 3
) (
    input  wire                                clk,
    input  wire                                rst,
    input  wire [                  INPUTS-1:0] in_valid,
    output wire [                  INPUTS-1:0] in_ready,
    output wire [                  INPUTS-1:0] in_fixate,
    input  wire [                  INPUTS-1:0] in_last,
    input  wire [                3*INPUTS-1:0] in_mode,
    input  wire [                3*INPUTS-1:0] in_content,
    input  wire [PIXELS*PIXEL_BITS*INPUTS-1:0] in_frame,
    output wire                                out_valid,
    input  wire                                out_ready,
    output wire [                         2:0] out_mode,
    output reg  [                         2:0] out_content,
    output wire [       PIXELS*PIXEL_BITS-1:0] out_frame,
    output reg                                 overflow
);
  `include "tapline_codes.vh"
  localparam [2:0] START = 0, RECEIVE = 1, DECODE = 2, COMPARE = 3, WRITE = 4, DECIDE = 5, READ_OUT = 6, OFFER = 7;

  localparam integer BITS = PIXELS * PIXEL_BITS;
  localparam integer WIDTH = (LANES < PIXELS ? LANES : PIXELS) * PIXEL_BITS;
  localparam integer WORDS = (PIXELS + LANES - 1) / LANES;
  localparam integer WORD_BITS = WORDS > 1 ? $clog2(WORDS) : 1;
  localparam integer ROW_BITS = CANDIDATES > 0 ? $clog2(CANDIDATES + 1) : 1;
  localparam integer INPUT_BITS = INPUTS > 1 ? $clog2(INPUTS) : 1;
  localparam integer VOTE_BITS = $clog2(INPUTS + 1);
  // Wide counts of votes pass a register before they meet the leader's, and another after the test of confidence.
  localparam integer STAGES = VOTE_BITS > 3 ? 1 : 0;

  reg  [           2:0] state;
  wire [INPUT_BITS-1:0] source;
  wire [    INPUTS-1:0] unused_turn;
  wire                  last_source;
  wire [           2:0] content;  // Of the current answer.
  wire [      BITS-1:0] frame;
  wire                  transfer, last;

  // The step's vote so far.
  reg  [  ROW_BITS-1:0] count, leader;
  reg  [ VOTE_BITS-1:0] voters, leader_votes;
  reg                   leader_is_end, is_tied;

  // `row` and `word` are what this cycle compares, writes or reads out. The RAM reads one word ahead.
  reg  [  ROW_BITS-1:0] row;
  wire [ WORD_BITS-1:0] word;
  wire                  last_word;
  wire [  ROW_BITS-1:0] next_row = row + 1'b1;
  wire [     WIDTH-1:0] answer_word, candidate_word;
  wire                  candidate_is_end;
  wire [ VOTE_BITS-1:0] candidate_votes;
  wire [INPUT_BITS-1:0] candidate_voter;
  reg                   equal_before, is_known;

  // One bit of the mode identifies recall, and two bits of the content cover all answers in recall.
  wire is_recall = out_mode[2];
  wire is_voter = is_recall && content[1:0] != BLANK[1:0];
  wire is_association = is_voter && content[1:0] != UNKNOWN[1:0];
  wire is_end = content[1:0] == END[1:0];
  wire unused = content[2];
  wire equal = (WORDS == 1 || word == 0 || equal_before) && candidate_word == answer_word;
  wire hit = state == COMPARE && last_word && (is_end ? candidate_is_end : !candidate_is_end && equal);
  wire compared = state == COMPARE && last_word && next_row == count;
  wire is_new = (state == DECODE && is_association && count == 0) || (compared && !is_known && !hit);
  wire full = CAN_OVERFLOW != 0 && count == CANDIDATES[ROW_BITS-1:0];
  wire written = state == WRITE && last_word;
  wire answer_done = (state == DECODE && !is_association) || (compared && !is_new) || (is_new && full) || written;

  // A set may offer a pattern twice, and still has one vote for it.
  wire                 cast = written || (hit && candidate_voter != source);
  wire [VOTE_BITS-1:0] votes = written ? 1 : candidate_votes + 1'b1;

  wire                 cast_valid, cast_is_end;
  wire [ ROW_BITS-1:0] cast_row;
  wire [VOTE_BITS-1:0] cast_votes;

  reg  was_deciding;
  wire leader_is_final = STAGES == 0 || was_deciding;
  wire has_quorum, is_confident, verdict_valid;
  wire [2:0] verdict = !is_recall ? BLANK : overflow || !is_confident ? UNKNOWN :
      is_tied ? AMBIGUOUS : leader_is_end ? END : FRAME;

  wire streaming = state == COMPARE || state == READ_OUT;
  wire read = (state == DECODE && is_association && count != 0) || (state == COMPARE && !compared) ||
      (state == DECIDE && leader_votes != 0) || (state == READ_OUT && !last_word);
  wire [ ROW_BITS-1:0] read_row = state == DECODE ? 0 : state != COMPARE ? leader : last_word ? next_row : row;
  wire [WORD_BITS-1:0] read_word = streaming && !last_word ? word + 1'b1 : 0;

  assign in_fixate = 0;
  assign out_valid = state == OFFER;

  tapline_answers #(.BITS(BITS), .INPUTS(INPUTS), .INPUT_BITS(INPUT_BITS)) answers (
      .clk(clk), .rst(rst), .in_valid(in_valid), .in_ready(in_ready), .in_last(in_last), .in_mode(in_mode),
      .in_content(in_content), .in_frame(in_frame), .listen(state == RECEIVE), .transfer(transfer), .frame(frame),
      .mode(out_mode), .content(content), .last(last), .source(source), .turn(unused_turn),
      .last_source(last_source));
  tapline_quorum #(.BITS(VOTE_BITS), .NUMERATOR(CONFIDENCE_NUMERATOR), .DENOMINATOR(CONFIDENCE_DENOMINATOR)) quorum (
      .votes(leader_votes), .voters(voters), .met(has_quorum));
  tapline_stages #(.BITS(1 + ROW_BITS + VOTE_BITS), .STAGES(STAGES)) cast_stage (
      .clk(clk), .rst(rst), .in_valid(cast), .in({is_end, row, votes}), .out_valid(cast_valid),
      .out({cast_is_end, cast_row, cast_votes}));
  tapline_stages #(.STAGES(STAGES)) quorum_stage (
      .clk(clk), .rst(state != DECIDE), .in_valid(leader_is_final), .in(has_quorum), .out_valid(verdict_valid),
      .out(is_confident));
  tapline_counter #(.COUNT(WORDS), .BITS(WORD_BITS)) words (
      .clk(clk), .clear(rst), .step(streaming || state == WRITE), .value(word), .last(last_word));
  tapline_frame #(.BITS(BITS), .WIDTH(WIDTH)) buffer (
      .clk(clk), .load(state == RECEIVE), .load_frame(frame),
      .shift(state == READ_OUT || (WORDS > 1 && (streaming || state == WRITE))),
      .shift_word(state == READ_OUT || WORDS == 1 ? candidate_word : answer_word), .word(answer_word),
      .frame(out_frame));
  tapline_ram #(.WIDTH(WIDTH), .ROWS(CANDIDATES), .WORDS(WORDS), .ROW_BITS(ROW_BITS), .WORD_BITS(WORD_BITS)) frames (
      .clk(clk), .rst(rst), .write(state == WRITE), .write_row(row), .write_word(word), .write_data(answer_word),
      .read(read), .read_row(read_row), .read_word(read_word), .read_data(candidate_word));
  tapline_ram #(.WIDTH(1 + VOTE_BITS + INPUT_BITS), .ROWS(CANDIDATES), .ROW_BITS(ROW_BITS)) tallies (
      .clk(clk), .rst(rst), .write(cast), .write_row(row), .write_word(1'b0), .write_data({is_end, votes, source}),
      .read(read && read_word == 0), .read_row(read_row), .read_word(1'b0),
      .read_data({candidate_is_end, candidate_votes, candidate_voter}));

  always @(posedge clk) begin
    equal_before <= equal;
    was_deciding <= state == DECIDE;
    if (state == DECIDE) out_content <= verdict;
  end

  always @(posedge clk)
    if (state == RECEIVE) begin
      row <= 0;
      is_known <= 0;
    end else if (state == COMPARE && last_word) begin
      row <= next_row;
      is_known <= is_known || hit;
    end

  always @(posedge clk)
    if (rst || state == OFFER) begin
      count <= 0;
      voters <= 0;
      leader_votes <= 0;
      overflow <= 0;
    end else begin
      if (state == DECODE && is_voter && last) voters <= voters + 1'b1;
      if (written) count <= count + 1'b1;
      if (is_new && full) overflow <= 1;
      if (cast_valid && cast_votes > leader_votes) begin
        leader <= cast_row;
        leader_votes <= cast_votes;
        leader_is_end <= cast_is_end;
        is_tied <= 0;
      end else if (cast_valid && cast_votes == leader_votes) begin
        is_tied <= 1;
      end
    end

  always @(posedge clk)
    if (rst) state <= START;
    else if (answer_done) state <= last && last_source ? DECIDE : RECEIVE;
    else if (is_new) state <= WRITE;
    else
      case (state)
        START: state <= RECEIVE;
        RECEIVE: if (transfer) state <= DECODE;
        DECODE: state <= COMPARE;
        COMPARE, WRITE: ;
        DECIDE: if (verdict_valid) state <= verdict == FRAME ? READ_OUT : OFFER;
        READ_OUT: if (last_word) state <= OFFER;
        OFFER: if (out_ready) state <= RECEIVE;
      endcase
endmodule
`default_nettype wire
