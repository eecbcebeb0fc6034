// Gives a place one vote for each network that offers it, and outputs the winner's frame. Input i has field i of
// each `in` port. It keeps one frame, the leader's, and compares each association with it as the words pass.
`default_nettype none
module tapline_place_comparator #(
    parameter integer PIXELS = 121,
    parameter integer PIXEL_BITS = 1,
    parameter integer INPUTS = 3,
    parameter integer LANES = 16,
    parameter integer COUNTER_LANES = 16,
    parameter integer PLACES = 32,
    parameter integer CONFIDENCE_NUMERATOR = 2,
    parameter integer CONFIDENCE_DENOMINATOR = 3,
    parameter integer PRELOADED = 0,
    parameter PRELOAD = "",
    parameter integer LOADED = 0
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
    input  wire [                  INPUTS-1:0] in_place_valid,
    input  wire [               32*INPUTS-1:0] in_place,
    output wire                                out_valid,
    input  wire                                out_ready,
    output wire [                         2:0] out_mode,
    output reg  [                         2:0] out_content,
    output wire [       PIXELS*PIXEL_BITS-1:0] out_frame,
    output wire                                full
);
  `include "tapline_codes.vh"
  localparam [2:0] START = 0, RECEIVE = 1, WALK = 2, HOLD = 3, DECIDE = 4, WIPE = 5, READ_OUT = 6, OFFER = 7;

  localparam integer BITS = PIXELS * PIXEL_BITS;
  localparam integer WIDTH = (LANES < PIXELS ? LANES : PIXELS) * PIXEL_BITS;
  localparam integer WORDS = (PIXELS + LANES - 1) / LANES;
  localparam integer WORD_BITS = WORDS > 1 ? $clog2(WORDS) : 1;
  localparam integer INPUT_BITS = INPUTS > 1 ? $clog2(INPUTS) : 1;
  localparam integer VOTE_BITS = $clog2(INPUTS + 1);
  localparam integer ROWS = (PLACES + COUNTER_LANES - 1) / COUNTER_LANES;
  localparam integer ROW_BITS = ROWS > 1 ? $clog2(ROWS) : 1;
  localparam integer PLACE_BITS = PLACES > 0 ? $clog2(PLACES + 1) : 1;
  localparam integer LANE_BITS = COUNTER_LANES > 1 ? $clog2(COUNTER_LANES) : 1;
  localparam [COUNTER_LANES-1:0] FIRST_LANE = 1;
  // With many inputs, a register follows the choice of an input, the choice of a counter and the test of confidence.
  localparam integer STAGES = VOTE_BITS > 3 ? 1 : 0;

  reg  [           2:0] state;
  wire [INPUT_BITS-1:0] unused_source;
  wire [    INPUTS-1:0] turn;
  wire [           2:0] content;
  wire [      BITS-1:0] frame;
  wire [ WORD_BITS-1:0] word;
  wire [     WIDTH-1:0] answer_word, leader_word;
  wire transfer, last, last_source, last_word;

  wire is_voter = out_mode == RECALL && content != BLANK;
  wire is_association = is_voter && content != UNKNOWN;
  wire answer_done = (state == WALK && !is_association) || (state == HOLD && last_word);
  wire streaming = state == HOLD || state == READ_OUT;

  // Each cycle of a walk goes down a pipeline, with the place on offer if there is one. The first without ends it.
  wire [INPUTS*(PLACE_BITS+1)-1:0] offers;
  wire [             PLACE_BITS:0] offer;
  wire [           PLACE_BITS-1:0] place;
  wire [             ROW_BITS-1:0] place_row;
  wire [            LANE_BITS-1:0] place_lane;
  wire offer_valid, has_offer, is_located, has_place;
  wire read_votes = is_located && has_place;

  genvar number;
  generate
    for (number = 0; number < INPUTS; number = number + 1) begin : each
      assign offers[number*(PLACE_BITS+1)+:PLACE_BITS+1] = {in_place_valid[number], in_place[32*number+:PLACE_BITS]};
    end
  endgenerate

  tapline_select #(.FIELDS(INPUTS), .BITS(PLACE_BITS + 1)) choice (.select(turn), .in(offers), .out(offer));
  tapline_stages #(.BITS(PLACE_BITS + 1), .STAGES(STAGES)) offer_stage (
      .clk(clk), .rst(rst), .in_valid(state == WALK && is_association), .in(offer), .out_valid(offer_valid),
      .out({has_offer, place}));
  tapline_locate #(.LANES(COUNTER_LANES), .SLOT_BITS(PLACE_BITS), .ROW_BITS(ROW_BITS)) locate (
      .clk(clk), .rst(rst || state != WALK), .in_valid(offer_valid), .in_tag(has_offer), .slot(place),
      .out_valid(is_located), .out_tag(has_place), .row(place_row), .lane(place_lane));

  // A place's votes are read, and then raised.
  reg                                votes_read;
  reg  [               ROW_BITS-1:0] row;  // Of the votes just read, or else the one to wipe.
  reg  [              LANE_BITS-1:0] lane;
  wire [COUNTER_LANES*VOTE_BITS-1:0] counters;
  wire                               vote, walk_ends;
  wire [               ROW_BITS-1:0] vote_row;
  wire [              LANE_BITS-1:0] vote_lane;
  wire [              VOTE_BITS-1:0] old_votes;
  wire [              VOTE_BITS-1:0] votes = old_votes + 1'b1;

  tapline_stages #(.BITS(1 + ROW_BITS + LANE_BITS + VOTE_BITS), .STAGES(STAGES)) vote_stage (
      .clk(clk), .rst(rst), .in_valid(votes_read),
      .in({state == WALK && is_located && !has_place, row, lane, counters[lane*VOTE_BITS+:VOTE_BITS]}),
      .out_valid(vote), .out({walk_ends, vote_row, vote_lane, old_votes}));

  // `most` is the highest count among the places of this association, and `best` among all so far.
  reg  [VOTE_BITS-1:0] most, best, voters;
  reg                  leader_is_end, is_tied, equal_before;
  wire                 is_leader = most > best;
  wire                 equal = (word == 0 || equal_before) && leader_word == answer_word;
  wire                 has_quorum, is_confident, verdict_valid;
  wire [2:0] verdict =
      out_mode != RECALL ? BLANK : !is_confident ? UNKNOWN : is_tied ? AMBIGUOUS : leader_is_end ? END : FRAME;
  wire [2:0] to_finish = verdict == FRAME ? READ_OUT : OFFER;

  wire [   PLACE_BITS-1:0] unused_count;
  wire [     ROW_BITS-1:0] next_row, top_row;
  wire [COUNTER_LANES-1:0] unused_next_lane, unused_top_lanes;
  wire                     no_places, places_full;
  wire                     add_place = state == DECIDE && verdict_valid && out_mode == LEARN;
  wire                     zero_row = state == WIPE || (add_place && !places_full);
  wire                     unused = &in_place;

  assign in_fixate = 0;
  assign out_valid = state == OFFER;
  assign full = add_place && places_full;

  tapline_answers #(.BITS(BITS), .INPUTS(INPUTS), .INPUT_BITS(INPUT_BITS)) answers (
      .clk(clk), .rst(rst), .in_valid(in_valid), .in_ready(in_ready), .in_last(in_last), .in_mode(in_mode),
      .in_content(in_content), .in_frame(in_frame), .listen(state == RECEIVE), .transfer(transfer), .frame(frame),
      .mode(out_mode), .content(content), .last(last), .source(unused_source), .turn(turn),
      .last_source(last_source));
  tapline_counter #(.COUNT(WORDS), .BITS(WORD_BITS)) words (
      .clk(clk), .clear(rst), .step(streaming), .value(word), .last(last_word));
  tapline_frame #(.BITS(BITS), .WIDTH(WIDTH)) buffer (
      .clk(clk), .load(state == RECEIVE), .load_frame(frame), .shift(streaming), .shift_word(leader_word),
      .word(answer_word), .frame(out_frame));
  tapline_ram #(.WIDTH(WIDTH), .WORDS(WORDS), .WORD_BITS(WORD_BITS)) leader (
      .clk(clk), .rst(rst), .write(state == HOLD && is_leader), .write_row(1'b0), .write_word(word),
      .write_data(answer_word), .read(1'b1), .read_row(1'b0),
      .read_word(streaming && !last_word ? word + 1'b1 : {WORD_BITS{1'b0}}), .read_data(leader_word));
  tapline_slots #(
      .SLOTS(PLACES), .LANES(COUNTER_LANES), .ROW_BITS(ROW_BITS), .PRELOADED(PRELOADED), .LOADED(LOADED)
  ) places (
      .clk(clk), .rst(rst), .add(add_place), .count(unused_count), .empty(no_places), .full(places_full),
      .next_row(next_row), .next_lane(unused_next_lane), .top_row(top_row), .top_lanes(unused_top_lanes));
  tapline_ram #(
      .WIDTH(VOTE_BITS), .FIELDS(COUNTER_LANES), .ROWS(ROWS), .ROW_BITS(ROW_BITS), .PRELOADED(PRELOADED),
      .PRELOAD(PRELOAD), .NAME("votes")
  ) tallies (
      .clk(clk), .rst(rst),
      .write({COUNTER_LANES{zero_row}} | (vote ? FIRST_LANE << vote_lane : {COUNTER_LANES{1'b0}})),
      .write_row(state == DECIDE ? next_row : state == WIPE ? row : vote_row), .write_word(1'b0),
      .write_data(vote ? votes : {VOTE_BITS{1'b0}}), .read(read_votes), .read_row(place_row), .read_word(1'b0),
      .read_data(counters));
  tapline_quorum #(.BITS(VOTE_BITS), .NUMERATOR(CONFIDENCE_NUMERATOR), .DENOMINATOR(CONFIDENCE_DENOMINATOR)) quorum (
      .votes(best), .voters(voters), .met(has_quorum));
  tapline_stages #(.STAGES(STAGES)) quorum_stage (
      .clk(clk), .rst(state != DECIDE), .in_valid(1'b1), .in(has_quorum), .out_valid(verdict_valid),
      .out(is_confident));

  always @(posedge clk) begin
    votes_read <= !rst && read_votes;
    row <= state == WALK ? place_row : state == WIPE ? row + 1'b1 : 0;
    lane <= place_lane;
    equal_before <= equal;
    if (state == DECIDE) out_content <= verdict;
  end

  always @(posedge clk)
    if (state == RECEIVE) most <= 0;
    else if (vote && old_votes >= most) most <= votes;

  always @(posedge clk)
    if (state == START || state == OFFER) voters <= 0;
    else if (answer_done && is_voter && last) voters <= voters + 1'b1;

  always @(posedge clk)
    if (state == START || state == OFFER) begin
      best <= 0;
    end else if (state == HOLD && last_word && is_leader) begin
      best <= most;
      leader_is_end <= content == END;
      is_tied <= 0;
    end else if (state == HOLD && last_word && most == best) begin
      is_tied <= is_tied || (leader_is_end ? content != END : content == END || !equal);
    end

  always @(posedge clk)
    if (rst) state <= START;
    else
      case (state)
        START: state <= RECEIVE;
        RECEIVE: if (transfer) state <= WALK;
        WALK, HOLD:
          if (answer_done) state <= last && last_source ? DECIDE : RECEIVE;
          else if (walk_ends) state <= HOLD;
        DECIDE: if (verdict_valid) state <= out_mode == RECALL && !no_places ? WIPE : to_finish;
        WIPE: if (row == top_row) state <= to_finish;
        READ_OUT: if (last_word) state <= OFFER;
        OFFER: if (out_ready) state <= RECEIVE;
      endcase
endmodule
`default_nettype wire
