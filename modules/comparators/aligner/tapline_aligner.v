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
  localparam [2:0] CLEAR = 0, PRIME = 1, LEARN = 2, SETTLE = 3, RECALL = 4;
  localparam [2:0] BLANK = 0, FRAME = 1, END = 2, UNKNOWN = 3, ABSENT = 5;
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
  reg        recalled;      // The last step had no CS, so the track has taken over from the costs.
  reg        differed;      // Some word of the US was not that of the CS.
  wire       swept, passed, ranked, frame_done, label_done, track_done, words_differ;
  wire       recalls = mode == RECALL, absent = cs_kind == ABSENT;
  wire       learns = mode == LEARN || mode == PRIME;
  wire       shows = recalls && !absent;
  wire       peeks = shows && cs_kind == END;
  wire       takes = cs_kind == FRAME && (recalls || learns);
  wire       differs = differed || (shown_word_valid && words_differ);
  wire       is_own = mode == LEARN && us_kind == FRAME && takes && !differs;  // The reply is the CS itself.
  wire       has_label = mode == LEARN && us_kind == FRAME && !is_own;
  wire       stores = PIXELS == US_PIXELS && takes && (is_own || mode == PRIME);
  wire       ranks = recalls && swept;
  wire       tracks = !shows || recalled;
  wire       decided = state == WAIT && (track_done || !tracks);
  wire       chooses_work = (state == BEGIN && !takes) || passed;
  wire [3:0] work = ranks ? RANK : stores ? STORE : has_label ? LABEL : TRACK;

  // The networks forget the cue on `clear`, and do nothing on `settle`.
  wire [31:0] pass_index;

  assign shown_mode = peeks ? SETTLE : shows || learns ? mode : CLEAR;
  assign shown_content = takes ? FRAME : BLANK;
  assign shown_word = cs_word;
  assign in_fixate = 0;

  tapline_word_pass #(.WORDS(WORDS)) pass (
      .clk(clk), .rst(rst), .start(state == BEGIN && takes), .index(pass_index), .word_valid(shown_word_valid),
      .word_ready(shown_word_ready), .done(passed));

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
  wire last_word, last_label_word, refuses_frame, refuses_label, refuses_place, moves;
  wire fetches_key;
  reg  averaging, from_frames;
  wire fetches = state == READ && moves;
  wire [31:0] frame_slot = {{32 - REPLY_BITS{1'b0}}, !averaging ? reply : fetches_key ? neighbour_key : neighbour};
  wire [31:0] label_slot = {{32 - REPLY_BITS{1'b0}}, reply} - FRAME_REPLIES;

  assign cs_index = state == PASS ? pass_index : {{32 - WORD_BITS{1'b0}}, word};
  assign us_index = state == PASS && PIXELS == US_PIXELS ? pass_index : {{32 - US_WORD_BITS{1'b0}}, us_word_number};
  assign full = (refuses_frame && (is_own || FRAME_REPLIES > 0)) || refuses_label || refuses_place;

  tapline_frame_bank #(
      .PIXELS(PIXELS), .PIXEL_BITS(PIXEL_BITS), .WEIGHT_BITS(WEIGHT_BITS), .LANES(LANES), .FRAMES(FRAME_REPLIES),
      .SLOT_BITS(SLOT_BITS), .WORD_BITS(WORD_BITS), .VIGILANCE(VIGILANCE), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD),
      .LOADED(LOADED_FRAMES)
  ) frames (
      .clk(clk), .rst(rst), .word(word), .last_word(last_word), .query(cs_word), .learn(state == STORE),
      .done(frame_done), .slot(new_frame), .adds(unused_adds[0]), .refuses(refuses_frame), .fetch(fetches && from_frames),
      .fetched_slot(frame_slot[SLOT_BITS-1:0]), .fetched(stored), .fetched_levels(stored_levels));
  tapline_frame_bank #(
      .PIXELS(US_PIXELS), .PIXEL_BITS(PIXEL_BITS), .WEIGHT_BITS(PIXEL_BITS), .LANES(US_LANES), .FRAMES(LABELS),
      .SLOT_BITS(LABEL_BITS), .WORD_BITS(US_WORD_BITS), .PRELOADED(PRELOADED), .PRELOAD({PRELOAD, "label_"}),
      .LOADED(LOADED_LABELS)
  ) labels (
      .clk(clk), .rst(rst), .word(us_word_number), .last_word(last_label_word), .query(us_word), .learn(state == LABEL),
      .done(label_done), .slot(new_label), .adds(unused_adds[1]), .refuses(refuses_label),
      .fetch(fetches && !from_frames), .fetched_slot(label_slot[LABEL_BITS-1:0]), .fetched(label_word),
      .fetched_levels(unused_levels));

  // The places, in rows with a lane for each network.
  wire [               ROW_BITS-1:0] next_row, top_row, renewed_row, ranked_row, track_row;
  wire [               NETWORKS-1:0] adds_place, top_lanes, begins, is_cheapest;
  wire [NETWORKS*(REPLY_BITS+2)-1:0] places;
  wire [    NETWORKS*REPLY_BITS-1:0] replies;
  wire [     NETWORKS*COST_BITS-1:0] distances, costs;
  wire [             REPLY_BITS-1:0] winner, followed;
  wire [              COST_BITS-1:0] best, wrap, allowance;
  wire [                        2:0] followed_content;
  wire renews, descends, unused_reads, found, accepted, averages, last_frame, unused_empty;
  wire answers = swept && found && (accepted || LABELLED == 0);

  genvar number;
  generate
    for (number = 0; number < NETWORKS; number = number + 1) begin : network
      assign replies[number*REPLY_BITS+:REPLY_BITS] = places[number*(REPLY_BITS+2)+:REPLY_BITS];
      assign begins[number] = places[number*(REPLY_BITS+2)+REPLY_BITS];
      assign distances[number*COST_BITS+:COST_BITS] = in_distance[number*28+:COST_BITS];
    end
  endgenerate

  tapline_track #(
      .PLACES(PLACES), .LANES(NETWORKS), .ROW_BITS(ROW_BITS), .PATTERNS(NO_REPLY), .PATTERN_BITS(REPLY_BITS), .WINDOW(1),
      .CONFIDENCE_NUMERATOR(1), .CONFIDENCE_DENOMINATOR(1), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .LOADED(LOADED)
  ) track (
      .clk(clk), .rst(rst), .step(state == TRACK && tracks), .mode(shows ? CLEAR : mode), .pattern(reply),
      .has_frame(swept && found && accepted), .is_known(1'b1), .add_lanes(adds_place), .next_row(next_row), .top_row(top_row),
      .top_lanes(top_lanes), .empty(unused_empty), .full(refuses_place), .peek(renews || descends),
      .peek_row(renews ? renewed_row : ranked_row), .fields(places), .read_enable(unused_reads), .read_row(track_row),
      .fitting_lanes(is_cheapest), .done(track_done), .content(followed_content), .answer(followed));
  tapline_alignment #(
      .LANES(NETWORKS), .ROWS(ROWS), .ROW_BITS(ROW_BITS), .COST_BITS(COST_BITS), .LABELLED(LABELLED), .WARP(WARP),
      .EDGE(EDGE), .FORGET(FORGET), .SHARE(SHARE), .LIMIT(LIMIT)
  ) alignment (
      .clk(clk), .rst(rst), .new_cue(state == CHOOSE && shown_mode == CLEAR), .swept(swept), .due(in_due[0]),
      .keyless(in_keyless), .held(in_held[1:0]), .distances(distances), .top_row(top_row), .peek(renews),
      .row(renewed_row), .begins(begins), .wrap(wrap), .adds_row(adds_place[0]), .next_row(next_row),
      .read(descends), .read_row(ranked_row), .costs(costs), .allowance(allowance));
  tapline_ranking #(
      .LANES(NETWORKS), .PLACES(PLACES), .ROW_BITS(ROW_BITS), .COST_BITS(COST_BITS), .REPLIES(NO_REPLY + 2),
      .FRAME_REPLIES(FRAME_REPLIES), .REPLY_BITS(REPLY_BITS), .LABELLED(LABELLED), .EDGE(EDGE), .SLACK(SLACK),
      .NEIGHBOURS(NEIGHBOURS), .FORECAST(FORECAST), .SHARE(SHARE), .LIMIT(LIMIT)
  ) ranking (
      .clk(clk), .rst(rst), .start(chooses_work && ranks), .done(ranked), .top_row(top_row), .top_lanes(top_lanes),
      .allowance(allowance), .descends(descends), .row(ranked_row), .costs(costs), .begins(begins),
      .replies(replies), .track_row(track_row), .is_cheapest(is_cheapest), .found(found), .accepted(accepted),
      .winner(winner), .best(best), .wrap(wrap), .peeks(peeks), .averages(averages), .neighbour(neighbour),
      .neighbour_key(neighbour_key), .next_neighbour(state == LAND && !last_frame && (FORECAST != 2 || fetches_key)));

  // Learning.
  wire [31:0] frame_reply = {{32 - SLOT_BITS{1'b0}}, new_frame};
  wire [31:0] label_reply = {{32 - LABEL_BITS{1'b0}}, new_label} + FRAME_REPLIES;

  always @(posedge clk) begin
    if (cs_ready) cs_kind <= cs_content;
    if (us_ready) begin
      mode <= us_mode;
      us_kind <= us_content;
    end
    differed <= state == RECEIVE ? PIXELS != US_PIXELS : differs;
    recalled <= !rst && (state == CHOOSE ? recalls && absent : recalled);

    if (state == BEGIN) reply <= us_kind == END ? END_REPLY[REPLY_BITS-1:0] : NO_REPLY[REPLY_BITS-1:0];
    else if (frame_done && !refuses_frame) reply <= frame_reply[REPLY_BITS-1:0];
    else if (label_done) reply <= label_reply[REPLY_BITS-1:0];
    else if (decided) reply <= shows ? winner : followed;
  end

  // Answering. A mean is summed in a RAM, and leaves as its last frame is read. A cue among labelled recordings
  // reads a label even if it gives none, so that each of its steps takes the same time.
  reg  landing;
  wire reads = answer_content == FRAME || (LABELLED != 0 && shows && swept);
  wire out_takes = !absent || out_word_ready;
  wire sends = landing && last_frame && answer_content == FRAME;
  wire offers = (state == CHOOSE && !reads) || (state == LAND && moves && last_frame);
  wire delivered = (out_ready || !out_valid) && (answer_ready || !answer_valid) && (shown_ready || !shown_valid);
  wire received = (cs_valid || !cs_ready) && (us_valid || !us_ready) && &(in_valid | ~in_ready);
  wire restart = state == OFFER && delivered;
  wire unused = &{cs_mode, in_mode, in_content, in_last, in_due, in_held, in_distance, places, adds_place, frame_slot,
                  label_slot, frame_reply, label_reply, stored, stored_levels};

  assign moves = !sends || (out_takes && answer_word_ready);
  assign {out_mode, answer_mode} = {mode, mode};
  assign out_content = absent ? answer_content : BLANK;
  assign out_word_valid = sends && absent && answer_word_ready;
  assign answer_word_valid = sends && out_takes;
  assign out_word = answer_word;
  assign answer_label = answer_content == FRAME && !from_frames && label_slot[31:16] == 0 ? label_slot[15:0] : 16'hffff;
  assign answer_score = {{32 - COST_BITS{1'b0}}, best};

  always @(posedge clk) begin
    if (rst) answer_content <= BLANK;
    else if (decided)
      answer_content <= !shows ? followed_content : !answers ? UNKNOWN : averages ? FRAME :
          winner == NO_REPLY[REPLY_BITS-1:0] ? UNKNOWN : winner == END_REPLY[REPLY_BITS-1:0] ? END : FRAME;
    if (decided) averaging <= shows && answers && averages;
    if (state == CHOOSE) from_frames <= FRAME_REPLIES > 0 && (LABELS == 0 || averaging || label_slot[31]);
    if (rst) landing <= 0;
    else if (moves) landing <= state == READ;
  end

  generate
    if (PIXELS != US_PIXELS) begin : two_sizes
      assign {words_differ, last_frame, answer_word} = {2'b11, label_word};
      assign fetches_key = 0;
    end else if (FORECAST == 2) begin : changes
      // The forecast stands in for a gap.
      wire fills_gap = !takes && !peeks && answer_word_valid && answer_word_ready;
      wire last_turn;
      wire [LANES*PIXEL_BITS-1:0] forecast;

      tapline_mean_change #(
          .LANES(LANES), .WORDS(WORDS), .WORD_BITS(WORD_BITS), .PIXEL_BITS(PIXEL_BITS), .NEIGHBOURS(NEIGHBOURS)
      ) change (
          .clk(clk), .rst(rst), .new_cue(state == CHOOSE && shown_mode == CLEAR),
          .cue_word_valid(shows && (fills_gap || (shown_word_valid && shown_word_ready))),
          .cue_word(takes ? cs_word : answer_word), .step_ends(restart), .start(state == CHOOSE),
          .next_turn(state == LAND && !last_frame), .fetches_key(fetches_key), .last_turn(last_turn), .fetch(fetches),
          .word(word), .adds(landing && !last_frame), .stored(stored), .forecast(forecast));

      assign words_differ = cs_word != us_word;
      assign last_frame = last_turn || !averaging;
      assign answer_word = averaging ? forecast : from_frames ? stored : label_word;
    end else if (NEIGHBOURS == 1) begin : one_frame
      assign fetches_key = 0;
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

      assign fetches_key = 0;
      assign {words_differ, last_frame} = {cs_word != us_word, last_turn || !averaging};
      assign answer_word = averaging ? shades : from_frames ? stored : label_word;
    end
  endgenerate

  always @(posedge clk) begin
    cs_ready <= !rst && (restart || (cs_ready && !cs_valid));
    us_ready <= !rst && (restart || (us_ready && !us_valid));
    in_ready <= rst ? 0 : {NETWORKS{restart}} | (in_ready & ~in_valid);
    shown_valid <= !rst && (offers || (shown_valid && !shown_ready));
    out_valid <= !rst && (offers || (out_valid && !out_ready));
    answer_valid <= !rst && (offers || (answer_valid && !answer_ready));
  end

  always @(posedge clk)
    if (rst) state <= OFFER;
    else
      case (state)
        RECEIVE: if (received) state <= BEGIN;
        BEGIN: state <= takes ? PASS : work;
        PASS: if (passed) state <= work;
        RANK: if (ranked) state <= TRACK;
        STORE: if (frame_done) state <= TRACK;
        LABEL: if (label_done) state <= TRACK;
        TRACK: state <= WAIT;
        WAIT: if (decided) state <= CHOOSE;
        CHOOSE: state <= reads ? READ : OFFER;
        READ: if (moves && (from_frames ? last_word : last_label_word)) state <= LAND;
        LAND: if (moves) state <= last_frame ? OFFER : READ;
        default: if (delivered) state <= RECEIVE;
      endcase
endmodule
`default_nettype wire
