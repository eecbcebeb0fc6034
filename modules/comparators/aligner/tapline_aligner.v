// A tracker with graded distances, as docs/aligner.md describes it. In a step of recall it renews the costs with the
// frame of the step before (a sweep), stores the new frame, and answers. Without a CS, it moves the best places on.
// Replies are numbered in this order: the FRAME_REPLIES frames, the LABELS, no reply, and the end marker.
// No register is a frame wide. An input's `word` must be the one that its `index` named in the cycle before, until
// the step ends. An output's words come before its token.
module tapline_aligner #(
    parameter integer PIXELS = 24,
    parameter integer LANES = 16,  // At most PIXELS.
    parameter integer US_PIXELS = 24,
    parameter integer US_LANES = 16,
    parameter integer PIXEL_BITS = 8,
    parameter integer WEIGHT_BITS = 8,
    parameter integer COST_BITS = 28,
    parameter integer FRAMES = 31,
    parameter integer FRAME_REPLIES = 31,  // FRAMES, or 0 if it only learns labels.
    parameter integer LABELS = 0,
    parameter integer PLACES = 32,
    parameter integer VIGILANCE = 2 ** 24 + 1,  // As a score.
    // The settings, from here to LIMIT.
    parameter integer LABELLED = 0,
    parameter integer POWER = 2,
    parameter integer LEVEL = 1,
    parameter integer SLOPE = 0,
    parameter integer CENTRE = 0,
    parameter integer WARP = 1,
    parameter integer EDGE = 0,
    parameter integer FORGET = 4,
    parameter integer SLACK = 0,
    parameter integer NEIGHBOURS = 1,
    parameter integer SHARE = 8,
    parameter integer LIMIT = 0,
    // How a sum over a frame becomes a distance, or a mean.
    parameter integer RIGHT_SHIFT = 1,
    parameter integer LEFT_SHIFT = 0,
    parameter integer MEAN_FACTOR = 170,
    parameter integer MEAN_SHIFT = 12,
    parameter integer PRELOADED = 0,
    parameter PRELOAD = "",
    parameter integer LOADED = 0,
    parameter integer LOADED_FRAMES = 0,
    parameter integer LOADED_LABELS = 0
) (
    input  wire                           clk,
    input  wire                           rst,
    input  wire                           cs_valid,
    output reg                            cs_ready,
    input  wire [                    2:0] cs_mode,
    input  wire [                    2:0] cs_content,
    output wire [                   31:0] cs_index,
    input  wire [   LANES*PIXEL_BITS-1:0] cs_word,
    input  wire                           us_valid,
    output reg                            us_ready,
    input  wire [                    2:0] us_mode,
    input  wire [                    2:0] us_content,
    output wire [                   31:0] us_index,
    input  wire [US_LANES*PIXEL_BITS-1:0] us_word,
    output reg                            out_valid,
    input  wire                           out_ready,
    output wire [                    2:0] out_mode,
    output wire [                    2:0] out_content,
    output wire                           out_word_valid,
    input  wire                           out_word_ready,
    output wire [US_LANES*PIXEL_BITS-1:0] out_word,
    output reg                            answer_valid,
    input  wire                           answer_ready,
    output wire [                    2:0] answer_mode,
    output reg  [                    2:0] answer_content,
    output wire                           answer_word_valid,
    input  wire                           answer_word_ready,
    output wire [US_LANES*PIXEL_BITS-1:0] answer_word,
    output wire                           full
);
  localparam [2:0] CLEAR = 0, PRIME = 1, LEARN = 2, RECALL = 4;
  localparam [2:0] BLANK = 0, FRAME = 1, END = 2, UNKNOWN = 3, ABSENT = 5;
  localparam [3:0] RECEIVE = 0, BEGIN = 1, SWEEP = 2, SUM = 3, HOLD = 4, KEY = 5, LABEL = 6, TRACK = 7, WAIT = 8;
  localparam [3:0] CHOOSE = 9, READ = 10, LAND = 11, OFFER = 12;
  localparam integer WORDS = (PIXELS + LANES - 1) / LANES, US_WORDS = (US_PIXELS + US_LANES - 1) / US_LANES;
  localparam integer WORD_BITS = WORDS > 1 ? $clog2(WORDS) : 1, US_WORD_BITS = US_WORDS > 1 ? $clog2(US_WORDS) : 1;
  localparam integer KEY_BITS = FRAMES > 0 ? $clog2(FRAMES + 1) : 1, LABEL_BITS = LABELS > 0 ? $clog2(LABELS + 1) : 1;
  localparam integer ROW_BITS = PLACES > 1 ? $clog2(PLACES) : 1;
  localparam integer NO_REPLY = FRAME_REPLIES + LABELS, END_REPLY = NO_REPLY + 1, REPLY_BITS = $clog2(NO_REPLY + 2);
  localparam [KEY_BITS-1:0] NO_KEY = FRAMES[KEY_BITS-1:0];
  localparam DECLINES = LABELLED != 0;

  reg  [3:0] state;
  reg  [2:0] mode, cs_kind, us_kind;
  reg        waiting;  // The last step showed a frame or a gap.
  reg        swept;    // The costs are those of this cue.
  reg  [1:0] held;
  reg        passed, differs;
  wire       recalls = mode == RECALL, absent = cs_kind == ABSENT;
  wire       shows = recalls && !absent;
  wire       takes = cs_kind == FRAME && (recalls || mode == LEARN || mode == PRIME);
  wire       has_label = mode == LEARN && us_kind == FRAME && (!takes || differs);
  wire       no_places, sweep_done, key_done, label_done, track_done;
  wire       sweeps = state == BEGIN && recalls && waiting && !no_places;
  wire [3:0] to_label = has_label ? LABEL : TRACK;

  // The banks of frames and of labels. The first bank's word counter paces every pass over a CS frame.
  wire [           WORD_BITS-1:0] word;
  wire [        US_WORD_BITS-1:0] us_word_number;
  wire [            KEY_BITS-1:0] new_key, key;
  wire [          LABEL_BITS-1:0] new_label;
  wire [    LANES*PIXEL_BITS-1:0] stored;
  wire [ US_LANES*PIXEL_BITS-1:0] label_word;
  wire [   LANES*WEIGHT_BITS-1:0] outside_levels, stored_levels;
  reg  [          REPLY_BITS-1:0] reply;
  wire [          REPLY_BITS-1:0] neighbour;
  wire last_word, last_label_word, adds_key, unused_adds, measures, moves;
  wire [2:0] refusals;
  reg  averaging, from_frames;
  wire sums = state == SUM && !passed, holds = state == HOLD && !passed;
  wire fetches = state == READ && moves;
  wire [31:0] frame_slot = {{32 - REPLY_BITS{1'b0}}, averaging ? neighbour : reply};
  wire [31:0] label_slot = {{32 - REPLY_BITS{1'b0}}, reply} - FRAME_REPLIES;

  assign cs_index = {{32 - WORD_BITS{1'b0}}, word};
  assign us_index = state == SUM && PIXELS == US_PIXELS ? cs_index : {{32 - US_WORD_BITS{1'b0}}, us_word_number};

  tapline_frame_bank #(
      .PIXELS(PIXELS), .PIXEL_BITS(PIXEL_BITS), .WEIGHT_BITS(WEIGHT_BITS), .LANES(LANES), .FRAMES(FRAMES),
      .SLOT_BITS(KEY_BITS), .WORD_BITS(WORD_BITS), .VIGILANCE(VIGILANCE), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD),
      .LOADED(LOADED_FRAMES)
  ) frames (
      .clk(clk), .rst(rst), .word(word), .last_word(last_word), .query(cs_word), .learn(state == KEY), .done(key_done),
      .slot(new_key), .adds(adds_key), .refuses(refusals[0]), .fetch(sums || holds || measures || (fetches && from_frames)),
      .fetched_slot(FRAME_REPLIES > 0 && state == READ ? frame_slot[KEY_BITS-1:0] : key), .fetched(stored));
  tapline_frame_bank #(
      .PIXELS(US_PIXELS), .PIXEL_BITS(PIXEL_BITS), .WEIGHT_BITS(PIXEL_BITS), .LANES(US_LANES), .FRAMES(LABELS),
      .SLOT_BITS(LABEL_BITS), .WORD_BITS(US_WORD_BITS), .PRELOADED(PRELOADED), .PRELOAD({PRELOAD, "label_"}),
      .LOADED(LOADED_LABELS)
  ) labels (
      .clk(clk), .rst(rst), .word(us_word_number), .last_word(last_label_word), .query(us_word), .learn(state == LABEL),
      .done(label_done), .slot(new_label), .adds(unused_adds), .refuses(refusals[1]), .fetch(fetches && !from_frames),
      .fetched_slot(label_slot[LABEL_BITS-1:0]), .fetched(label_word));
  tapline_shades #(.PIXELS(LANES), .FROM(PIXEL_BITS), .TO(WEIGHT_BITS)) narrow (.in(cs_word), .out(outside_levels));

  // The high bits of a stored pixel are its rounded value.
  genvar number;
  generate
    for (number = 0; number < LANES; number = number + 1) begin : lane
      assign stored_levels[number*WEIGHT_BITS+:WEIGHT_BITS] = stored[(number+1)*PIXEL_BITS-1-:WEIGHT_BITS];
    end
  endgenerate

  // The places.
  reg  [  KEY_BITS-1:0] last_key, this_key;
  wire [  ROW_BITS-1:0] next_row, top_row, peek_row, track_row;
  wire [REPLY_BITS+1:0] place;
  wire [REPLY_BITS-1:0] winner, followed;
  wire [ COST_BITS-1:0] distance;
  wire [           2:0] followed_content;
  wire adds_place, peek, track_reads, leads, found, accepted, averages, of_motion, has_slope;
  wire heard = swept && found && accepted;
  wire answers = swept && found && (accepted || !DECLINES);
  wire last_frame;

  tapline_track #(
      .PLACES(PLACES), .LANES(1), .ROW_BITS(ROW_BITS), .PATTERNS(NO_REPLY), .PATTERN_BITS(REPLY_BITS), .WINDOW(1),
      .CONFIDENCE_NUMERATOR(1), .CONFIDENCE_DENOMINATOR(1), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .LOADED(LOADED)
  ) track (
      .clk(clk), .rst(rst), .step(state == TRACK), .mode(shows ? CLEAR : mode), .pattern(reply), .heard(heard),
      .known(1'b1), .adds(adds_place), .next_row(next_row), .top_row(top_row), .empty(no_places), .full(refusals[2]),
      .peek(peek), .peek_row(peek_row), .fields(place), .reads(track_reads), .read_row(track_row), .fits(leads),
      .done(track_done), .content(followed_content), .answer(followed));
  tapline_ram #(
      .WIDTH(KEY_BITS), .ROWS(PLACES), .ROW_BITS(ROW_BITS), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .NAME("keys")
  ) keys (
      .clk(clk), .rst(rst), .write(adds_place), .write_row(next_row), .write_word(1'b0), .write_data(last_key),
      .read(peek && measures), .read_row(peek_row), .read_word(1'b0), .read_data(key));
  tapline_cue_distance #(
      .PIXELS(PIXELS), .LANES(LANES), .BITS(WEIGHT_BITS), .WORD_BITS(WORD_BITS), .FRAMES(FRAMES), .SLOT_BITS(KEY_BITS),
      .COST_BITS(COST_BITS), .POWER(POWER), .LEVEL(LEVEL), .SLOPE(SLOPE), .CENTRE(CENTRE), .RIGHT_SHIFT(RIGHT_SHIFT),
      .LEFT_SHIFT(LEFT_SHIFT), .MEAN_FACTOR(MEAN_FACTOR), .MEAN_SHIFT(MEAN_SHIFT), .PRELOADED(PRELOADED),
      .PRELOAD(PRELOAD)
  ) meter (
      .clk(clk), .rst(rst), .word(word), .last_word(last_word), .sums(sums), .holds(holds), .measures(measures),
      .of_motion(of_motion), .has_slope(has_slope), .key(key), .outside(outside_levels), .stored(stored_levels),
      .held(held), .adds(adds_key), .new_slot(new_key), .distance(distance));
  tapline_alignment #(
      .PLACES(PLACES), .ROW_BITS(ROW_BITS), .COST_BITS(COST_BITS), .REPLIES(NO_REPLY + 2), .FRAME_REPLIES(FRAME_REPLIES),
      .REPLY_BITS(REPLY_BITS), .LABELLED(LABELLED), .WARP(WARP), .EDGE(EDGE), .FORGET(FORGET), .NEIGHBOURS(NEIGHBOURS),
      .SLACK(SLACK), .SHARE(SHARE), .LIMIT(LIMIT)
  ) alignment (
      .clk(clk), .rst(rst), .start(sweeps), .fresh(!swept), .held(held), .top_row(top_row), .done(sweep_done),
      .peek(peek), .row(peek_row), .keyless(key == NO_KEY), .begins(place[REPLY_BITS]), .reply(place[REPLY_BITS-1:0]),
      .last_word(last_word), .measures(measures), .of_motion(of_motion), .has_slope(has_slope), .distance(distance),
      .track_reads(track_reads), .track_row(track_row), .leads(leads), .found(found), .accepted(accepted),
      .winner(winner), .averages(averages), .neighbour(neighbour), .next_neighbour(state == LAND && !last_frame));

  // Learning.
  wire [31:0] key_reply = {{32 - KEY_BITS{1'b0}}, new_key}, label_reply = {{32 - LABEL_BITS{1'b0}}, new_label} + FRAME_REPLIES;
  wire        is_own = key_done && mode == LEARN && us_kind == FRAME && !differs;
  wire        words_differ;
  reg         summing;

  assign full = refusals != 0 || (is_own && FRAME_REPLIES == 0);

  always @(posedge clk) begin
    if (cs_ready) cs_kind <= cs_content;
    if (us_ready) {mode, us_kind} <= {us_mode, us_content};
    passed  <= (sums || holds) && last_word;
    summing <= sums;
    differs <= state == BEGIN ? PIXELS != US_PIXELS : differs || (summing && words_differ);

    if (state == BEGIN) this_key <= NO_KEY;
    else if (key_done) this_key <= new_key;
    if (rst) last_key <= NO_KEY;
    else if (state == WAIT) last_key <= this_key;

    if (state == BEGIN) reply <= us_kind == END ? END_REPLY[REPLY_BITS-1:0] : NO_REPLY[REPLY_BITS-1:0];
    else if (is_own && FRAME_REPLIES > 0 && !refusals[0]) reply <= key_reply[REPLY_BITS-1:0];
    else if (label_done) reply <= label_reply[REPLY_BITS-1:0];
    else if (track_done) reply <= shows ? winner : followed;

    if (rst) {waiting, swept, held} <= 0;
    else if (sweep_done) swept <= 1;
    else if (state == CHOOSE) begin
      {waiting, swept} <= {shows, swept && shows};
      held <= !shows || !takes ? 0 : held == 3 ? held : held + 1'b1;
    end
  end

  // Answering. A mean is summed in a RAM, and leaves as its last frame is read.
  reg  landing;
  wire out_takes = !absent || out_word_ready;
  wire sends = landing && last_frame;
  wire offers = (state == CHOOSE && answer_content != FRAME) || (state == LAND && moves && last_frame);
  wire delivered = (out_ready || !out_valid) && (answer_ready || !answer_valid);
  wire restart = state == OFFER && delivered;
  wire unused = &{cs_mode, place[REPLY_BITS+1], frame_slot, label_slot, key_reply, label_reply, stored};

  assign moves = !sends || (out_takes && answer_word_ready);
  assign {out_mode, answer_mode} = {mode, mode};
  assign out_content = absent ? answer_content : BLANK;
  assign out_word_valid = sends && absent && answer_word_ready;
  assign answer_word_valid = sends && out_takes;
  assign out_word = answer_word;

  always @(posedge clk) begin
    if (track_done) begin
      averaging <= shows && averages;
      answer_content <= !shows ? followed_content : !answers ? UNKNOWN : averages ? FRAME :
          winner == NO_REPLY[REPLY_BITS-1:0] ? UNKNOWN : winner == END_REPLY[REPLY_BITS-1:0] ? END : FRAME;
    end
    if (state == CHOOSE) from_frames <= FRAME_REPLIES > 0 && (LABELS == 0 || averaging || label_slot[31]);
    if (rst) landing <= 0;
    else if (moves) landing <= state == READ;
  end

  generate
    if (PIXELS != US_PIXELS) begin : two_sizes
      assign {words_differ, last_frame, answer_word} = {2'b11, label_word};
    end else if (NEIGHBOURS == 1) begin : one_frame
      assign {words_differ, last_frame, answer_word} = {cs_word != us_word, 1'b1, from_frames ? stored : label_word};
    end else begin : mean
      localparam integer HALVINGS = $clog2(NEIGHBOURS), SUM_BITS = WEIGHT_BITS + HALVINGS, HALF = NEIGHBOURS / 2;
      wire [         HALVINGS-1:0] turn;
      reg  [        WORD_BITS-1:0] landing_word;
      wire [   LANES*SUM_BITS-1:0] old_sums, new_sums;
      wire [LANES*WEIGHT_BITS-1:0] levels;
      wire [ LANES*PIXEL_BITS-1:0] shades;
      wire                         last_turn;

      always @(posedge clk) landing_word <= word;
      tapline_counter #(.COUNT(NEIGHBOURS), .BITS(HALVINGS)) turns (
          .clk(clk), .clear(state == CHOOSE), .step(state == LAND && !last_frame), .value(turn), .last(last_turn));
      tapline_ram #(.WIDTH(LANES * SUM_BITS), .WORDS(WORDS), .WORD_BITS(WORD_BITS)) ram (
          .clk(clk), .rst(rst), .write(landing && !last_frame), .write_row(1'b0), .write_word(landing_word),
          .write_data(new_sums), .read(fetches), .read_row(1'b0), .read_word(word), .read_data(old_sums));
      for (number = 0; number < LANES; number = number + 1) begin : lane
        assign new_sums[number*SUM_BITS+:SUM_BITS] = (turn == 0 ? HALF[SUM_BITS-1:0] : old_sums[number*SUM_BITS+:SUM_BITS]) +
            {{HALVINGS{1'b0}}, stored_levels[number*WEIGHT_BITS+:WEIGHT_BITS]};
        assign levels[number*WEIGHT_BITS+:WEIGHT_BITS] = new_sums[number*SUM_BITS+HALVINGS+:WEIGHT_BITS];
      end
      tapline_shades #(.PIXELS(LANES), .FROM(WEIGHT_BITS), .TO(PIXEL_BITS)) widen (.in(levels), .out(shades));

      assign {words_differ, last_frame} = {cs_word != us_word, last_turn || !averaging};
      assign answer_word = averaging ? shades : from_frames ? stored : label_word;
    end
  endgenerate

  always @(posedge clk)
    if (rst) {cs_ready, us_ready, out_valid, answer_valid} <= 0;
    else begin
      cs_ready <= restart || (cs_ready && !cs_valid);
      us_ready <= restart || (us_ready && !us_valid);
      out_valid <= offers || (out_valid && !out_ready);
      answer_valid <= offers || (answer_valid && !answer_ready);
    end

  always @(posedge clk)
    if (rst) state <= OFFER;
    else
      case (state)
        RECEIVE: if ((cs_valid || !cs_ready) && (us_valid || !us_ready)) state <= BEGIN;
        BEGIN: state <= sweeps ? SWEEP : takes ? SUM : to_label;
        SWEEP: if (sweep_done) state <= takes ? SUM : TRACK;
        SUM: if (passed) state <= recalls ? HOLD : KEY;
        HOLD: if (passed) state <= TRACK;
        KEY: if (key_done) state <= to_label;
        LABEL: if (label_done) state <= TRACK;
        TRACK: state <= WAIT;
        WAIT: if (track_done) state <= CHOOSE;
        CHOOSE: state <= answer_content == FRAME ? READ : OFFER;
        READ: if (moves && (from_frames ? last_word : last_label_word)) state <= LAND;
        LAND: if (moves) state <= last_frame ? OFFER : READ;
        default: if (delivered) state <= RECEIVE;
      endcase
endmodule
