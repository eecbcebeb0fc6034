// Chooses an answer from the costs, in passes down the rows. The first finds the least total, and in the last the
// places is_cheap_enough SLACK of it vote. A place's total is its cost plus the EDGE costs of the later places of its sequence.
// A pass takes a cycle for each row, log2(LANES) + 4 more, and those in which the vote is busy.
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
    // The row that it reads is there from the cycle after `descends`.
    output wire                        descends,
    output reg  [        ROW_BITS-1:0] row,
    input  wire [ LANES*COST_BITS-1:0] costs,
    input  wire [           LANES-1:0] begins,
    input  wire [LANES*REPLY_BITS-1:0] replies,
    // Afterwards it says which places of `track_row` are cheapest, in the next cycle.
    input  wire [        ROW_BITS-1:0] track_row,
    output wire [           LANES-1:0] is_cheapest,
    // What it found. If it `averages`, each `next_neighbour` gives one more of the nearest replies, and
    // for a FORECAST by changes that place's key. A step that `peeks` wants a frame, even where an end fits exactly.
    input  wire                        peeks,
    output wire                        found,
    output wire                        accepted,
    output wire [      REPLY_BITS-1:0] winner,
    output reg  [       COST_BITS-1:0] best,
    output reg  [       COST_BITS-1:0] wrap,  // The least cost of a sequence's last place.
    output wire                        averages,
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

  reg  [         2:0] state;
  reg                 descending;
  wire                busy, passed, merged, unused_flag;
  wire                moves = !busy;
  wire                begins_pass = start || (passed && state != VOTE);

  assign descends = descending && moves;
  assign done = FINDS_NEAREST ? merged : passed && state == VOTE;

  always @(posedge clk) begin
    row <= begins_pass ? top_row : row - {{ROW_BITS - 1{1'b0}}, descends};
    descending <= !rst && (begins_pass || (descending && !(moves && row == 0)));

    if (rst || done) state <= IDLE;
    else if (start) state <= RANK;
    else if (passed) state <= state == VOTE ? MERGE : state == RANK && !RUNS ? EMPTY : VOTE;
  end

  // A row lands, is totalled in the next cycle, and is with the vote in the third.
  reg landing, above_begins, totalled;
  reg [2:0] at_bottom;  // By stage.
  reg [LANES-1:0] landed_present, present, is_last;
  reg [ROW_BITS-1:0] total_row;
  reg [LANES*COST_BITS-1:0] totals;
  reg [LANES*REPLY_BITS-1:0] total_replies;
  reg [COST_BITS:0] dearest_voter;
  wire [LANES:0] ends_below = {above_begins, begins | ~landed_present};
  wire [LANES-1:0] last_from_top, voters, equals_best;
  wire [LANES*COST_BITS-1:0] tails_from_top, landed_totals;
  wire [LANES*ENTRY-1:0] entries;

  tapline_edge_costs #(.LANES(LANES), .COST_BITS(COST_BITS), .EDGE(EDGE)) edges_after (
      .clk(clk), .step(moves), .restarts(last_from_top), .costs(tails_from_top));
  tapline_stages #(.STAGES($clog2(LANES) + 1)) drain (
      .clk(clk), .rst(rst), .in_valid(at_bottom[2] && moves), .in(1'b0), .out_valid(passed), .out(unused_flag));

  genvar lane;
  generate
    for (lane = 0; lane < LANES; lane = lane + 1) begin : each
      wire [  COST_BITS:0] sum =
          {1'b0, costs[lane*COST_BITS+:COST_BITS]} + {1'b0, tails_from_top[(LANES-1-lane)*COST_BITS+:COST_BITS]};
      wire [COST_BITS-1:0] landed_total = sum[COST_BITS] ? CEILING : sum[COST_BITS-1:0];
      wire [COST_BITS-1:0] total = totals[lane*COST_BITS+:COST_BITS];

      assign last_from_top[LANES-1-lane] = ends_below[lane+1];
      assign landed_totals[lane*COST_BITS+:COST_BITS] = landed_total;
      assign equals_best[lane] = total == best;
      assign voters[lane] = total != CEILING && (SLACK == 0 ? equals_best[lane] : {1'b0, total} <= dearest_voter);
      // After the first pass, the tree finds `wrap`.
      assign entries[lane*ENTRY+:ENTRY] =
          {state == RANK || is_last[lane] ? total : CEILING, total_replies[lane*REPLY_BITS+:REPLY_BITS]};
    end
  endgenerate

  always @(posedge clk) begin
    if (rst) begin
      landing   <= 0;
      totalled  <= 0;
      at_bottom <= 0;
    end else if (moves) begin
      landing   <= descending;
      totalled  <= landing;
      at_bottom <= {at_bottom[1:0], descending && row == 0};
    end
    if (moves) begin
      landed_present <= landing ? {LANES{1'b1}} : top_lanes;
      above_begins <= !landing || ends_below[0];
      present <= landed_present;
      is_last <= ends_below[LANES:1];
      totals <= landed_totals;
      total_replies <= replies;
      total_row <= totalled ? total_row - 1'b1 : top_row;
    end
  end

  // The last pass leaves these bits right.
  tapline_ram #(.WIDTH(LANES), .ROWS((PLACES + LANES - 1) / LANES), .ROW_BITS(ROW_BITS)) leaders (
      .clk(clk), .rst(rst), .write(totalled), .write_row(total_row), .write_word(1'b0), .write_data(equals_best),
      .read(1'b1), .read_row(track_row), .read_word(1'b0), .read_data(is_cheapest));

  reg  [REPLY_BITS-1:0] best_reply;  // Of the newest place whose total is `best`.
  wire [ COST_BITS-1:0] row_best;
  wire [REPLY_BITS-1:0] row_reply;
  wire                  ranked;
  wire [ COST_BITS+2:0] slack = {3'b0, best} * SLACK[2:0];
  wire                  unused = &slack[1:0];

  assign found = best != CEILING;

  tapline_least #(.COUNT(LANES), .BITS(ENTRY), .KEY_BITS(COST_BITS)) cheapest (
      .clk(clk), .rst(rst), .in_valid(totalled), .entries(entries), .out_valid(ranked), .least({row_best, row_reply}));
  tapline_reply_vote #(
      .LANES(LANES), .RUNS(RUNS ? 1 : 0), .PLACES(PLACES), .REPLIES(REPLIES), .REPLY_BITS(REPLY_BITS)
  ) vote (
      .clk(clk), .rst(rst), .start(start), .clears(state != VOTE),
      .visited(!totalled ? {LANES{1'b0}} : RUNS ? present : state == RANK ? {LANES{1'b0}} : voters), .voters(voters),
      .replies(total_replies), .busy(busy), .winner(winner));

  always @(posedge clk) begin
    dearest_voter <= {1'b0, best} + slack[COST_BITS+2:2];
    if (start) begin
      best <= CEILING;
      best_reply <= 0;
    end else if (ranked && state == RANK && row_best < best) begin
      best <= row_best;
      best_reply <= row_reply;
    end
    if (start) wrap <= CEILING;
    else if (ranked && state == VOTE && row_best < wrap) wrap <= row_best;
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
      wire                       unused_ranked;
      wire                       unused_bits = &shared[3:0];

      for (lane = 0; lane < LANES; lane = lane + 1) begin : each
        assign others[lane*COST_BITS+:COST_BITS] =
            total_replies[lane*REPLY_BITS+:REPLY_BITS] != best_reply ? totals[lane*COST_BITS+:COST_BITS] : CEILING;
      end
      tapline_least #(.COUNT(LANES), .BITS(COST_BITS), .KEY_BITS(COST_BITS)) cheapest_other (
          .clk(clk), .rst(rst), .in_valid(totalled), .entries(others), .out_valid(unused_ranked), .least(row_rival));

      always @(posedge clk) begin
        if (start) rival <= CEILING;
        else if (ranked && state == VOTE && row_rival < rival) rival <= row_rival;
        bound  <= {1'b0, allowance} + shared[COST_BITS+4:4];
        is_cheap_enough <= {1'b0, best} <= bound;
      end
      assign accepted = is_cheap_enough;
    end

    if (FINDS_NEAREST) begin : means
      // A place's key is the reply of the place before. For lane 0 that is in the row below, which is landing.
      localparam integer KEPT_BITS = BY_CHANGES ? 2 * REPLY_BITS : REPLY_BITS;
      wire [(LANES+1)*REPLY_BITS-1:0] keys = {total_replies, replies[LANES*REPLY_BITS-1-:REPLY_BITS]};
      reg  [               LANES-1:0] total_begins;
      wire [               LANES-1:0] usable;
      wire [     LANES*KEPT_BITS-1:0] kept;
      wire [           KEPT_BITS-1:0] chosen;
      wire                            enough;
      wire                            needs_them = is_frame(winner) ? BY_CHANGES : best != 0 || peeks;

      always @(posedge clk) if (moves) total_begins <= begins;
      for (lane = 0; lane < LANES; lane = lane + 1) begin : each
        wire [REPLY_BITS-1:0] key = keys[lane*REPLY_BITS+:REPLY_BITS], reply = keys[(lane+1)*REPLY_BITS+:REPLY_BITS];
        wire [2*REPLY_BITS-1:0] both = {key, reply};
        wire unused_key = &both;

        assign usable[lane] = is_frame(reply) && (!BY_CHANGES || (!total_begins[lane] && is_frame(key)));
        assign kept[lane*KEPT_BITS+:KEPT_BITS] = both[KEPT_BITS-1:0];
      end
      tapline_nearest #(
          .LANES(LANES), .NEIGHBOURS(NEIGHBOURS), .ROW_BITS(ROW_BITS), .COST_BITS(COST_BITS), .REPLY_BITS(KEPT_BITS)
      ) nearest (
          .clk(clk), .rst(rst), .start(start), .inserts(totalled && moves && state == RANK), .usable(usable),
          .totals(totals), .replies(kept), .merge(passed && state == VOTE), .merged(merged), .enough(enough),
          .neighbour(chosen), .next_neighbour(next_neighbour));
      assign neighbour = chosen[REPLY_BITS-1:0];
      assign neighbour_key = chosen[KEPT_BITS-1-:REPLY_BITS];
      assign averages = FRAME_REPLIES > 0 && enough && ((NEIGHBOURS > 1 && best != 0) || (FORECAST != 0 && needs_them));
    end else begin : only_votes
      wire unused_neighbours = &{next_neighbour, peeks, FRAME_REPLIES, BY_CHANGES};
      assign merged = 0;
      assign averages = 0;
      assign neighbour = 0;
      assign neighbour_key = 0;
    end
  endgenerate
endmodule
`default_nettype wire
