// Chooses an answer from the costs, in passes down the rows. The first finds the least total, and in the last the
// places within SLACK of it vote. A place's total is its cost plus the EDGE costs of the later places of its sequence.
// A pass takes a cycle for each row, log2(LANES) + 7 more, and those in which the vote is busy.
`default_nettype none
module tapline_ranking #(
    parameter integer LANES = 1,
    parameter integer PLACES = 32,
    parameter integer ROW_BITS = 5,
    parameter integer COST_BITS = 28,
    parameter integer REPLIES = 33,  // With none and the end marker.
    parameter integer FRAME_REPLIES = 31,
    parameter integer REPLY_BITS = 6,
    parameter integer LABELLED = 0,
    parameter integer EDGE = 0,
    parameter integer SLACK = 0,
    parameter integer NEIGHBOURS = 1,
    parameter integer FORECAST = 0,
    parameter integer SHARE = 8,
    parameter integer LIMIT = 0
) (
    input  wire                        clk,
    input  wire                        rst,
    // `start` is high in the cycle before the work, and `done` in its last.
    input  wire                        start,
    output wire                        done,
    input  wire [        ROW_BITS-1:0] top_row,
    input  wire [           LANES-1:0] top_lanes,
    input  wire [       COST_BITS-1:0] allowance,
    // A row lands in the cycle after it is read. It reads the costs two rows behind the places.
    output wire                        place_read,
    output reg  [        ROW_BITS-1:0] place_row,
    input  wire [           LANES-1:0] is_first,
    input  wire [LANES*REPLY_BITS-1:0] replies,
    output wire                        cost_read,
    output reg  [        ROW_BITS-1:0] cost_row,
    input  wire [ LANES*COST_BITS-1:0] costs,
    // Afterwards it says which places of `track_row` are cheapest, in the next cycle.
    input  wire [        ROW_BITS-1:0] track_row,
    output wire [           LANES-1:0] is_cheapest,
    // What it found. With `use_neighbours`, each `next_neighbour` gives one more of the nearest replies, and for a
    // FORECAST by changes that place's key. A peek wants a frame, even where an end fits exactly.
    input  wire                        is_peek,
    output wire                        found,
    output wire                        accepted,
    output wire [      REPLY_BITS-1:0] winner,
    output reg  [       COST_BITS-1:0] best,
    output reg  [       COST_BITS-1:0] wrap,  // The least cost of a sequence's last place.
    output wire                        use_neighbours,
    output wire [      REPLY_BITS-1:0] neighbour,
    output wire [      REPLY_BITS-1:0] neighbour_key,
    input  wire                        next_neighbour
);
  localparam [2:0] IDLE = 0, RANK = 1, EMPTY = 2, VOTE = 3, MERGE = 4;
  localparam [COST_BITS-1:0] CEILING = {COST_BITS{1'b1}};
  localparam integer ENTRY = COST_BITS + REPLY_BITS;
  // Labels change seldom, so the vote can visit every run of them, and empty its tallies in the first pass. In a
  // series each place has another reply. The vote then visits only the voters, and needs a pass to EMPTY theirs.
  localparam RUNS = LABELLED != 0 || LANES == 1;
  localparam FINDS_NEAREST = NEIGHBOURS > 1 || FORECAST != 0, BY_CHANGES = FORECAST == 2;

  function is_frame(input [REPLY_BITS-1:0] reply);
    is_frame = {1'b0, reply} + 1'b1 <= FRAME_REPLIES[REPLY_BITS:0];
  endfunction

  // The stages of a row: its places land and are placed in registers, its costs land, it has totals, and the vote takes
  // it and then holds it.
  localparam integer PLACED = 1, TOTALLED = 3, HELD = 5;

  reg  [       2:0] state;
  reg               started;  // Many registers are emptied, so they take `start` a cycle late.
  reg               is_reading;
  reg  [TOTALLED:0] has_row;  // By stage.
  reg  [    HELD:0] has_bottom_row;
  wire              busy, pass_done, merged, unused_flag;
  wire              advance = !busy;
  wire              pass_start = start || (pass_done && state != VOTE);
  wire              has_totals = has_row[TOTALLED];

  assign place_read = is_reading && advance;
  assign cost_read = has_row[PLACED] && advance;
  assign done = FINDS_NEAREST ? merged : pass_done && state == VOTE;

  always @(posedge clk) begin
    started <= start;
    if (pass_start || place_read) place_row <= pass_start ? top_row : place_row - 1'b1;
    is_reading <= !rst && (pass_start || (is_reading && !(advance && place_row == 0)));
    if (rst || advance) has_row <= rst ? 0 : {has_row[TOTALLED-1:0], is_reading};
    if (rst || advance) has_bottom_row <= rst ? 0 : {has_bottom_row[HELD-1:0], is_reading && place_row == 0};

    if (rst || done) state <= IDLE;
    else if (start) state <= RANK;
    else if (pass_done) state <= state == VOTE ? MERGE : state == RANK && !RUNS ? EMPTY : VOTE;
  end

  reg                         above_is_first;
  reg  [           LANES-1:0] placed_is_first, placed_present, costed_present, present, costed_is_last, is_last;
  reg  [        ROW_BITS-1:0] total_row;
  reg  [ LANES*COST_BITS-1:0] tails_from_top, totals;
  reg  [LANES*REPLY_BITS-1:0] placed_replies, costed_replies, total_replies;
  reg  [         COST_BITS:0] dearest_voter;
  wire [             LANES:0] has_end_below = {above_is_first, placed_is_first | ~placed_present};
  wire [           LANES-1:0] is_last_from_top, voters, equals_best;
  wire [ LANES*COST_BITS-1:0] next_tails, next_totals;
  wire [     LANES*ENTRY-1:0] entries;

  tapline_edge_costs #(.LANES(LANES), .COST_BITS(COST_BITS), .EDGE(EDGE)) edges_after (
      .clk(clk), .step(advance), .restart(is_last_from_top), .costs(next_tails));
  tapline_stages #(.STAGES($clog2(LANES) + 1)) drain (
      .clk(clk), .rst(rst), .in_valid(has_bottom_row[HELD] && advance), .in(1'b0), .out_valid(pass_done),
      .out(unused_flag));

  genvar lane;
  generate
    for (lane = 0; lane < LANES; lane = lane + 1) begin : each
      wire [  COST_BITS:0] sum =
          {1'b0, costs[lane*COST_BITS+:COST_BITS]} + {1'b0, tails_from_top[(LANES-1-lane)*COST_BITS+:COST_BITS]};
      wire [COST_BITS-1:0] total = totals[lane*COST_BITS+:COST_BITS];

      assign is_last_from_top[LANES-1-lane] = has_end_below[lane+1];
      assign next_totals[lane*COST_BITS+:COST_BITS] = sum[COST_BITS] ? CEILING : sum[COST_BITS-1:0];
      assign equals_best[lane] = total == best;
      assign voters[lane] = total != CEILING && (SLACK == 0 ? equals_best[lane] : {1'b0, total} <= dearest_voter);
      // After the first pass, the tree finds `wrap`.
      assign entries[lane*ENTRY+:ENTRY] =
          {state == RANK || is_last[lane] ? total : CEILING, total_replies[lane*REPLY_BITS+:REPLY_BITS]};
    end
  endgenerate

  always @(posedge clk)
    if (advance) begin
      cost_row <= has_row[PLACED] ? cost_row - 1'b1 : top_row;
      placed_is_first <= is_first;
      placed_replies <= replies;
      placed_present <= has_row[PLACED] ? {LANES{1'b1}} : top_lanes;
      above_is_first <= !has_row[PLACED] || has_end_below[0];

      costed_present <= placed_present;
      costed_is_last <= has_end_below[LANES:1];
      costed_replies <= placed_replies;
      tails_from_top <= next_tails;

      present <= costed_present;
      is_last <= costed_is_last;
      total_replies <= costed_replies;
      totals <= next_totals;
      total_row <= has_totals ? total_row - 1'b1 : top_row;
    end

  // The last pass leaves these bits right.
  tapline_ram #(.WIDTH(LANES), .ROWS((PLACES + LANES - 1) / LANES), .ROW_BITS(ROW_BITS)) leaders (
      .clk(clk), .rst(rst), .write(has_totals), .write_row(total_row), .write_word(1'b0), .write_data(equals_best),
      .read(1'b1), .read_row(track_row), .read_word(1'b0), .read_data(is_cheapest));

  reg  [REPLY_BITS-1:0] best_reply;  // Of the newest place whose total is `best`.
  wire [ COST_BITS-1:0] row_best;
  wire [REPLY_BITS-1:0] row_reply;
  wire                  has_row_best;
  wire [ COST_BITS+2:0] slack = {3'b0, best} * SLACK[2:0];
  wire                  unused = &slack[1:0];

  assign found = best != CEILING;

  tapline_least #(.COUNT(LANES), .BITS(ENTRY), .KEY_BITS(COST_BITS)) cheapest (
      .clk(clk), .rst(rst), .in_valid(has_totals), .entries(entries), .out_valid(has_row_best),
      .least({row_best, row_reply}));
  tapline_reply_vote #(
      .LANES(LANES), .RUNS(RUNS ? 1 : 0), .PLACES(PLACES), .REPLIES(REPLIES), .REPLY_BITS(REPLY_BITS)
  ) vote (
      .clk(clk), .rst(rst), .start(started), .clear(state != VOTE),
      .visited(!has_totals ? {LANES{1'b0}} : RUNS ? present : state == RANK ? {LANES{1'b0}} : voters), .voters(voters),
      .replies(total_replies), .busy(busy), .winner(winner));

  always @(posedge clk) begin
    dearest_voter <= {1'b0, best} + slack[COST_BITS+2:2];
    if (started) begin
      best <= CEILING;
      best_reply <= 0;
    end else if (has_row_best && state == RANK && row_best < best) begin
      best <= row_best;
      best_reply <= row_reply;
    end
    if (started) wrap <= CEILING;
    else if (has_row_best && state == VOTE && row_best < wrap) wrap <= row_best;
  end

  generate
    if (LABELLED == 0) begin : by_allowance
      reg  is_cheap_enough;
      wire unused_rivals = &{best_reply, SHARE, LIMIT};
      always @(posedge clk) is_cheap_enough <= best <= allowance;
      assign accepted = is_cheap_enough;
    end else if (LIMIT[COST_BITS-1:0] == CEILING) begin : accepts_all
      wire unused_rivals = &{best_reply, allowance, SHARE};
      assign accepted = 1;
    end else begin : by_rival
      // The rival is the least total of a place with another reply.
      wire [LANES*COST_BITS-1:0] others;
      wire [      COST_BITS-1:0] row_rival;
      reg  [      COST_BITS-1:0] rival;
      wire [      COST_BITS+4:0] shared = {5'b0, rival} * SHARE[4:0];
      reg  [        COST_BITS:0] bound;
      reg                        is_cheap_enough;
      wire                       unused_valid;
      wire                       unused_bits = &shared[3:0];

      for (lane = 0; lane < LANES; lane = lane + 1) begin : each
        assign others[lane*COST_BITS+:COST_BITS] =
            total_replies[lane*REPLY_BITS+:REPLY_BITS] != best_reply ? totals[lane*COST_BITS+:COST_BITS] : CEILING;
      end
      tapline_least #(.COUNT(LANES), .BITS(COST_BITS), .KEY_BITS(COST_BITS)) cheapest_other (
          .clk(clk), .rst(rst), .in_valid(has_totals), .entries(others), .out_valid(unused_valid), .least(row_rival));

      always @(posedge clk) begin
        if (started) rival <= CEILING;
        else if (has_row_best && state == VOTE && row_rival < rival) rival <= row_rival;
        bound  <= {1'b0, allowance} + shared[COST_BITS+4:4];
        is_cheap_enough <= {1'b0, best} <= bound;
      end
      assign accepted = is_cheap_enough;
    end

    if (FINDS_NEAREST) begin : means
      // A place's key is the reply of the place before. For lane 0 that is in the row below, one stage behind.
      localparam integer KEPT_BITS = BY_CHANGES ? 2 * REPLY_BITS : REPLY_BITS;
      wire [(LANES+1)*REPLY_BITS-1:0] keys = {total_replies, costed_replies[LANES*REPLY_BITS-1-:REPLY_BITS]};
      reg  [               LANES-1:0] costed_is_first, total_is_first;
      wire [               LANES-1:0] usable;
      wire [     LANES*KEPT_BITS-1:0] kept;
      wire [           KEPT_BITS-1:0] chosen;
      wire                            has_enough;
      wire                            is_needed = is_frame(winner) ? BY_CHANGES : best != 0 || is_peek;

      always @(posedge clk) if (advance) costed_is_first <= placed_is_first;
      always @(posedge clk) if (advance) total_is_first <= costed_is_first;
      for (lane = 0; lane < LANES; lane = lane + 1) begin : each
        wire [REPLY_BITS-1:0] key = keys[lane*REPLY_BITS+:REPLY_BITS], reply = keys[(lane+1)*REPLY_BITS+:REPLY_BITS];
        wire [2*REPLY_BITS-1:0] both = {key, reply};
        wire unused_key = &both;

        assign usable[lane] = is_frame(reply) && (!BY_CHANGES || (!total_is_first[lane] && is_frame(key)));
        assign kept[lane*KEPT_BITS+:KEPT_BITS] = both[KEPT_BITS-1:0];
      end
      tapline_nearest #(
          .LANES(LANES), .NEIGHBOURS(NEIGHBOURS), .ROW_BITS(ROW_BITS), .COST_BITS(COST_BITS), .REPLY_BITS(KEPT_BITS)
      ) nearest (
          .clk(clk), .rst(rst), .start(started), .insert(has_totals && advance && state == RANK), .usable(usable),
          .totals(totals), .replies(kept), .merge(pass_done && state == VOTE), .merged(merged), .has_enough(has_enough),
          .neighbour(chosen), .next_neighbour(next_neighbour));
      assign neighbour = chosen[REPLY_BITS-1:0];
      assign neighbour_key = chosen[KEPT_BITS-1-:REPLY_BITS];
      assign use_neighbours =
          FRAME_REPLIES > 0 && has_enough && ((NEIGHBOURS > 1 && best != 0) || (FORECAST != 0 && is_needed));
    end else begin : only_votes
      wire unused_neighbours = &{next_neighbour, is_peek, FRAME_REPLIES, BY_CHANGES};
      assign merged = 0;
      assign use_neighbours = 0;
      assign neighbour = 0;
      assign neighbour_key = 0;
    end
  endgenerate
endmodule
`default_nettype wire
