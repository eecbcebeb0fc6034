// Follows a cue through the places that one network, input TRACKED, offers. It holds the distinct patterns itself, so
// that it can name a place which is not on offer. Input i has field i of each `in` port.
`default_nettype none
module tapline_place_tracker #(
    parameter integer PIXELS = 121,
    parameter integer PIXEL_BITS = 1,
    parameter integer INPUTS = 1,
    parameter integer TRACKED = 0,
    parameter integer LANES = 16,
    parameter integer ENGINES = 1,
    parameter integer PIPELINE = 8,
    parameter integer PATTERNS = 30,
    parameter integer PLACES = 32,
    parameter integer COUNTER_LANES = 16,
    parameter integer WINDOW = 16,
    parameter integer RECOVERS = 1,
    parameter integer CONFIDENCE_NUMERATOR = 2,
    parameter integer CONFIDENCE_DENOMINATOR = 3,
    parameter integer PRELOADED = 0,
    parameter PRELOAD = "",
    parameter integer LOADED = 0,
    parameter integer LOADED_PATTERNS = 0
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
  localparam [3:0] START = 0, RECEIVE = 1, DECODE = 2, SEARCH = 3, JUDGE = 4, STORE = 5, COMMIT = 6, STEP = 7;
  localparam [3:0] TRACK = 8, WIPE = 9, READ_OUT = 10, LAND = 11, OFFER = 12;

  localparam integer BITS = PIXELS * PIXEL_BITS;
  localparam integer WORD_PIXELS = LANES < PIXELS ? LANES : PIXELS;
  localparam integer WIDTH = WORD_PIXELS * PIXEL_BITS;
  localparam integer WORDS = (PIXELS + LANES - 1) / LANES;
  localparam integer WORD_BITS = WORDS > 1 ? $clog2(WORDS) : 1;
  localparam integer INPUT_BITS = INPUTS > 1 ? $clog2(INPUTS) : 1;
  localparam integer ROWS = (PLACES + COUNTER_LANES - 1) / COUNTER_LANES;
  localparam integer ROW_BITS = ROWS > 1 ? $clog2(ROWS) : 1;
  localparam integer PLACE_BITS = PLACES > 0 ? $clog2(PLACES + 1) : 1;
  localparam integer PATTERN_BITS = $clog2(PATTERNS + 2), END_PATTERN = PATTERNS + 1;
  localparam [PATTERN_BITS-1:0] NO_PATTERN = PATTERNS[PATTERN_BITS-1:0];
  localparam integer PATTERN_ROWS = (PATTERNS + ENGINES - 1) / ENGINES;
  localparam integer PATTERN_ROW_BITS = PATTERN_ROWS > 1 ? $clog2(PATTERN_ROWS) : 1;
  localparam integer LANE_BITS = COUNTER_LANES > 1 ? $clog2(COUNTER_LANES) : 1;
  localparam [COUNTER_LANES-1:0] FIRST_LANE = 1;

  reg  [           3:0] state;
  wire [INPUT_BITS-1:0] unused_source;
  wire [    INPUTS-1:0] turn;
  wire [           2:0] content, verdict;
  wire [      BITS-1:0] frame;
  wire [     WIDTH-1:0] query, fetched;
  wire transfer, last, last_source;

  // The patterns.
  wire [    PATTERN_BITS-1:0] next_pattern, winner, answer;
  reg  [    PATTERN_BITS-1:0] pattern;
  wire [PATTERN_ROW_BITS-1:0] next_pattern_row, top_pattern_row, unused_row;
  wire [         ENGINES-1:0] next_pattern_lane, top_pattern_lanes;
  wire [       WORD_BITS-1:0] unused_word;
  wire no_patterns, patterns_full, last_word, query_ready, search_done, found, fetch_ready, fetched_valid, fetched_last;
  wire unused_match, unused_more;

  // The places.
  wire [                 COUNTER_LANES-1:0] add_lanes, marks, unused_top_lanes;
  wire [                      ROW_BITS-1:0] next_row, top_row, read_row, mark_row;
  wire [                     LANE_BITS-1:0] mark_lane;
  reg  [                      ROW_BITS-1:0] wipe_row;
  wire [COUNTER_LANES*(PATTERN_BITS+2)-1:0] unused_fields;
  reg has_frame, is_known;
  wire mark, read_marks, track_done, places_full, unused_empty, unused_tag;

  wire is_own_input = state == DECODE && turn[TRACKED];
  wire is_lesson = is_own_input && out_mode == LEARN && content == FRAME;
  wire is_cue = is_own_input && out_mode == RECALL && content != BLANK;
  wire place_valid = is_cue && content != UNKNOWN && in_place_valid[TRACKED];
  wire must_store = !found && !patterns_full;
  wire [3:0] after_answer = last && last_source ? STEP : RECEIVE;
  wire unused = &{in_place, in_place_valid, turn};

  assign in_fixate = 0;
  assign out_valid = state == OFFER;
  assign full = places_full || (state == JUDGE && !found && patterns_full);

  tapline_answers #(.BITS(BITS), .INPUTS(INPUTS), .INPUT_BITS(INPUT_BITS)) answers (
      .clk(clk), .rst(rst), .in_valid(in_valid), .in_ready(in_ready), .in_last(in_last), .in_mode(in_mode),
      .in_content(in_content), .in_frame(in_frame), .listen(state == RECEIVE), .transfer(transfer), .frame(frame),
      .mode(out_mode), .content(content), .last(last), .source(unused_source), .turn(turn),
      .last_source(last_source));
  tapline_frame #(.BITS(BITS), .WIDTH(WIDTH)) buffer (
      .clk(clk), .load(state == RECEIVE), .load_frame(frame), .shift(query_ready || fetched_valid),
      .shift_word(fetched_valid ? fetched : query), .word(query), .frame(out_frame));
  tapline_slots #(
      .SLOTS(PATTERNS), .LANES(ENGINES), .SLOT_BITS(PATTERN_BITS), .ROW_BITS(PATTERN_ROW_BITS), .PRELOADED(PRELOADED),
      .LOADED(LOADED_PATTERNS)
  ) patterns (
      .clk(clk), .rst(rst), .add(state == COMMIT), .count(next_pattern), .empty(no_patterns), .full(patterns_full),
      .next_row(next_pattern_row), .next_lane(next_pattern_lane), .top_row(top_pattern_row),
      .top_lanes(top_pattern_lanes));
  tapline_search #(
      .PIXELS(PIXELS), .PIXEL_BITS(PIXEL_BITS), .WEIGHT_BITS(PIXEL_BITS), .LANES(WORD_PIXELS), .ENGINES(ENGINES),
      .SLOTS(PATTERNS), .SLOT_BITS(PATTERN_BITS), .ROW_BITS(PATTERN_ROW_BITS), .WORD_BITS(WORD_BITS),
      .RECALL_THRESHOLD(IDENTICAL), .PIPELINE(PIPELINE), .ALL_TIES(0), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD)
  ) engines (
      .clk(clk), .rst(rst), .word(unused_word), .last_word(last_word), .query_ready(query_ready), .query(query),
      .search(is_lesson && !no_patterns), .learning(1'b1), .top_row(top_pattern_row), .top_lanes(top_pattern_lanes),
      .masked_row(unused_row), .usable_lanes({ENGINES{1'b1}}), .search_done(search_done), .has_match(unused_match),
      .found(found), .winner(winner), .next_winner(1'b0), .more_winners(unused_more), .write(state == STORE),
      .write_row(next_pattern_row), .write_lane(next_pattern_lane), .fetch(state == READ_OUT), .fetch_slot(answer),
      .fetch_ready(fetch_ready), .fetched_valid(fetched_valid), .fetched_ready(1'b1), .fetched_last(fetched_last),
      .fetched(fetched));
  tapline_track #(
      .PLACES(PLACES), .LANES(COUNTER_LANES), .ROW_BITS(ROW_BITS), .PATTERNS(PATTERNS), .PATTERN_BITS(PATTERN_BITS),
      .WINDOW(WINDOW), .RECOVERS(RECOVERS), .CONFIDENCE_NUMERATOR(CONFIDENCE_NUMERATOR),
      .CONFIDENCE_DENOMINATOR(CONFIDENCE_DENOMINATOR), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .LOADED(LOADED)
  ) track (
      .clk(clk), .rst(rst), .step(state == STEP), .mode(out_mode), .pattern(pattern), .has_frame(has_frame),
      .is_known(is_known), .add_lanes(add_lanes), .next_row(next_row), .top_row(top_row), .top_lanes(unused_top_lanes),
      .empty(unused_empty), .full(places_full), .peek(1'b0), .peek_row({ROW_BITS{1'b0}}), .fields(unused_fields),
      .read_enable(read_marks), .read_row(read_row), .fitting_lanes(marks), .done(track_done), .content(verdict),
      .answer(answer));

  // A mark for each place on offer, wiped at the end of the step. The last is written before a sweep can read it.
  tapline_locate #(.LANES(COUNTER_LANES), .SLOT_BITS(PLACE_BITS), .ROW_BITS(ROW_BITS)) locate (
      .clk(clk), .rst(rst), .in_valid(place_valid), .in_tag(1'b0), .slot(in_place[32*TRACKED+:PLACE_BITS]),
      .out_valid(mark), .out_tag(unused_tag), .row(mark_row), .lane(mark_lane));
  tapline_ram #(
      .FIELDS(COUNTER_LANES), .ROWS(ROWS), .ROW_BITS(ROW_BITS), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .NAME("marks")
  ) offered (
      .clk(clk), .rst(rst), .write(mark ? FIRST_LANE << mark_lane : state == WIPE ? {COUNTER_LANES{1'b1}} : add_lanes),
      .write_row(mark ? mark_row : state == WIPE ? wipe_row : next_row), .write_word(1'b0), .write_data(mark),
      .read(read_marks), .read_row(read_row), .read_word(1'b0), .read_data(marks));

  always @(posedge clk) begin
    wipe_row <= state == WIPE ? wipe_row + 1'b1 : 0;
    if (track_done) out_content <= verdict;
  end

  always @(posedge clk)
    if (state == START || state == OFFER) begin
      has_frame <= 0;
      is_known <= 0;
    end else begin
      has_frame <= has_frame || is_cue;
      is_known <= is_known || place_valid;
    end

  always @(posedge clk)
    if (state == JUDGE) pattern <= found ? winner : next_pattern;
    else if (is_own_input) pattern <= content == END ? END_PATTERN[PATTERN_BITS-1:0] : NO_PATTERN;

  always @(posedge clk)
    if (rst) state <= START;
    else
      case (state)
        RECEIVE: if (transfer) state <= DECODE;
        DECODE: if (!place_valid) state <= !is_lesson ? after_answer : no_patterns ? JUDGE : SEARCH;
        SEARCH: if (search_done) state <= JUDGE;
        JUDGE: state <= must_store ? STORE : after_answer;
        STORE: if (last_word) state <= COMMIT;
        COMMIT: state <= after_answer;
        STEP: state <= TRACK;
        TRACK: if (track_done) state <= is_known ? WIPE : verdict == FRAME ? READ_OUT : OFFER;
        WIPE: if (wipe_row == top_row) state <= out_content == FRAME ? READ_OUT : OFFER;
        READ_OUT: if (last_word && fetch_ready) state <= LAND;
        LAND: if (fetched_last) state <= OFFER;
        OFFER: if (out_ready) state <= RECEIVE;
        default: state <= RECEIVE;
      endcase
endmodule
`default_nettype wire
