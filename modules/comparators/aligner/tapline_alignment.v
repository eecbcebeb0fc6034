// The cost of every place, by the rule in docs/aligner.md. A sweep handles one frame of the cue, in three passes. The
// first goes up the places and renews their costs. The second goes down and finds the cheapest. In the third, those
// within SLACK of it vote. A place's total is its cost plus the EDGE costs of the later places of its sequence.
module tapline_alignment #(
    parameter integer PLACES = 32,
    parameter integer ROW_BITS = 5,
    parameter integer COST_BITS = 28,
    parameter integer REPLIES = 33,  // With none and the end marker.
    parameter integer FRAME_REPLIES = 31,
    parameter integer REPLY_BITS = 6,
    parameter integer LABELLED = 0,
    parameter integer WARP = 1,
    parameter integer EDGE = 0,
    parameter integer FORGET = 4,
    parameter integer SLACK = 0,
    parameter integer NEIGHBOURS = 1,
    parameter integer SHARE = 8,
    parameter integer LIMIT = 0
) (
    input  wire                  clk,
    input  wire                  rst,
    // `start` is high for one cycle. The next three inputs hold until `done`.
    input  wire                  start,
    input  wire                  fresh,  // This is the cue's first sweep.
    input  wire [           1:0] held,
    input  wire [  ROW_BITS-1:0] top_row,
    output wire                  done,
    // The place in `row` is there from the cycle after `peek`.
    output wire                  peek,
    output reg  [  ROW_BITS-1:0] row,
    input  wire                  keyless,
    input  wire                  begins,
    input  wire [REPLY_BITS-1:0] reply,
    // These are as in tapline_cue_distance.
    input  wire                  last_word,
    output wire                  measures,
    output reg                   of_motion,
    output wire                  has_slope,
    input  wire [ COST_BITS-1:0] distance,
    // Between sweeps, tapline_track may read the places from the top down, and is told which are cheapest.
    input  wire                  track_reads,
    input  wire [  ROW_BITS-1:0] track_row,
    output wire                  leads,
    // What the last sweep found. If it `averages`, each `next_neighbour` gives one more of the nearest replies.
    output wire                  found,
    output reg                   accepted,
    output reg  [REPLY_BITS-1:0] winner,
    output wire                  averages,
    output wire [REPLY_BITS-1:0] neighbour,
    input  wire                  next_neighbour
);
  localparam [2:0] IDLE = 0, MEASURE = 1, DRAIN = 2, RANK = 3, VOTE = 4, DONE = 5;
  localparam [COST_BITS-1:0] CEILING = {COST_BITS{1'b1}};
  localparam integer VOTE_BITS = PLACES > 0 ? $clog2(PLACES + 1) : 1;

  function [COST_BITS-1:0] plus(input [COST_BITS-1:0] a, input [COST_BITS-1:0] b);
    reg [COST_BITS:0] sum;
    begin
      sum  = {1'b0, a} + {1'b0, b};
      plus = sum[COST_BITS] ? CEILING : sum[COST_BITS-1:0];
    end
  endfunction

  function [COST_BITS-1:0] least(input [COST_BITS-1:0] a, input [COST_BITS-1:0] b);
    least = a < b ? a : b;
  endfunction

  function [COST_BITS-1:0] kept(input [COST_BITS-1:0] cost);
    kept = FORGET == 0 ? cost : cost - (cost >> FORGET);
  endfunction

  reg [2:0] state;
  wire [1:0] unused_bits;
  reg       at_top, descending;
  wire      measured = measures && last_word;
  wire      drained, descended;
  wire      descends = drained || (state == RANK && descended);

  assign {measures, done} = {state == MEASURE, state == DONE};
  assign peek = (measured && !at_top) || descending;

  tapline_stages #(.STAGES(7)) drain (
      .clk(clk), .rst(rst), .in_valid(measured && at_top), .in(1'b0), .out_valid(drained), .out(unused_bits[0]));
  tapline_stages #(.STAGES(3)) descent (
      .clk(clk), .rst(rst), .in_valid(descending && row == 0), .in(1'b0), .out_valid(descended), .out(unused_bits[1]));

  always @(posedge clk) begin
    if (start) {row, at_top, of_motion} <= 1;
    else if (measured) {row, at_top, of_motion} <= {row + 1'b1, row == top_row, 1'b0};
    else row <= descends ? top_row : row - {{ROW_BITS - 1{1'b0}}, descending};
    descending <= !rst && (descends || (descending && row != 0));

    if (rst) state <= IDLE;
    else
      case (state)
        IDLE: if (start) state <= MEASURE;
        MEASURE: if (measured && at_top) state <= DRAIN;
        DRAIN: if (drained) state <= RANK;
        RANK: if (descended) state <= VOTE;
        VOTE: if (descended) state <= DONE;
        default: state <= IDLE;
      endcase
  end

  // The first pass. A place's flags wait four cycles, so that its cheapest old cost arrives with its distance.
  reg  last_keyless, last_continued;
  wire continues = !begins && !last_keyless;
  wire due, due_motion, due_keyless, due_begins, due_continues;

  assign has_slope = continues && last_continued;
  always @(posedge clk) if (measured) {last_keyless, last_continued} <= of_motion ? 2'b10 : {keyless, continues};

  tapline_stages #(.BITS(4), .STAGES(4)) flags (
      .clk(clk), .rst(rst), .in_valid(measured), .in({of_motion, keyless, begins, continues}), .out_valid(due),
      .out({due_motion, due_keyless, due_begins, due_continues}));

  reg  [          2:0] renews, motions;  // Bit 0: the old cost arrives. Bit 1: the distance does. Bit 2: write.
  reg  [          1:0] keylesses;
  reg                  first, second, continued;
  reg  [ ROW_BITS-1:0] old_row, new_row;
  reg  [COST_BITS-1:0] below, two_below, wrap, head, way_in, renewed;
  wire [COST_BITS-1:0] cost;
  wire [COST_BITS-1:0] next_head = continued && EDGE != 0 ? plus(head, EDGE[COST_BITS-1:0]) : 0;
  wire [COST_BITS-1:0] warped = plus(first || second ? cost : least(cost, two_below), WARP[COST_BITS-1:0]);
  wire                 reads_old = due && !due_motion;

  tapline_ram #(.WIDTH(COST_BITS), .ROWS(PLACES), .ROW_BITS(ROW_BITS)) costs (
      .clk(clk), .rst(rst), .write(renews[2]), .write_row(new_row), .write_word(1'b0), .write_data(renewed),
      .read(reads_old || descending || track_reads), .read_row(descending ? row : track_reads ? track_row : old_row),
      .read_word(1'b0), .read_data(cost));

  always @(posedge clk) begin
    {renews, motions} <= rst ? 0 : {renews[1:0], reads_old, motions[1:0], due && due_motion};
    keylesses <= {keylesses[0], due_keyless};
    if (reads_old) {first, second, continued} <= {due_begins, first, due_continues};
    if (renews[0]) {below, two_below, head} <= {cost, below, next_head};
    way_in  <= fresh ? next_head : least(first ? wrap : below, warped);
    renewed <= keylesses[1] ? CEILING : plus(kept(way_in), distance);
    old_row <= start ? 0 : old_row + {{ROW_BITS - 1{1'b0}}, reads_old};
    new_row <= start ? 0 : new_row + {{ROW_BITS - 1{1'b0}}, renews[2]};
  end

  // In the downward passes, a place's total is ready one cycle after its data arrives.
  reg [COST_BITS-1:0] tail, total, best, rival;
  reg [REPLY_BITS-1:0] total_reply, best_reply;
  reg landing, is_last, ranks, votes;
  wire [COST_BITS-1:0] landed_total = EDGE == 0 ? cost : plus(cost, tail);

  assign {leads, found} = {landed_total == best, best != CEILING};

  always @(posedge clk) begin
    landing <= !rst && (descending || track_reads);
    {ranks, votes} <= {landing && state == RANK, landing && state == VOTE};
    is_last <= !landing || begins;
    tail <= !landing || begins ? 0 : plus(tail, EDGE[COST_BITS-1:0]);
    {total, total_reply} <= {landed_total, reply};

    if (drained) wrap <= CEILING;
    else if (landing && state == RANK && is_last && cost < wrap) wrap <= cost;

    if (drained) {best, rival, best_reply} <= {CEILING, CEILING, {REPLY_BITS{1'b0}}};
    else if (ranks && total < best) {best, best_reply, rival} <= {total, total_reply, total_reply == best_reply ? rival : best};
    else if (ranks && total < rival && total_reply != best_reply) rival <= total;
  end

  // The second pass empties the tallies that the third will raise.
  reg  [ VOTE_BITS-1:0] last_tally, most;
  reg                   repeats;
  wire [ VOTE_BITS-1:0] read_tally;
  wire [ VOTE_BITS-1:0] tally = (repeats ? last_tally : read_tally) + 1'b1;
  reg  [   COST_BITS:0] dearest_voter;
  wire [ COST_BITS+2:0] slack = {3'b0, best} * SLACK[2:0];
  wire                  near = SLACK == 0 ? total == best : {1'b0, total} <= dearest_voter && total != CEILING;
  wire                  casts = votes && near;
  wire                  unused_slack = &slack[1:0];

  tapline_ram #(.WIDTH(VOTE_BITS), .ROWS(REPLIES), .ROW_BITS(REPLY_BITS)) tallies (
      .clk(clk), .rst(rst), .write(ranks || casts), .write_row(total_reply), .write_word(1'b0),
      .write_data(casts ? tally : {VOTE_BITS{1'b0}}), .read(landing), .read_row(reply), .read_word(1'b0), .read_data(read_tally));

  always @(posedge clk) begin
    {repeats, last_tally} <= {casts && reply == total_reply, tally};
    dearest_voter <= {1'b0, best} + slack[COST_BITS+2:2];
    if (drained) most <= 0;
    else if (casts && tally > most) {most, winner} <= {tally, total_reply};
  end

  generate
    if (LIMIT[COST_BITS-1:0] == CEILING && LABELLED != 0) begin : accepts_all
      wire unused = &{motions, held, SHARE};
      always @(posedge clk) accepted <= 1;
    end else begin : judges
      reg  [COST_BITS-1:0] allowance, earned;
      reg  [  COST_BITS:0] bound;
      wire [COST_BITS+5:0] shared = {6'b0, LABELLED != 0 ? rival : distance} * SHARE[4:0];
      wire [COST_BITS+1:0] doubled = held == 2 ? shared[COST_BITS+4:3] : shared[COST_BITS+5:4];
      wire [COST_BITS-1:0] for_motion = LABELLED != 0 ? 0 : doubled[COST_BITS+:2] != 0 ? CEILING : doubled[COST_BITS-1:0];
      wire unused = &shared[2:0];

      always @(posedge clk) begin
        earned <= held == 0 ? 0 : plus(LIMIT[COST_BITS-1:0], for_motion);
        if (start && fresh) allowance <= 0;
        else if (motions[2]) allowance <= plus(kept(allowance), earned);
        bound <= {1'b0, allowance} + (LABELLED != 0 ? shared[COST_BITS+4:4] : 0);
        accepted <= {1'b0, best} <= bound;
      end
    end

    // The nearest places, cheapest first. Each moves down the list when a cheaper one comes.
    if (NEIGHBOURS > 1 && FRAME_REPLIES > 0) begin : nearest
      localparam integer ENTRY = COST_BITS + REPLY_BITS;
      reg  [    NEIGHBOURS*ENTRY-1:0] list;
      wire [(NEIGHBOURS+1)*ENTRY-1:0] above = {list, total, total_reply};
      wire [            NEIGHBOURS:0] beaten;
      integer entry;
      genvar number;

      assign beaten[0] = 0;
      for (number = 0; number < NEIGHBOURS; number = number + 1) begin : each
        assign beaten[number+1] = total < list[number*ENTRY+REPLY_BITS+:COST_BITS];
      end
      assign averages = best != 0 && list[NEIGHBOURS*ENTRY-1-:COST_BITS] != CEILING;
      assign neighbour = list[REPLY_BITS-1:0];

      always @(posedge clk)
        for (entry = 0; entry < NEIGHBOURS; entry = entry + 1)
          if (drained) list[entry*ENTRY+REPLY_BITS+:COST_BITS] <= CEILING;
          else if (next_neighbour) list[entry*ENTRY+:REPLY_BITS] <= list[(entry+1)%NEIGHBOURS*ENTRY+:REPLY_BITS];
          else if (ranks && total_reply < FRAME_REPLIES[REPLY_BITS-1:0] && beaten[entry+1])
            list[entry*ENTRY+:ENTRY] <= beaten[entry] ? above[entry*ENTRY+:ENTRY] : {total, total_reply};
    end else begin : only_votes
      wire unused = next_neighbour;
      assign {averages, neighbour} = 0;
    end
  endgenerate
endmodule
