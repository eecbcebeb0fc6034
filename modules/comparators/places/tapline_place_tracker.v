// Follows a cue through the places that one network, input HEARD, offers. It holds the distinct patterns itself, so
// that it can name a place which is not on offer. Input i has field i of each `in` port.
module tapline_place_tracker #(
    parameter integer PIXELS = 121,
    parameter integer PIXEL_BITS = 1,
    parameter integer INPUTS = 1,
    parameter integer HEARD = 0,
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
  localparam [2:0] LEARN = 2, RECALL = 4;
  localparam [2:0] BLANK = 0, FRAME = 1, END = 2, UNKNOWN = 3;
  localparam [3:0] START = 0, RECEIVE = 1, DECODE = 2, SEARCH = 3, JUDGE = 4, STORE = 5, COMMIT = 6, STEP = 7;
  localparam [3:0] TRACK = 8, WIPE = 9, READ_OUT = 10, LAND = 11, OFFER = 12;
  localparam integer IDENTICAL = 2 ** 24 + 1;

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

  reg  [              3:0] state;
  wire [   INPUT_BITS-1:0] source;
  wire [              2:0] content, verdict;
  wire [         BITS-1:0] frame;
  wire [        WIDTH-1:0] query, fetched;
  wire [ PATTERN_BITS-1:0] count, winner, answer, unused_row;
  reg  [ PATTERN_BITS-1:0] pattern;
  wire [    WORD_BITS-1:0] unused_word;
  wire [COUNTER_LANES-1:0] adds, marks;
  wire [     ROW_BITS-1:0] next_row, top_row, read_row;
  wire [COUNTER_LANES-1:0] unused_top_lanes;
  reg  [     ROW_BITS-1:0] wiped_row;
  reg heard, known, landing;
  wire takes, last, last_source, last_word, takes_query, searched, found, reads, done, places_full;
  wire unused_finds, unused_more;

  wire listens = state == DECODE && source == HEARD[INPUT_BITS-1:0];
  wire learns_frame = listens && out_mode == LEARN && content == FRAME;
  wire speaks = listens && out_mode == RECALL && content != BLANK;
  wire marking = speaks && content != UNKNOWN && in_place_valid[HEARD];
  wire found_one = found && count != 0;
  wire stores = !found_one && count != NO_PATTERN;
  wire answer_done = (state == DECODE && !learns_frame && !marking) || (state == JUDGE && !stores) || state == COMMIT;
  wire [3:0] after_answer = last && last_source ? STEP : RECEIVE;

  localparam integer DIVISOR = COUNTER_LANES < 2 ** PLACE_BITS ? COUNTER_LANES : 2 ** PLACE_BITS;
  wire [PLACE_BITS:0] place = {1'b0, in_place[32*HEARD+:PLACE_BITS]};
  wire [31:0] place_row = {{31 - PLACE_BITS{1'b0}}, place / DIVISOR[PLACE_BITS:0]};
  wire [COUNTER_LANES-1:0] place_lane = {{COUNTER_LANES - 1{1'b0}}, 1'b1} << place % DIVISOR[PLACE_BITS:0];
  wire unused = &{in_place, in_place_valid, place_row};

  assign in_fixate = 0;
  assign out_valid = state == OFFER;
  assign full = places_full || (state == JUDGE && !found_one && !stores);

  tapline_answers #(.BITS(BITS), .INPUTS(INPUTS), .INPUT_BITS(INPUT_BITS)) answers (
      .clk(clk), .rst(rst), .in_valid(in_valid), .in_ready(in_ready), .in_last(in_last), .in_mode(in_mode),
      .in_content(in_content), .in_frame(in_frame), .listen(state == RECEIVE), .takes(takes), .frame(frame),
      .mode(out_mode), .content(content), .last(last), .done(answer_done), .source(source), .last_source(last_source));
  tapline_frame #(.BITS(BITS), .WIDTH(WIDTH)) buffer (
      .clk(clk), .load(state == RECEIVE), .load_frame(frame), .shift(takes_query || landing),
      .shift_word(landing ? fetched : query), .word(query), .frame(out_frame));
  tapline_kept #(.BITS(PATTERN_BITS), .PRELOADED(PRELOADED), .LOADED(LOADED_PATTERNS)) patterns (
      .clk(clk), .rst(rst), .write(state == COMMIT), .next(count + 1'b1), .value(count));
  tapline_search #(
      .PIXELS(PIXELS), .PIXEL_BITS(PIXEL_BITS), .WEIGHT_BITS(PIXEL_BITS), .LANES(WORD_PIXELS), .ENGINES(ENGINES),
      .SLOTS(PATTERNS), .SLOT_BITS(PATTERN_BITS), .WORD_BITS(WORD_BITS), .RECALL_THRESHOLD(IDENTICAL),
      .PIPELINE(PIPELINE), .ALL_TIES(0), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD)
  ) engines (
      .clk(clk), .rst(rst), .word(unused_word), .last_word(last_word), .takes_query(takes_query), .query(query),
      .search(learns_frame && count != 0), .learning(1'b1), .top(count - 1'b1), .ranked_row(unused_row),
      .usable({ENGINES{1'b1}}), .searched(searched), .finds(unused_finds), .found(found), .winner(winner),
      .pick(1'b0), .more(unused_more), .slot(count), .write(state == STORE), .fetch(state == READ_OUT),
      .fetched_slot(answer), .fetched(fetched));
  wire [COUNTER_LANES*(PATTERN_BITS+2)-1:0] unused_fields;
  wire unused_empty;
  tapline_track #(
      .PLACES(PLACES), .LANES(COUNTER_LANES), .ROW_BITS(ROW_BITS), .PATTERNS(PATTERNS), .PATTERN_BITS(PATTERN_BITS),
      .WINDOW(WINDOW), .RECOVERS(RECOVERS),
      .CONFIDENCE_NUMERATOR(CONFIDENCE_NUMERATOR), .CONFIDENCE_DENOMINATOR(CONFIDENCE_DENOMINATOR),
      .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .LOADED(LOADED)
  ) track (
      .clk(clk), .rst(rst), .step(state == STEP), .mode(out_mode), .pattern(pattern), .heard(heard), .known(known),
      .adds(adds), .next_row(next_row), .top_row(top_row), .top_lanes(unused_top_lanes), .full(places_full),
      .reads(reads), .read_row(read_row),
      .fits(marks), .done(done), .content(verdict), .answer(answer), .empty(unused_empty), .peek(1'b0),
      .peek_row({ROW_BITS{1'b0}}), .fields(unused_fields));

  // A mark for each place on offer, wiped at the end of the step.
  tapline_ram #(
      .FIELDS(COUNTER_LANES), .ROWS(ROWS), .ROW_BITS(ROW_BITS), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .NAME("marks")
  ) offered (
      .clk(clk), .rst(rst), .write(marking ? place_lane : state == WIPE ? {COUNTER_LANES{1'b1}} : adds),
      .write_row(marking ? place_row[ROW_BITS-1:0] : state == WIPE ? wiped_row : next_row), .write_word(1'b0),
      .write_data(marking), .read(reads), .read_row(read_row), .read_word(1'b0), .read_data(marks));

  always @(posedge clk) begin
    landing <= state == READ_OUT;
    wiped_row <= state == WIPE ? wiped_row + 1'b1 : 0;
    if (state == START || state == OFFER) {heard, known} <= 0;
    else {heard, known} <= {heard || speaks, known || marking};
    if (listens) pattern <= content == END ? END_PATTERN[PATTERN_BITS-1:0] : NO_PATTERN;
    if (state == JUDGE) pattern <= found_one ? winner : count;
    if (done) out_content <= verdict;
  end

  always @(posedge clk)
    if (rst) state <= START;
    else
      case (state)
        RECEIVE: if (takes) state <= DECODE;
        DECODE: if (!marking) state <= !learns_frame ? after_answer : count == 0 ? JUDGE : SEARCH;
        SEARCH: if (searched) state <= JUDGE;
        JUDGE: state <= stores ? STORE : after_answer;
        STORE: if (last_word) state <= COMMIT;
        COMMIT: state <= after_answer;
        STEP: state <= TRACK;
        TRACK: if (done) state <= known ? WIPE : verdict == FRAME ? READ_OUT : OFFER;
        WIPE: if (wiped_row == top_row) state <= out_content == FRAME ? READ_OUT : OFFER;
        READ_OUT: if (last_word) state <= LAND;
        LAND: state <= OFFER;
        OFFER: if (out_ready) state <= RECEIVE;
        default: state <= RECEIVE;
      endcase
endmodule
