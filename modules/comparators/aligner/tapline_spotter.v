// The aligner's comparator for an endless stream (docs/aligner.md). In learning it stores the first TAKES events of
// each label. A take's first place has no key and costs nothing, so a match can begin there in any step. Its last
// place holds the label. In recall it gives the best score that a last place had for the frame of the step before.
// Frames move as in tapline_aligner.
`default_nettype none
module tapline_spotter #(
    parameter integer NETWORKS = 1,
    parameter integer PIXELS = 24,
    parameter integer LANES = 16,  // At most PIXELS.
    parameter integer US_PIXELS = 24,
    parameter integer US_LANES = 16,
    parameter integer PIXEL_BITS = 8,
    parameter integer COST_BITS = 28,
    parameter integer LABELS = 3,
    parameter integer PLACES = 32,
    parameter integer TAKES = 16,
    parameter integer WARP = 2,
    parameter integer EDGE = 1,
    parameter integer PRELOADED = 0,
    parameter PRELOAD = "",
    parameter integer LOADED = 0,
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
    output reg  [                    2:0] shown_mode,
    output reg  [                    2:0] shown_content,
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
    output reg  [                    2:0] out_mode,
    output wire [                    2:0] out_content,
    output reg  [                   15:0] out_label,
    output reg  [                   31:0] out_score,
    output wire                           full
);
  `include "tapline_codes.vh"
  localparam [2:0] RECEIVE = 0, BEGIN = 1, LABEL = 2, COUNT = 3, CHOOSE = 4, PASS = 5, FINISH = 6, OFFER = 7;
  localparam integer WORDS = (PIXELS + LANES - 1) / LANES, US_WORDS = (US_PIXELS + US_LANES - 1) / US_LANES;
  localparam integer US_WORD_BITS = US_WORDS > 1 ? $clog2(US_WORDS) : 1, TAKE_BITS = $clog2(TAKES + 1);
  localparam integer LABEL_BITS = LABELS > 0 ? $clog2(LABELS + 1) : 1, ROW_LABEL_BITS = LABELS > 1 ? $clog2(LABELS) : 1;
  localparam integer ROWS = (PLACES + NETWORKS - 1) / NETWORKS, ROW_BITS = ROWS > 1 ? $clog2(ROWS) : 1;
  localparam integer CEILING = 2 ** COST_BITS - 1, ENTRY_BITS = COST_BITS + 1 + LABEL_BITS;
  localparam [LABEL_BITS-1:0] NO_LABEL = LABELS[LABEL_BITS-1:0];

  reg [           2:0] state;
  reg                  cs_is_frame;
  reg                  us_is_frame;
  reg [LABEL_BITS-1:0] label;       // Of this step's event.
  reg [LABEL_BITS-1:0] take_label;  // Of the take that is being stored.

  // Any step that does not continue a take ends it, and that step's frame is not used.
  wire [TAKE_BITS-1:0] takes;
  wire is_in_take = take_label != NO_LABEL;
  wire is_take_end = is_in_take && label != take_label;
  wire is_take_start = !is_in_take && label != NO_LABEL && takes != TAKES[TAKE_BITS-1:0];
  wire has_place = is_in_take || is_take_start;
  wire has_frame = has_place ? !is_take_end : out_mode == RECALL && cs_is_frame;
  wire place_enable = state == CHOOSE && has_place;
  wire label_done, label_is_new, label_refused, pass_done, offer_enable, no_places, places_full;
  wire [LABEL_BITS-1:0] found_label;

  assign out_content = BLANK;
  assign shown_word = cs_word;
  assign in_fixate = 0;
  assign full = label_refused || (place_enable && places_full);

  always @(posedge clk) if (cs_ready) cs_is_frame <= cs_content == FRAME;
  always @(posedge clk) if (us_ready) us_is_frame <= us_content == FRAME;
  always @(posedge clk) if (us_ready) out_mode <= us_mode;
  always @(posedge clk) if (state == BEGIN || label_done) label <= label_done ? found_label : NO_LABEL;
  always @(posedge clk) if (rst || place_enable) take_label <= rst || is_take_end ? NO_LABEL : label;
  always @(posedge clk) if (state == CHOOSE) shown_content <= has_frame ? FRAME : BLANK;

  // The networks forget the stream on `clear`, and do nothing on `settle`.
  always @(posedge clk)
    if (state == CHOOSE) shown_mode <= has_place ? LEARN : out_mode != RECALL ? CLEAR : cs_is_frame ? RECALL : SETTLE;

  wire [       US_WORD_BITS-1:0] us_word_number;
  wire [US_LANES*PIXEL_BITS-1:0] unused_word, unused_levels;
  wire [           ROW_BITS-1:0] next_row, top_row, unused_row, renewed_row;
  wire [           NETWORKS-1:0] next_lane, unused_lanes;
  wire [NETWORKS*LABEL_BITS-1:0] end_labels;
  wire [(PLACES > 0 ? $clog2(PLACES + 1) : 1)-1:0] unused_count;
  wire unused_last, is_renewed;

  assign us_index = {{32 - US_WORD_BITS{1'b0}}, us_word_number};

  tapline_word_pass #(.WORDS(WORDS)) pass (
      .clk(clk), .rst(rst), .start(state == CHOOSE && has_frame), .index(cs_index), .word_valid(shown_word_valid),
      .word_ready(shown_word_ready), .done(pass_done));
  tapline_frame_bank #(
      .PIXELS(US_PIXELS), .PIXEL_BITS(PIXEL_BITS), .WEIGHT_BITS(PIXEL_BITS), .LANES(US_LANES), .FRAMES(LABELS),
      .SLOT_BITS(LABEL_BITS), .WORD_BITS(US_WORD_BITS), .PRELOADED(PRELOADED), .PRELOAD({PRELOAD, "label_"}),
      .LOADED(LOADED_LABELS)
  ) labels (
      .clk(clk), .rst(rst), .word(us_word_number), .last_word(unused_last), .query(us_word), .learn(state == LABEL),
      .done(label_done), .slot(found_label), .adds(label_is_new), .refuses(label_refused), .fetch(1'b0),
      .fetched_slot(NO_LABEL), .fetched(unused_word), .fetched_levels(unused_levels));
  tapline_ram #(
      .WIDTH(TAKE_BITS), .ROWS(LABELS), .ROW_BITS(ROW_LABEL_BITS), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD),
      .NAME("takes")
  ) take_counts (
      .clk(clk), .rst(rst), .write(label_is_new || (state == CHOOSE && is_take_start)),
      .write_row(label_is_new ? found_label[ROW_LABEL_BITS-1:0] : label[ROW_LABEL_BITS-1:0]), .write_word(1'b0),
      .write_data(label_is_new ? {TAKE_BITS{1'b0}} : takes + 1'b1), .read(state == COUNT),
      .read_row(label[ROW_LABEL_BITS-1:0]), .read_word(1'b0), .read_data(takes));
  tapline_slots #(
      .SLOTS(PLACES), .LANES(NETWORKS), .ROW_BITS(ROW_BITS), .PRELOADED(PRELOADED), .LOADED(LOADED)
  ) places (
      .clk(clk), .rst(rst), .add(place_enable), .count(unused_count), .empty(no_places), .full(places_full),
      .next_row(next_row), .next_lane(next_lane), .top_row(top_row), .top_lanes(unused_lanes));
  tapline_ram #(
      .WIDTH(LABEL_BITS), .FIELDS(NETWORKS), .ROWS(ROWS), .ROW_BITS(ROW_BITS), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD),
      .NAME("ends")
  ) ends (
      .clk(clk), .rst(rst), .write(place_enable && !places_full ? next_lane : {NETWORKS{1'b0}}), .write_row(next_row),
      .write_word(1'b0), .write_data(is_take_end ? take_label : NO_LABEL), .read(is_renewed), .read_row(renewed_row),
      .read_word(1'b0), .read_data(end_labels));

  // Scoring follows the sweep. A place's shortfall is CEILING minus its score, and all ones stands for no score.
  reg  [           NETWORKS-1:0] landed_keyless;
  reg                            has_shortfalls;
  reg  [         ENTRY_BITS-1:0] best;
  wire [           NETWORKS-1:0] renewed_keyless;
  wire [ NETWORKS*COST_BITS-1:0] renewed, full_scores, unused_costs;
  wire [NETWORKS*ENTRY_BITS-1:0] entries;
  wire [         ENTRY_BITS-1:0] row_best;
  wire [          COST_BITS-1:0] unused_allowance;
  wire [            COST_BITS:0] row_shortfall = row_best[ENTRY_BITS-1:LABEL_BITS];
  wire [            COST_BITS:0] best_shortfall = best[ENTRY_BITS-1:LABEL_BITS];
  wire [                   31:0] best_label = {{32 - LABEL_BITS{1'b0}}, best[LABEL_BITS-1:0]};
  wire has_row_best, unused_cue, unused_peek, unused_flag;
  wire unused = &{cs_mode, in_mode, in_content, in_last, in_due, in_held, no_places, best_label};

  // With an EDGE at the ceiling, a match must cover the whole of its take.
  tapline_alignment #(
      .LANES(NETWORKS), .ROWS(ROWS), .ROW_BITS(ROW_BITS), .COST_BITS(COST_BITS), .FREE_START(1), .WARP(WARP),
      .EDGE(CEILING), .FORGET(0)
  ) alignment (
      .clk(clk), .rst(rst), .new_cue(offer_enable && shown_mode != RECALL && shown_mode != SETTLE),
      .has_cue(unused_cue), .due(in_due[0]), .keyless(in_keyless), .held(in_held[1:0]), .distances(in_distance),
      .top_row(top_row), .peek(unused_peek), .row(unused_row), .is_first(landed_keyless), .wrap({COST_BITS{1'b0}}),
      .is_renewed(is_renewed), .renewed_row(renewed_row), .renewed_keyless(renewed_keyless), .renewed(renewed),
      .add_row(1'b0), .next_row(next_row), .read(1'b0), .read_row(next_row), .costs(unused_costs),
      .allowance(unused_allowance));
  tapline_edge_costs #(.LANES(NETWORKS), .COST_BITS(COST_BITS), .EDGE(EDGE)) edges (
      .clk(clk), .step(is_renewed), .restart(renewed_keyless), .costs(full_scores));
  tapline_least #(.COUNT(NETWORKS), .BITS(ENTRY_BITS), .KEY_BITS(COST_BITS + 1)) best_of_row (
      .clk(clk), .rst(rst), .in_valid(has_shortfalls), .entries(entries), .out_valid(has_row_best), .least(row_best));
  tapline_stages #(.STAGES($clog2(NETWORKS))) wait_for_best (
      .clk(clk), .rst(rst), .in_valid(state == FINISH), .in(1'b0), .out_valid(offer_enable), .out(unused_flag));

  genvar lane;
  generate
    for (lane = 0; lane < NETWORKS; lane = lane + 1) begin : each
      wire [ COST_BITS-1:0] cost = renewed[lane*COST_BITS+:COST_BITS];
      wire [LABEL_BITS-1:0] end_label = end_labels[lane*LABEL_BITS+:LABEL_BITS];
      reg  [   COST_BITS:0] shortfall;
      reg                   is_reached;

      always @(posedge clk) shortfall <= {1'b0, cost} + {1'b0, ~full_scores[lane*COST_BITS+:COST_BITS]};
      always @(posedge clk) is_reached <= !renewed_keyless[lane] && cost != CEILING[COST_BITS-1:0];
      assign entries[lane*ENTRY_BITS+:ENTRY_BITS] =
          {is_reached && end_label != NO_LABEL ? shortfall : {COST_BITS + 1{1'b1}}, end_label};
    end
  endgenerate

  always @(posedge clk) landed_keyless <= in_keyless;
  always @(posedge clk) has_shortfalls <= !rst && is_renewed;

  always @(posedge clk)
    if (rst || offer_enable) best <= {ENTRY_BITS{1'b1}};
    else if (has_row_best && row_shortfall <= best_shortfall) best <= row_best;

  // A step of `prime` passes its first byte on to the detector.
  always @(posedge clk)
    if (offer_enable) begin
      out_label <=
          out_mode == PRIME && cs_is_frame ? 0 : out_mode == RECALL && !(&best_shortfall) ? best_label[15:0] : 16'hffff;
      out_score <= out_mode == PRIME ? {24'b0, cs_word[7:0]} : CEILING - {{31 - COST_BITS{1'b0}}, best_shortfall};
    end

  reg  is_finishing;
  wire is_received = (cs_valid || !cs_ready) && (us_valid || !us_ready) && &(in_valid | ~in_ready);
  wire restart = state == OFFER && !is_finishing && (out_ready || !out_valid) && (shown_ready || !shown_valid);

  always @(posedge clk) begin
    is_finishing <= !rst && !offer_enable && (is_finishing || state == FINISH);
    cs_ready <= !rst && (restart || (cs_ready && !cs_valid));
    us_ready <= !rst && (restart || (us_ready && !us_valid));
    in_ready <= rst ? 0 : {NETWORKS{restart}} | (in_ready & ~in_valid);
    shown_valid <= !rst && (offer_enable || (shown_valid && !shown_ready));
    out_valid <= !rst && (offer_enable || (out_valid && !out_ready));
  end

  always @(posedge clk)
    if (rst) state <= OFFER;
    else
      case (state)
        RECEIVE: if (is_received) state <= BEGIN;
        BEGIN: state <= out_mode == LEARN && cs_is_frame && us_is_frame ? LABEL : COUNT;
        LABEL: if (label_done) state <= COUNT;
        COUNT: state <= CHOOSE;
        CHOOSE: state <= has_frame ? PASS : FINISH;
        PASS: if (pass_done) state <= FINISH;
        FINISH: state <= OFFER;
        default: if (restart) state <= RECEIVE;
      endcase
endmodule
`default_nettype wire
