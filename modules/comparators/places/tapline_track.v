// Follows a cue through the learned places, by the rule in docs/exact-recall.md. Each place has a pattern, two flags
// (it begins a sequence; that sequence is cyclic), and a bit that says whether it is a candidate.
// A sweep is one pass over the places. It copies the candidates' bits from one bank to the other, a row per cycle.
// It goes from high places to low, so that a cyclic sequence's last place can pass its bit to the first. It covers
// only the rows near the candidates, unless it has to look for new ones.
`default_nettype none
module tapline_track #(
    parameter integer PLACES = 32,
    parameter integer LANES = 16,
    parameter integer ROW_BITS = 1,
    parameter integer PATTERNS = 30,  // Number PATTERNS means no pattern, and PATTERNS + 1 the end marker.
    parameter integer PATTERN_BITS = 5,
    parameter integer PIPELINED = 0,  // 1: registers before and after the lanes. A sweep takes a cycle more.
    parameter integer WINDOW = 16,
    parameter integer RECOVERS = 1,
    parameter integer CONFIDENCE_NUMERATOR = 2,
    parameter integer CONFIDENCE_DENOMINATOR = 3,
    parameter integer PRELOADED = 0,
    parameter PRELOAD = "",
    parameter integer LOADED = 0
) (
    input  wire                    clk,
    input  wire                    rst,
    // `step` is high for one cycle, and the next four inputs hold until `done`. `has_frame` is low for a gap,
    // and `is_known` for a frame that cannot fit any place.
    input  wire                    step,
    input  wire [             2:0] mode,
    input  wire [PATTERN_BITS-1:0] pattern,
    input  wire                    has_frame,
    input  wire                    is_known,
    // A new place is written to these lanes of `next_row`.
    output wire [       LANES-1:0] add_lanes,
    output wire [    ROW_BITS-1:0] next_row,
    output wire [    ROW_BITS-1:0] top_row,
    output wire [       LANES-1:0] top_lanes,
    output wire                    empty,
    output wire                    full,
    // Between steps, `peek` reads a row of places. Each of `fields` is {cyclic, first, pattern}, of the last row read.
    input  wire                    peek,
    input  wire [    ROW_BITS-1:0] peek_row,
    output wire [LANES*(PATTERN_BITS+2)-1:0] fields,
    // `fitting_lanes` must say, in the cycle after `read_enable`, which places of `read_row` the frame fits.
    output wire                    read_enable,
    output reg  [    ROW_BITS-1:0] read_row,
    input  wire [       LANES-1:0] fitting_lanes,
    // `content` is valid in the cycle of `done`, and `answer` from then on.
    output wire                    done,
    output wire [             2:0] content,
    output wire [PATTERN_BITS-1:0] answer
);
  `include "tapline_codes.vh"
  localparam [2:0] IDLE = 0, FILL = 1, ALIGN = 2, SWEEP = 3, JUDGE = 4, VERDICT = 5, DRAIN = 6;
  // A sweep keeps the candidates that fit, or adds every place that does, or just moves them on.
  localparam [1:0] NARROW = 0, WIDEN = 1, MOVE = 2;
  localparam integer ROWS = (PLACES + LANES - 1) / LANES;
  localparam integer PLACE_BITS = PLACES > 0 ? $clog2(PLACES + 1) : 1;
  localparam integer FIELD = PATTERN_BITS + 2;
  localparam integer VOTE_BITS = $clog2(WINDOW + 1);
  localparam integer END_PATTERN = PATTERNS + 1;

  reg  [2:0] state;
  reg  [1:0] sweep;

  // Learning.
  reg  [      2:0] last_mode;
  reg              cyclic, was_added;
  wire             learn = step && mode == LEARN;
  wire             opens_sequence = last_mode != LEARN;
  wire             now_cyclic = opens_sequence ? last_mode == PRIME : cyclic;
  wire             no_places, places_full;
  wire             cut_short;  // The last sequence did not fit whole, so it must not wrap.
  wire [LANES-1:0] next_lane;

  assign add_lanes = learn && !places_full ? next_lane : 0;
  assign empty = no_places;
  assign full = learn && places_full;

  always @(posedge clk)
    if (rst) last_mode <= CLEAR;
    else if (step) last_mode <= mode;

  always @(posedge clk) if (step) cyclic <= now_cyclic;
  always @(posedge clk) if (step) was_added <= !places_full;

  wire [PLACE_BITS-1:0] unused_count;
  tapline_slots #(.SLOTS(PLACES), .LANES(LANES), .ROW_BITS(ROW_BITS), .PRELOADED(PRELOADED), .LOADED(LOADED)) slots (
      .clk(clk), .rst(rst), .add(learn), .count(unused_count), .empty(no_places), .full(places_full),
      .next_row(next_row), .next_lane(next_lane), .top_row(top_row), .top_lanes(top_lanes));
  tapline_kept #(.PRELOADED(PRELOADED)) cut (
      .clk(clk), .rst(rst), .write(full && !opens_sequence && was_added), .next(1'b1), .value(cut_short));

  // The candidates are in rows `low` to `high` of `bank`; other rows may hold stale bits. Candidates are read one row
  // ahead of the places, since a place takes the bit of the one below it.
  reg                    bank, is_lost;
  reg  [   ROW_BITS-1:0] low, high, row, ahead_row;
  reg                    ahead_is_valid;
  wire [      LANES-1:0] read_bits;
  wire [      LANES-1:0] below = ahead_is_valid ? read_bits : 0;
  reg  [      LANES-1:0] old;
  wire [      LANES-1:0] kept;
  wire [LANES*FIELD-1:0] row_fields;
  wire                   sweeping = state == SWEEP;
  wire                   read_ahead = PIPELINED != 0 && state == FILL;
  wire                   unused_valid;

  assign read_enable = state == ALIGN || sweeping;

  tapline_ram #(
      .WIDTH(FIELD), .FIELDS(LANES), .ROWS(ROWS), .ROW_BITS(ROW_BITS), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD),
      .NAME("places")
  ) places (
      .clk(clk), .rst(rst), .write(add_lanes), .write_row(next_row), .write_word(1'b0),
      .write_data({now_cyclic, opens_sequence, pattern}), .read(read_enable || read_ahead || peek),
      .read_row(peek ? peek_row : PIPELINED != 0 ? ahead_row : read_row), .read_word(1'b0), .read_data(fields));
  tapline_stages #(.BITS(LANES * FIELD), .STAGES(PIPELINED)) before_lanes (
      .clk(clk), .rst(rst), .in_valid(1'b0), .in(fields), .out_valid(unused_valid), .out(row_fields));
  tapline_ram #(.WIDTH(LANES), .ROWS(ROWS), .WORDS(2), .ROW_BITS(ROW_BITS)) candidates (
      .clk(clk), .rst(rst), .write(sweeping), .write_row(row), .write_word(!bank), .write_data(kept), .read(1'b1),
      .read_row(ahead_row), .read_word(bank), .read_data(read_bits));

  // One row. A cyclic sequence's last place hands its bit down to the first, through all the lanes between. That is
  // the carry of an addition whose lowest bit is the highest lane, so it runs on the FPGA's carry chain.
  reg              at_top, above_is_first, wrap_above;
  reg  [LANES-1:0] present;
  wire [  LANES:0] present_above = {!at_top, present};
  wire [  LANES:0] shifted = {old, row != 0 && below[LANES-1]};
  wire [  LANES:0] is_first;
  wire [LANES-1:0] starts_wrap, passes_wrap, fitting;
  wire [  LANES:0] wrap_sum = {1'b0, starts_wrap | passes_wrap} + {1'b0, starts_wrap} + {{LANES{1'b0}}, wrap_above};
  wire [  LANES:0] wraps = wrap_sum ^ {1'b0, passes_wrap};
  wire             unused_bits = &{wraps[0], present_above[0]};

  assign is_first[LANES] = above_is_first;

  genvar number;
  generate
    for (number = 0; number < LANES; number = number + 1) begin : lane
      wire is_cyclic = row_fields[number*FIELD+PATTERN_BITS+1] && !(cut_short && !present_above[number+1]);
      wire moved = present[number] && (is_first[number] ? wraps[LANES-number] : shifted[number]);

      assign is_first[number] = !present[number] || row_fields[number*FIELD+PATTERN_BITS];
      assign starts_wrap[LANES-1-number] = is_first[number+1] && present[number] && shifted[number+1] && is_cyclic;
      assign passes_wrap[LANES-1-number] = !is_first[number+1];
      assign fitting[number] = present[number] && sweep != MOVE && fitting_lanes[number];
      assign kept[number] =
          sweep == NARROW ? moved && fitting[number] : moved || (sweep == WIDEN && (fitting[number] || old[number]));
    end
  endgenerate

  wire last_row = row == 0 || (sweep != WIDEN && row <= low && !(wraps[LANES] && !is_first[0]));

  // The new candidates name one pattern if no bit is 1 in one of them and 0 in another.
  reg [PATTERN_BITS-1:0] ones, zeros, row_ones, row_zeros;
  reg [    ROW_BITS-1:0] new_low, new_high;
  reg any_kept, any_fitting;
  integer each;

  wire [LANES*FIELD-1:0] swept_fields;
  wire [      LANES-1:0] swept_kept;
  wire [   ROW_BITS-1:0] swept_row;
  wire                   is_swept, swept_fits;

  tapline_stages #(.BITS(LANES * (FIELD + 1) + ROW_BITS + 1), .STAGES(PIPELINED)) after_lanes (
      .clk(clk), .rst(rst), .in_valid(sweeping), .in({row_fields, kept, row, fitting != 0}), .out_valid(is_swept),
      .out({swept_fields, swept_kept, swept_row, swept_fits}));

  always @* begin
    row_ones  = 0;
    row_zeros = 0;
    for (each = 0; each < LANES; each = each + 1) begin
      row_ones  = row_ones | (swept_fields[each*FIELD+:PATTERN_BITS] & {PATTERN_BITS{swept_kept[each]}});
      row_zeros = row_zeros | (~swept_fields[each*FIELD+:PATTERN_BITS] & {PATTERN_BITS{swept_kept[each]}});
    end
  end

  // At the start of a step and after each sweep, this chooses the next sweep, or ends the step.
  wire recall = step && mode == RECALL;
  wire can_fit = has_frame && is_known && !no_places;
  wire first_sweep = recall && (can_fit || !is_lost);
  wire retry = state == JUDGE && (sweep == NARROW ? !any_kept : sweep == WIDEN && !any_fitting && !is_lost);
  wire [1:0] next_sweep = state == JUDGE ? sweep + 1'b1 : !can_fit ? MOVE : is_lost ? WIDEN : NARROW;
  wire from_top = next_sweep == WIDEN || high == top_row;
  wire judged = (state == JUDGE && !retry) || (recall && !first_sweep);
  wire fitted = state == JUDGE && any_kept && (sweep == NARROW || (sweep == WIDEN && is_lost));

  always @(posedge clk) begin
    ahead_row <= first_sweep || retry ? (from_top ? top_row : high + 1'b1) : ahead_row - 1'b1;
    ahead_is_valid <= !is_lost && ahead_row >= low && ahead_row <= high;
    read_row <= ahead_row;
    row <= read_row;
    old <= below;
    at_top <= read_row == top_row;
    present <= read_row == top_row ? top_lanes : {LANES{1'b1}};
    if (first_sweep || retry) sweep <= next_sweep;
  end

  always @(posedge clk) if (state == FILL || sweeping) above_is_first <= !sweeping || is_first[0];
  always @(posedge clk) if (state == FILL || sweeping) wrap_above <= sweeping && wraps[LANES];

  always @(posedge clk)
    if (state == FILL) begin
      ones <= 0;
      zeros <= 0;
      any_kept <= 0;
      any_fitting <= 0;
    end else if (is_swept) begin
      ones <= ones | row_ones;
      zeros <= zeros | row_zeros;
      any_kept <= any_kept || swept_kept != 0;
      any_fitting <= any_fitting || swept_fits;
      if (!any_kept) new_high <= swept_row;
      if (swept_kept != 0) new_low <= swept_row;
    end

  always @(posedge clk)
    if (rst || (step && mode != RECALL)) begin
      bank <= 0;
      is_lost <= 1;
    end else if (state == JUDGE && !retry) begin
      bank <= !bank;
      is_lost <= !any_kept;
      low <= new_low;
      high <= new_high;
    end

  // Each of the last WINDOW frames is a voter, and each that fitted gives a vote. With RECOVERS, enough votes among
  // the last three also suffice.
  reg  [   WINDOW-1:0] history;
  wire [     WINDOW:0] next_history = {history, fitted};
  reg  [VOTE_BITS-1:0] votes, voters;
  wire [   WINDOW+2:0] latest = {3'b000, history};
  wire [VOTE_BITS+1:0] wide_voters = {2'b00, voters};
  wire [          1:0] recent_votes = {1'b0, latest[0]} + {1'b0, latest[1]} + {1'b0, latest[2]};
  wire [          1:0] recent_voters = wide_voters > 3 ? 2'd3 : wide_voters[1:0];
  wire enough, enough_recent;
  wire is_confident = (enough || (RECOVERS != 0 && enough_recent)) && latest[1:0] != 0;
  wire unused_latest = &latest;

  always @(posedge clk)
    if (rst || (step && mode != RECALL)) begin
      history <= 0;
      votes <= 0;
      voters <= 0;
    end else if (judged && has_frame) begin
      history <= next_history[WINDOW-1:0];
      if (fitted != next_history[WINDOW]) votes <= fitted ? votes + 1'b1 : votes - 1'b1;
      if (voters != WINDOW[VOTE_BITS-1:0]) voters <= voters + 1'b1;
    end

  tapline_quorum #(.BITS(VOTE_BITS), .NUMERATOR(CONFIDENCE_NUMERATOR), .DENOMINATOR(CONFIDENCE_DENOMINATOR)) quorum (
      .votes(votes), .voters(voters), .met(enough));
  tapline_quorum #(.BITS(2), .NUMERATOR(CONFIDENCE_NUMERATOR), .DENOMINATOR(CONFIDENCE_DENOMINATOR)) recent (
      .votes(recent_votes), .voters(recent_voters), .met(enough_recent));

  assign done = state == VERDICT;
  assign answer = ones;
  assign content = mode != RECALL ? BLANK : is_lost || !is_confident ? UNKNOWN : (ones & zeros) != 0 ? AMBIGUOUS :
      ones == PATTERNS[PATTERN_BITS-1:0] ? UNKNOWN : ones == END_PATTERN[PATTERN_BITS-1:0] ? END : FRAME;

  always @(posedge clk)
    if (rst) state <= IDLE;
    else
      case (state)
        IDLE: if (step) state <= first_sweep ? FILL : VERDICT;
        FILL: state <= ALIGN;
        ALIGN: state <= SWEEP;
        SWEEP: if (last_row) state <= PIPELINED != 0 ? DRAIN : JUDGE;
        DRAIN: state <= JUDGE;
        JUDGE: state <= retry ? FILL : VERDICT;
        default: state <= IDLE;
      endcase
endmodule
`default_nettype wire
