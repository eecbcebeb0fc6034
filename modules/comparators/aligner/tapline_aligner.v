// The comparator of docs/aligner.md. It passes each outside frame on to its networks, whose distances renew the costs
// before the next step. In a step of recall it answers from those costs. Without a CS, it moves the best places on.
// Replies are numbered in this order: the FRAME_REPLIES frames, the LABELS, no reply, and the end marker.
// No register is a frame wide. An input's `word` must be the one that its `index` named in the cycle before, until
// the step ends. An output's words come before its token.
`default_nettype none
module tapline_aligner #(
    parameter integer NETWORKS = 1,
    parameter integer PIXELS = 24,
    parameter integer LANES = 16,  // At most PIXELS.
    parameter integer US_PIXELS = 24,
    parameter integer US_LANES = 16,
    parameter integer PIXEL_BITS = 8,
    parameter integer WEIGHT_BITS = 8,
    parameter integer COST_BITS = 28,
    parameter integer FRAME_REPLIES = 31,  // 0 if it only learns labels.
    parameter integer LABELS = 0,
    parameter integer PLACES = 32,
    parameter integer VIGILANCE = 2 ** 24 + 1,  // As a score.
    // The settings, from here to LIMIT.
    parameter integer LABELLED = 0,
    parameter integer WARP = 1,
    parameter integer EDGE = 0,
    parameter integer FORGET = 4,
    parameter integer SLACK = 0,
    parameter integer NEIGHBOURS = 1,
    parameter integer FORECAST = 0,
    parameter integer SHARE = 8,
    parameter integer LIMIT = 0,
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
    output reg                            shown_valid,
    input  wire                           shown_ready,
    output wire [                    2:0] shown_mode,
    output wire [                    2:0] shown_content,
    output wire                           shown_word_valid,
    input  wire                           shown_word_ready,
    output wire [   LANES*PIXEL_BITS-1:0] shown_word,
    input  wire [           NETWORKS-1:0] in_valid,
    output reg  [           NETWORKS-1:0] in_ready,
    input  wire [         3*NETWORKS-1:0] in_mode,
    input  wire [         3*NETWORKS-1:0] in_content,
    input  wire [           NETWORKS-1:0] in_last,
    output wire [           NETWORKS-1:0] in_fixate,
    input  wire [           NETWORKS-1:0] in_due,
    input  wire [           NETWORKS-1:0] in_keyless,
    input  wire [         2*NETWORKS-1:0] in_held,
    input  wire [        28*NETWORKS-1:0] in_distance,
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
    output wire [                   15:0] answer_label,
    output wire [                   31:0] answer_score,  // The label's cost.
    output wire                           full
);
  `include "tapline_codes.vh"
  localparam [3:0] RECEIVE = 0, BEGIN = 1, PASS = 2, RANK = 3, STORE = 4, LABEL = 5, TRACK = 6, WAIT = 7, CHOOSE = 8;
  localparam [3:0] READ = 9, LAND = 10, OFFER = 11;
  localparam integer WORDS = (PIXELS + LANES - 1) / LANES, US_WORDS = (US_PIXELS + US_LANES - 1) / US_LANES;
  localparam integer WORD_BITS = WORDS > 1 ? $clog2(WORDS) : 1, US_WORD_BITS = US_WORDS > 1 ? $clog2(US_WORDS) : 1;
  localparam integer SLOT_BITS = FRAME_REPLIES > 0 ? $clog2(FRAME_REPLIES + 1) : 1;
  localparam integer LABEL_BITS = LABELS > 0 ? $clog2(LABELS + 1) : 1;
  localparam integer ROWS = (PLACES + NETWORKS - 1) / NETWORKS, ROW_BITS = ROWS > 1 ? $clog2(ROWS) : 1;
  localparam integer NO_REPLY = FRAME_REPLIES + LABELS, END_REPLY = NO_REPLY + 1, REPLY_BITS = $clog2(NO_REPLY + 2);

  reg  [3:0] state;
  reg  [2:0] mode, cs_kind, us_kind;
  reg        was_absent;    // The last step had no CS, so the track has taken over from the costs.
  reg        has_differed;  // Some word of the US was not that of the CS.
  wire       has_cue, pass_done, rank_done, frame_done, label_done, track_done, words_differ;
  wire       is_recall = mode == RECALL, is_absent = cs_kind == ABSENT;
  wire       is_learning = mode == LEARN || mode == PRIME;
  wire       is_cue_step = is_recall && !is_absent;
  wire       is_peek = is_cue_step && cs_kind == END;
  wire       has_frame = cs_kind == FRAME && (is_recall || is_learning);
  wire       is_different = has_differed || (shown_word_valid && words_differ);
  wire       is_own = mode == LEARN && us_kind == FRAME && has_frame && !is_different;  // The reply is the CS itself.
  wire       has_label = mode == LEARN && us_kind == FRAME && !is_own;
  wire       needs_store = PIXELS == US_PIXELS && has_frame && (is_own || mode == PRIME);
  wire       needs_rank = is_recall && has_cue;
  wire       needs_track = !is_cue_step || was_absent;
  wire       is_decided = state == WAIT && (track_done || !needs_track);
  wire       work_start = (state == BEGIN && !has_frame) || pass_done;
  wire [3:0] work = needs_rank ? RANK : needs_store ? STORE : has_label ? LABEL : TRACK;

  // The networks forget the cue on `clear`, and do nothing on `settle`.
  wire [31:0] pass_index;

  assign shown_mode = is_peek ? SETTLE : is_cue_step || is_learning ? mode : CLEAR;
  assign shown_content = has_frame ? FRAME : BLANK;
  assign shown_word = cs_word;
  assign in_fixate = 0;

  tapline_word_pass #(.WORDS(WORDS)) pass (
      .clk(clk), .rst(rst), .start(state == BEGIN && has_frame), .index(pass_index), .word_valid(shown_word_valid),
      .word_ready(shown_word_ready), .done(pass_done));

  // The banks of the frames and the labels that places reply with.
  wire [          WORD_BITS-1:0] word;
  wire [       US_WORD_BITS-1:0] us_word_number;
  wire [          SLOT_BITS-1:0] new_frame;
  wire [         LABEL_BITS-1:0] new_label;
  wire [   LANES*PIXEL_BITS-1:0] stored;
  wire [  LANES*WEIGHT_BITS-1:0] stored_levels;
  wire [US_LANES*PIXEL_BITS-1:0] label_word, unused_levels;
  reg  [         REPLY_BITS-1:0] reply;
  wire [         REPLY_BITS-1:0] neighbour, neighbour_key;
  wire [                    1:0] unused_adds;
  wire last_word, last_label_word, frame_refused, label_refused, place_refused, advance;
  wire is_key_turn;
  reg  is_mean, from_frames;
  wire fetch_enable = state == READ && advance;
  wire [31:0] frame_slot = {{32 - REPLY_BITS{1'b0}}, !is_mean ? reply : is_key_turn ? neighbour_key : neighbour};
  wire [31:0] label_slot = {{32 - REPLY_BITS{1'b0}}, reply} - FRAME_REPLIES;

  assign cs_index = state == PASS ? pass_index : {{32 - WORD_BITS{1'b0}}, word};
  assign us_index = state == PASS && PIXELS == US_PIXELS ? pass_index : {{32 - US_WORD_BITS{1'b0}}, us_word_number};
  assign full = (frame_refused && (is_own || FRAME_REPLIES > 0)) || label_refused || place_refused;

  tapline_frame_bank #(
      .PIXELS(PIXELS), .PIXEL_BITS(PIXEL_BITS), .WEIGHT_BITS(WEIGHT_BITS), .LANES(LANES), .FRAMES(FRAME_REPLIES),
      .SLOT_BITS(SLOT_BITS), .WORD_BITS(WORD_BITS), .VIGILANCE(VIGILANCE), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD),
      .LOADED(LOADED_FRAMES)
  ) frames (
      .clk(clk), .rst(rst), .word(word), .last_word(last_word), .query(cs_word), .learn(state == STORE),
      .done(frame_done), .slot(new_frame), .adds(unused_adds[0]), .refuses(frame_refused),
      .fetch(fetch_enable && from_frames), .fetched_slot(frame_slot[SLOT_BITS-1:0]), .fetched(stored),
      .fetched_levels(stored_levels));
  tapline_frame_bank #(
      .PIXELS(US_PIXELS), .PIXEL_BITS(PIXEL_BITS), .WEIGHT_BITS(PIXEL_BITS), .LANES(US_LANES), .FRAMES(LABELS),
      .SLOT_BITS(LABEL_BITS), .WORD_BITS(US_WORD_BITS), .PRELOADED(PRELOADED), .PRELOAD({PRELOAD, "label_"}),
      .LOADED(LOADED_LABELS)
  ) labels (
      .clk(clk), .rst(rst), .word(us_word_number), .last_word(last_label_word), .query(us_word), .learn(state == LABEL),
      .done(label_done), .slot(new_label), .adds(unused_adds[1]), .refuses(label_refused),
      .fetch(fetch_enable && !from_frames), .fetched_slot(label_slot[LABEL_BITS-1:0]), .fetched(label_word),
      .fetched_levels(unused_levels));

  // The places, in rows with a lane for each network.
  wire [               ROW_BITS-1:0] next_row, top_row, sweep_row, rank_row, cost_row, track_row, unused_row;
  wire [               NETWORKS-1:0] add_lanes, top_lanes, is_first, is_cheapest, unused_keyless;
  wire [NETWORKS*(REPLY_BITS+2)-1:0] places;
  wire [    NETWORKS*REPLY_BITS-1:0] replies;
  wire [     NETWORKS*COST_BITS-1:0] costs, unused_renewed;
  wire [             REPLY_BITS-1:0] winner, followed;
  wire [              COST_BITS-1:0] best, wrap, allowance;
  wire [                        2:0] followed_content;
  wire sweep_read, rank_read, cost_read, found, accepted, use_neighbours, last_frame;
  wire unused_write, unused_read, unused_empty;
  wire has_answer = has_cue && found && (accepted || LABELLED == 0);

  genvar number;
  generate
    for (number = 0; number < NETWORKS; number = number + 1) begin : network
      assign replies[number*REPLY_BITS+:REPLY_BITS] = places[number*(REPLY_BITS+2)+:REPLY_BITS];
      assign is_first[number] = places[number*(REPLY_BITS+2)+REPLY_BITS];
    end
  endgenerate

  tapline_track #(
      .PLACES(PLACES), .LANES(NETWORKS), .ROW_BITS(ROW_BITS), .PATTERNS(NO_REPLY), .PATTERN_BITS(REPLY_BITS),
      .WINDOW(1), .CONFIDENCE_NUMERATOR(1), .CONFIDENCE_DENOMINATOR(1), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD),
      .LOADED(LOADED), .PIPELINED(NETWORKS > 1 ? 1 : 0)
  ) track (
      .clk(clk), .rst(rst), .step(state == TRACK && needs_track), .mode(is_cue_step ? CLEAR : mode), .pattern(reply),
      .has_frame(has_cue && found && accepted), .is_known(1'b1), .add_lanes(add_lanes), .next_row(next_row),
      .top_row(top_row), .top_lanes(top_lanes), .empty(unused_empty), .full(place_refused),
      .peek(sweep_read || rank_read), .peek_row(sweep_read ? sweep_row : rank_row), .fields(places),
      .read_enable(unused_read), .read_row(track_row), .fitting_lanes(is_cheapest), .done(track_done),
      .content(followed_content), .answer(followed));
  tapline_alignment #(
      .LANES(NETWORKS), .ROWS(ROWS), .ROW_BITS(ROW_BITS), .COST_BITS(COST_BITS), .LABELLED(LABELLED), .WARP(WARP),
      .EDGE(EDGE), .FORGET(FORGET), .SHARE(SHARE), .LIMIT(LIMIT)
  ) alignment (
      .clk(clk), .rst(rst), .new_cue(state == CHOOSE && shown_mode == CLEAR), .has_cue(has_cue), .due(in_due[0]),
      .keyless(in_keyless), .held(in_held[1:0]), .distances(in_distance), .top_row(top_row), .peek(sweep_read),
      .row(sweep_row), .is_first(is_first), .wrap(wrap), .is_renewed(unused_write), .renewed_row(unused_row),
      .renewed_keyless(unused_keyless), .renewed(unused_renewed), .add_row(add_lanes[0]), .next_row(next_row),
      .read(cost_read), .read_row(cost_row), .costs(costs), .allowance(allowance));
  tapline_ranking #(
      .LANES(NETWORKS), .PLACES(PLACES), .ROW_BITS(ROW_BITS), .COST_BITS(COST_BITS), .REPLIES(NO_REPLY + 2),
      .FRAME_REPLIES(FRAME_REPLIES), .REPLY_BITS(REPLY_BITS), .LABELLED(LABELLED), .EDGE(EDGE), .SLACK(SLACK),
      .NEIGHBOURS(NEIGHBOURS), .FORECAST(FORECAST), .SHARE(SHARE), .LIMIT(LIMIT)
  ) ranking (
      .clk(clk), .rst(rst), .start(work_start && needs_rank), .done(rank_done), .top_row(top_row),
      .top_lanes(top_lanes), .allowance(allowance), .place_read(rank_read), .place_row(rank_row), .is_first(is_first),
      .replies(replies), .cost_read(cost_read), .cost_row(cost_row), .costs(costs), .track_row(track_row),
      .is_cheapest(is_cheapest), .found(found), .accepted(accepted), .winner(winner), .best(best), .wrap(wrap),
      .is_peek(is_peek), .use_neighbours(use_neighbours), .neighbour(neighbour), .neighbour_key(neighbour_key),
      .next_neighbour(state == LAND && !last_frame && (FORECAST != 2 || is_key_turn)));

  // Learning.
  wire [31:0] frame_reply = {{32 - SLOT_BITS{1'b0}}, new_frame};
  wire [31:0] label_reply = {{32 - LABEL_BITS{1'b0}}, new_label} + FRAME_REPLIES;

  always @(posedge clk) begin
    if (cs_ready) cs_kind <= cs_content;
    if (us_ready) begin
      mode <= us_mode;
      us_kind <= us_content;
    end
    has_differed <= state == RECEIVE ? PIXELS != US_PIXELS : is_different;
    was_absent <= !rst && (state == CHOOSE ? is_recall && is_absent : was_absent);

    if (state == BEGIN) reply <= us_kind == END ? END_REPLY[REPLY_BITS-1:0] : NO_REPLY[REPLY_BITS-1:0];
    else if (frame_done && !frame_refused) reply <= frame_reply[REPLY_BITS-1:0];
    else if (label_done) reply <= label_reply[REPLY_BITS-1:0];
    else if (is_decided) reply <= is_cue_step ? winner : followed;
  end

  // Answering. A mean is summed in a RAM, and leaves as its last frame is read. A cue among labelled recordings
  // reads a label even if it gives none, so that each of its steps takes the same time.
  reg  landing;
  wire needs_read = answer_content == FRAME || (LABELLED != 0 && is_cue_step && has_cue);
  wire out_may_move = !is_absent || out_word_ready;
  wire is_sending = landing && last_frame && answer_content == FRAME;
  wire offer_enable = (state == CHOOSE && !needs_read) || (state == LAND && advance && last_frame);
  wire is_delivered = (out_ready || !out_valid) && (answer_ready || !answer_valid) && (shown_ready || !shown_valid);
  wire is_received = (cs_valid || !cs_ready) && (us_valid || !us_ready) && &(in_valid | ~in_ready);
  wire restart = state == OFFER && is_delivered;
  wire unused = &{cs_mode, in_mode, in_content, in_last, in_due, in_held, places, add_lanes, frame_slot,
                  label_slot, frame_reply, label_reply, stored, stored_levels};

  assign advance = !is_sending || (out_may_move && answer_word_ready);
  assign out_mode = mode;
  assign answer_mode = mode;
  assign out_content = is_absent ? answer_content : BLANK;
  assign out_word_valid = is_sending && is_absent && answer_word_ready;
  assign answer_word_valid = is_sending && out_may_move;
  assign out_word = answer_word;
  assign answer_label = answer_content == FRAME && !from_frames && label_slot[31:16] == 0 ? label_slot[15:0] : 16'hffff;
  assign answer_score = {{32 - COST_BITS{1'b0}}, best};

  always @(posedge clk) begin
    if (rst) answer_content <= BLANK;
    else if (is_decided)
      answer_content <= !is_cue_step ? followed_content : !has_answer ? UNKNOWN : use_neighbours ? FRAME :
          winner == NO_REPLY[REPLY_BITS-1:0] ? UNKNOWN : winner == END_REPLY[REPLY_BITS-1:0] ? END : FRAME;
    if (is_decided) is_mean <= is_cue_step && has_answer && use_neighbours;
    if (state == CHOOSE) from_frames <= FRAME_REPLIES > 0 && (LABELS == 0 || is_mean || label_slot[31]);
    if (rst) landing <= 0;
    else if (advance) landing <= state == READ;
  end

  generate
    if (PIXELS == US_PIXELS) begin : comparable
      assign words_differ = cs_word != us_word;
    end else begin : incomparable
      assign words_differ = 1;
    end

    if (PIXELS != US_PIXELS) begin : only_labels
      assign is_key_turn = 0;
      assign last_frame = 1;
      assign answer_word = label_word;
    end else if (FORECAST == 2) begin : changes
      // The forecast stands in for a gap.
      wire gap_word_valid = !has_frame && !is_peek && answer_word_valid && answer_word_ready;
      wire last_turn;
      wire [LANES*PIXEL_BITS-1:0] forecast;

      tapline_mean_change #(
          .LANES(LANES), .WORDS(WORDS), .WORD_BITS(WORD_BITS), .PIXEL_BITS(PIXEL_BITS), .NEIGHBOURS(NEIGHBOURS)
      ) change (
          .clk(clk), .rst(rst), .new_cue(state == CHOOSE && shown_mode == CLEAR),
          .cue_word_valid(is_cue_step && (gap_word_valid || (shown_word_valid && shown_word_ready))),
          .cue_word(has_frame ? cs_word : answer_word), .step_done(restart), .start(state == CHOOSE),
          .next_turn(state == LAND && !last_frame), .is_key_turn(is_key_turn), .last_turn(last_turn),
          .fetch(fetch_enable), .word(word), .sum_enable(landing && !last_frame), .stored(stored), .forecast(forecast));

      assign last_frame = last_turn || !is_mean;
      assign answer_word = is_mean ? forecast : from_frames ? stored : label_word;
    end else if (NEIGHBOURS == 1) begin : one_frame
      assign is_key_turn = 0;
      assign last_frame = 1;
      assign answer_word = from_frames ? stored : label_word;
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
          .write_data(new_sums), .read(fetch_enable), .read_row(1'b0), .read_word(word), .read_data(old_sums));
      for (number = 0; number < LANES; number = number + 1) begin : lane
        assign new_sums[number*SUM_BITS+:SUM_BITS] =
            (turn == 0 ? HALF[SUM_BITS-1:0] : old_sums[number*SUM_BITS+:SUM_BITS]) +
            {{HALVINGS{1'b0}}, stored_levels[number*WEIGHT_BITS+:WEIGHT_BITS]};
        assign levels[number*WEIGHT_BITS+:WEIGHT_BITS] = new_sums[number*SUM_BITS+HALVINGS+:WEIGHT_BITS];
      end
      tapline_shades #(.PIXELS(LANES), .FROM(WEIGHT_BITS), .TO(PIXEL_BITS)) widen (.in(levels), .out(shades));

      assign is_key_turn = 0;
      assign last_frame = last_turn || !is_mean;
      assign answer_word = is_mean ? shades : from_frames ? stored : label_word;
    end
  endgenerate

  always @(posedge clk) begin
    cs_ready <= !rst && (restart || (cs_ready && !cs_valid));
    us_ready <= !rst && (restart || (us_ready && !us_valid));
    in_ready <= rst ? 0 : {NETWORKS{restart}} | (in_ready & ~in_valid);
    shown_valid <= !rst && (offer_enable || (shown_valid && !shown_ready));
    out_valid <= !rst && (offer_enable || (out_valid && !out_ready));
    answer_valid <= !rst && (offer_enable || (answer_valid && !answer_ready));
  end

  always @(posedge clk)
    if (rst) state <= OFFER;
    else
      case (state)
        RECEIVE: if (is_received) state <= BEGIN;
        BEGIN: state <= has_frame ? PASS : work;
        PASS: if (pass_done) state <= work;
        RANK: if (rank_done) state <= TRACK;
        STORE: if (frame_done) state <= TRACK;
        LABEL: if (label_done) state <= TRACK;
        TRACK: state <= WAIT;
        WAIT: if (is_decided) state <= CHOOSE;
        CHOOSE: state <= needs_read ? READ : OFFER;
        READ: if (advance && (from_frames ? last_word : last_label_word)) state <= LAND;
        LAND: if (advance) state <= last_frame ? OFFER : READ;
        default: if (is_delivered) state <= RECEIVE;
      endcase
endmodule
`default_nettype wire
