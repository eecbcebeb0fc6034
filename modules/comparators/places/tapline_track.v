// Follows a cue through the learned places, by the rule in docs/exact-recall.md. Each place has a pattern, two flags
// (it begins a sequence; that sequence is cyclic), and a bit that says whether it is a candidate.
// A sweep is one pass over the places. It copies the candidates' bits from one bank to the other, a row per cycle.
// It goes from high places to low, so that a cyclic sequence's last place can pass its bit to the first. It covers
// only the rows near the candidates, unless it has to look for new ones.
module tapline_track #(
    parameter integer PLACES = 32,
    parameter integer LANES = 16,
    parameter integer ROW_BITS = 1,
    parameter integer PATTERNS = 30,  // Number PATTERNS means no pattern, and PATTERNS + 1 the end marker.
    parameter integer PATTERN_BITS = 5,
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
    // `step` is high for one cycle, and the next four inputs hold until `done`. A gap is not `heard`, and a frame
    // that cannot fit any place is not `known`.
    input  wire                    step,
    input  wire [             2:0] mode,
    input  wire [PATTERN_BITS-1:0] pattern,
    input  wire                    heard,
    input  wire                    known,
    // A new place is written to these lanes of `next_row`.
    output wire [       LANES-1:0] adds,
    output wire [    ROW_BITS-1:0] next_row,
    output wire [    ROW_BITS-1:0] top_row,
    output wire [       LANES-1:0] top_lanes,
    output wire                    empty,
    output wire                    full,
    // Between steps, `peek` reads a row of places. Each of `fields` is {cyclic, begins, pattern}, of the last row read.
    input  wire                    peek,
    input  wire [    ROW_BITS-1:0] peek_row,
    output wire [LANES*(PATTERN_BITS+2)-1:0] fields,
    // `fits` must say, in the cycle after `reads`, which places of `read_row` the frame fits.
    output wire                    reads,
    output reg  [    ROW_BITS-1:0] read_row,
    input  wire [       LANES-1:0] fits,
    // `content` is valid in the cycle of `done`, and `answer` from then on.
    output wire                    done,
    output wire [             2:0] content,
    output wire [PATTERN_BITS-1:0] answer
);
  localparam [2:0] PRIME = 1, LEARN = 2, RECALL = 4;
  localparam [2:0] BLANK = 0, FRAME = 1, END = 2, UNKNOWN = 3, AMBIGUOUS = 4;
  localparam [2:0] IDLE = 0, FILL = 1, ALIGN = 2, SWEEP = 3, JUDGE = 4, VERDICT = 5;
  // A sweep keeps the candidates that fit, or adds every place that does, or just moves them on.
  localparam [1:0] NARROW = 0, WIDEN = 1, MOVE = 2;
  localparam integer ROWS = (PLACES + LANES - 1) / LANES;
  localparam integer FIELD = PATTERN_BITS + 2;
  localparam integer VOTE_BITS = $clog2(WINDOW + 1);
  localparam integer END_PATTERN = PATTERNS + 1;

  reg  [2:0] state;
  reg  [1:0] sweep;

  // Learning.
  reg  [      2:0] last_mode;
  reg              cyclic, was_added;
  wire             learns = step && mode == LEARN;
  wire             begins = last_mode != LEARN;
  wire             now_cyclic = begins ? last_mode == PRIME : cyclic;
  wire             no_places, places_full;
  wire             cut_short;  // The last sequence did not fit whole, so it must not wrap.
  wire [LANES-1:0] next_lane;

  assign adds = learns && !places_full ? next_lane : 0;
  assign {empty, full} = {no_places, learns && places_full};

  always @(posedge clk)
    if (rst) last_mode <= 0;
    else if (step) {last_mode, cyclic, was_added} <= {mode, now_cyclic, !places_full};

  tapline_place_count #(.PLACES(PLACES), .LANES(LANES), .ROW_BITS(ROW_BITS), .PRELOADED(PRELOADED), .LOADED(LOADED)) count (
      .clk(clk), .rst(rst), .add(learns), .empty(no_places), .full(places_full), .next_row(next_row),
      .next_lane(next_lane), .top_row(top_row), .top_lanes(top_lanes));
  tapline_kept #(.PRELOADED(PRELOADED)) cut (
      .clk(clk), .rst(rst), .write(full && !begins && was_added), .next(1'b1), .value(cut_short));

  // The candidates are in rows `low` to `high` of `bank`; other rows may hold stale bits. Candidates are read one row
  // ahead of the places, since a place takes the bit of the one below it.
  reg                    bank, lost;
  reg  [   ROW_BITS-1:0] low, high, row, ahead_row;
  reg                    ahead_counts;
  wire [      LANES-1:0] read_bits;
  wire [      LANES-1:0] below = ahead_counts ? read_bits : 0;
  reg  [      LANES-1:0] old, kept;
  wire                   sweeping = state == SWEEP;

  assign reads = state == ALIGN || sweeping;

  tapline_ram #(
      .WIDTH(FIELD), .FIELDS(LANES), .ROWS(ROWS), .ROW_BITS(ROW_BITS), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD),
      .NAME("places")
  ) places (
      .clk(clk), .rst(rst), .write(adds), .write_row(next_row), .write_word(1'b0),
      .write_data({now_cyclic, begins, pattern}), .read(reads || peek), .read_row(peek ? peek_row : read_row),
      .read_word(1'b0), .read_data(fields));
  tapline_ram #(.WIDTH(LANES), .ROWS(ROWS), .WORDS(2), .ROW_BITS(ROW_BITS)) candidates (
      .clk(clk), .rst(rst), .write(sweeping), .write_row(row), .write_word(!bank), .write_data(kept), .read(1'b1),
      .read_row(ahead_row), .read_word(bank), .read_data(read_bits));

  // One row. `wrap` is the bit of a cyclic sequence's last place, on its way down to the first.
  reg  [LANES-1:0] present, fitting;
  wire [  LANES:0] shifted = {old, row != 0 && below[LANES-1]};
  reg above_begins, wrap_above, begins_here, wrap, moved, at_top;
  integer lane;

  always @* begin
    present = at_top ? top_lanes : {LANES{1'b1}};
    {begins_here, wrap} = {above_begins, wrap_above};
    for (lane = LANES - 1; lane >= 0; lane = lane - 1) begin
      if (begins_here) wrap = shifted[lane+1] && fields[lane*FIELD+PATTERN_BITS+1];
      if (cut_short && at_top && (lane == LANES - 1 || !present[(lane+1)%LANES])) wrap = 0;
      begins_here = !present[lane] || fields[lane*FIELD+PATTERN_BITS];
      moved = present[lane] && (begins_here ? wrap : shifted[lane]);
      fitting[lane] = present[lane] && sweep != MOVE && fits[lane];
      kept[lane] = sweep == NARROW ? moved && fitting[lane] : moved || (sweep == WIDEN && (fitting[lane] || old[lane]));
    end
  end

  wire last_row = row == 0 || (sweep != WIDEN && row <= low && !(wrap && !begins_here));

  // The new candidates name one pattern if no bit is 1 in one of them and 0 in another.
  reg [PATTERN_BITS-1:0] ones, zeros, row_ones, row_zeros;
  reg [    ROW_BITS-1:0] new_low, new_high;
  reg any_kept, any_fitting;
  integer each;

  always @* begin
    {row_ones, row_zeros} = 0;
    for (each = 0; each < LANES; each = each + 1) begin
      row_ones  = row_ones | (fields[each*FIELD+:PATTERN_BITS] & {PATTERN_BITS{kept[each]}});
      row_zeros = row_zeros | (~fields[each*FIELD+:PATTERN_BITS] & {PATTERN_BITS{kept[each]}});
    end
  end

  // At the start of a step and after each sweep, this chooses the next sweep, or ends the step.
  wire recalls = step && mode == RECALL;
  wire searches = heard && known && !no_places;
  wire starts = recalls && (searches || !lost);
  wire retries = state == JUDGE && (sweep == NARROW ? !any_kept : sweep == WIDEN && !any_fitting && !lost);
  wire [1:0] next_sweep = state == JUDGE ? sweep + 1'b1 : !searches ? MOVE : lost ? WIDEN : NARROW;
  wire from_top = next_sweep == WIDEN || high == top_row;
  wire judged = (state == JUDGE && !retries) || (recalls && !starts);
  wire fitted = state == JUDGE && any_kept && (sweep == NARROW || (sweep == WIDEN && lost));

  always @(posedge clk) begin
    ahead_row <= starts || retries ? (from_top ? top_row : high + 1'b1) : ahead_row - 1'b1;
    ahead_counts <= !lost && ahead_row >= low && ahead_row <= high;
    {row, read_row, old} <= {read_row, ahead_row, below};
    at_top <= read_row == top_row;

    if (starts || retries) sweep <= next_sweep;
    if (state == FILL) begin
      {above_begins, wrap_above} <= 2'b10;
      {ones, zeros, any_kept, any_fitting} <= 0;
    end else if (sweeping) begin
      {above_begins, wrap_above} <= {begins_here, wrap};
      {ones, zeros} <= {ones | row_ones, zeros | row_zeros};
      {any_kept, any_fitting} <= {any_kept || kept != 0, any_fitting || fitting != 0};
      if (!any_kept) new_high <= row;
      if (kept != 0) new_low <= row;
    end

    if (rst || (step && mode != RECALL)) {bank, lost} <= 2'b01;
    else if (state == JUDGE && !retries) {bank, lost, low, high} <= {!bank, !any_kept, new_low, new_high};
  end

  // Each of the last WINDOW frames is a voter, and each that fitted gives a vote. With RECOVERS, enough votes among
  // the last three also suffice.
  reg  [   WINDOW-1:0] history;
  wire [     WINDOW:0] next_history = {history, fitted};
  reg  [VOTE_BITS-1:0] votes, voters;
  wire [   WINDOW+2:0] latest = {3'b000, history};
  wire [VOTE_BITS+1:0] heard_so_far = {2'b00, voters};
  wire [          1:0] recent_votes = {1'b0, latest[0]} + {1'b0, latest[1]} + {1'b0, latest[2]};
  wire [          1:0] recent_voters = heard_so_far > 3 ? 2'd3 : heard_so_far[1:0];
  wire enough, enough_recent;
  wire sure = (enough || (RECOVERS != 0 && enough_recent)) && latest[1:0] != 0;
  wire unused_latest = &latest;

  always @(posedge clk)
    if (rst || (step && mode != RECALL)) {history, votes, voters} <= 0;
    else if (judged && heard) begin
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
  assign content = mode != RECALL ? BLANK : lost || !sure ? UNKNOWN : (ones & zeros) != 0 ? AMBIGUOUS :
      ones == PATTERNS[PATTERN_BITS-1:0] ? UNKNOWN : ones == END_PATTERN[PATTERN_BITS-1:0] ? END : FRAME;

  always @(posedge clk)
    if (rst) state <= IDLE;
    else
      case (state)
        IDLE: if (step) state <= starts ? FILL : VERDICT;
        FILL: state <= ALIGN;
        ALIGN: state <= SWEEP;
        SWEEP: if (last_row) state <= JUDGE;
        JUDGE: state <= retries ? FILL : VERDICT;
        default: state <= IDLE;
      endcase
endmodule
