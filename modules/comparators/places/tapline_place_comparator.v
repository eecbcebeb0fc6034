// Gives a place one vote for each network that offers it, and outputs the winner's frame. Input i has field i of
// each `in` port. It keeps one frame, the leader's, and compares each association with it as the words pass.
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
  localparam [2:0] LEARN = 2, RECALL = 4;
  localparam [2:0] BLANK = 0, FRAME = 1, END = 2, UNKNOWN = 3, AMBIGUOUS = 4;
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

  reg  [           2:0] state;
  wire [INPUT_BITS-1:0] source;
  wire [           2:0] content;
  wire [      BITS-1:0] frame;
  wire [ WORD_BITS-1:0] word;
  wire [     WIDTH-1:0] answer_word, leader_word;
  wire takes, last, last_source, last_word;

  wire speaks = out_mode == RECALL && content != BLANK;
  wire proposes = speaks && content != UNKNOWN;
  wire place_valid = state == WALK && proposes && in_place_valid[source];
  wire answer_done = (state == WALK && !proposes) || (state == HOLD && last_word);

  // A place's votes are read in one cycle, and raised in the next.
  localparam integer DIVISOR = COUNTER_LANES < 2 ** PLACE_BITS ? COUNTER_LANES : 2 ** PLACE_BITS;
  wire [               PLACE_BITS:0] place = {1'b0, in_place[32*source+:PLACE_BITS]};
  wire [                       31:0] place_row = {{31 - PLACE_BITS{1'b0}}, place / DIVISOR[PLACE_BITS:0]};
  wire [                       31:0] place_lane = {{31 - PLACE_BITS{1'b0}}, place % DIVISOR[PLACE_BITS:0]};
  reg                                voting;
  reg  [               ROW_BITS-1:0] row;
  reg  [                       31:0] lane;
  wire [COUNTER_LANES*VOTE_BITS-1:0] counters;
  wire [              VOTE_BITS-1:0] votes = counters[lane*VOTE_BITS+:VOTE_BITS] + 1'b1;
  wire [               ROW_BITS-1:0] next_row, top_row;
  wire [          COUNTER_LANES-1:0] unused_next_lane, unused_top_lanes;
  wire                               no_places, places_full;
  wire                               learns = state == DECIDE && out_mode == LEARN;
  wire                               zeroes = state == WIPE || (learns && !places_full);

  // `most` is the highest count among the places of this association, and `best` among all so far.
  reg  [VOTE_BITS-1:0] most, best, voters;
  reg                  leader_is_end, tied, equal_before;
  wire                 leads = most > best;
  wire                 equal = (word == 0 || equal_before) && leader_word == answer_word;
  wire                 sure;
  wire [2:0] verdict = out_mode != RECALL ? BLANK : !sure ? UNKNOWN : tied ? AMBIGUOUS : leader_is_end ? END : FRAME;
  wire [2:0] to_finish = verdict == FRAME ? READ_OUT : OFFER;
  wire streams = state == HOLD || state == READ_OUT;
  wire unused = &{in_place, place_row, unused_next_lane};

  assign in_fixate = 0;
  assign out_valid = state == OFFER;
  assign full = learns && places_full;

  tapline_answers #(.BITS(BITS), .INPUTS(INPUTS), .INPUT_BITS(INPUT_BITS)) answers (
      .clk(clk), .rst(rst), .in_valid(in_valid), .in_ready(in_ready), .in_last(in_last), .in_mode(in_mode),
      .in_content(in_content), .in_frame(in_frame), .listen(state == RECEIVE), .takes(takes), .frame(frame),
      .mode(out_mode), .content(content), .last(last), .done(answer_done), .source(source), .last_source(last_source));
  tapline_counter #(.COUNT(WORDS), .BITS(WORD_BITS)) words (
      .clk(clk), .clear(rst), .step(streams), .value(word), .last(last_word));
  tapline_frame #(.BITS(BITS), .WIDTH(WIDTH)) buffer (
      .clk(clk), .load(state == RECEIVE), .load_frame(frame), .shift(streams), .shift_word(leader_word),
      .word(answer_word), .frame(out_frame));
  tapline_ram #(.WIDTH(WIDTH), .WORDS(WORDS), .WORD_BITS(WORD_BITS)) leader (
      .clk(clk), .rst(rst), .write(state == HOLD && leads), .write_row(1'b0), .write_word(word),
      .write_data(answer_word), .read(1'b1), .read_row(1'b0), .read_word(streams && !last_word ? word + 1'b1 : {WORD_BITS{1'b0}}),
      .read_data(leader_word));
  tapline_place_count #(
      .PLACES(PLACES), .LANES(COUNTER_LANES), .ROW_BITS(ROW_BITS), .PRELOADED(PRELOADED), .LOADED(LOADED)
  ) count (
      .clk(clk), .rst(rst), .add(learns), .empty(no_places), .full(places_full), .next_row(next_row),
      .next_lane(unused_next_lane), .top_row(top_row), .top_lanes(unused_top_lanes));
  tapline_ram #(
      .WIDTH(VOTE_BITS), .FIELDS(COUNTER_LANES), .ROWS(ROWS), .ROW_BITS(ROW_BITS), .PRELOADED(PRELOADED),
      .PRELOAD(PRELOAD), .NAME("votes")
  ) tallies (
      .clk(clk), .rst(rst), .write(zeroes ? {COUNTER_LANES{1'b1}} : {{COUNTER_LANES - 1{1'b0}}, voting} << lane),
      .write_row(learns ? next_row : row), .write_word(1'b0), .write_data(zeroes ? {VOTE_BITS{1'b0}} : votes),
      .read(place_valid), .read_row(place_row[ROW_BITS-1:0]), .read_word(1'b0), .read_data(counters));
  tapline_quorum #(.BITS(VOTE_BITS), .NUMERATOR(CONFIDENCE_NUMERATOR), .DENOMINATOR(CONFIDENCE_DENOMINATOR)) quorum (
      .votes(best), .voters(voters), .met(sure));

  always @(posedge clk) begin
    voting <= !rst && place_valid;
    equal_before <= equal;
    if (place_valid || rst) lane <= rst ? 0 : place_lane;
    if (place_valid) row <= place_row[ROW_BITS-1:0];
    else row <= state == WIPE ? row + 1'b1 : 0;
    if (state == RECEIVE) most <= 0;
    else if (voting && votes > most) most <= votes;
    if (state == DECIDE) out_content <= verdict;

    if (state == START || state == OFFER) {best, voters} <= 0;
    else if (answer_done && speaks && last) voters <= voters + 1'b1;
    if (state == HOLD && last_word) begin
      if (leads) {best, leader_is_end, tied} <= {most, content == END, 1'b0};
      else if (most == best && (leader_is_end ? content != END : content == END || !equal)) tied <= 1;
    end
  end

  always @(posedge clk)
    if (rst) state <= START;
    else
      case (state)
        START: state <= RECEIVE;
        RECEIVE: if (takes) state <= WALK;
        WALK, HOLD:
          if (answer_done) state <= last && last_source ? DECIDE : RECEIVE;
          else if (!place_valid) state <= HOLD;
        DECIDE: state <= out_mode == RECALL && !no_places ? WIPE : to_finish;
        WIPE: if (row == top_row) state <= to_finish;
        READ_OUT: if (last_word) state <= OFFER;
        OFFER: if (out_ready) state <= RECEIVE;
      endcase
endmodule
