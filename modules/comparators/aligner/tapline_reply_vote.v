// Counts the votes of places for their replies, from the top lane of each row down. It handles one group of places
// in a cycle, and is `busy` while the row that it holds has more. With RUNS, neighbours with one reply are a group,
// and otherwise each place is. The winner is the reply that first reached the highest count. It is known
// three cycles after the last group.
`default_nettype none
module tapline_reply_vote #(
    parameter integer LANES = 1,
    parameter integer RUNS = 1,
    parameter integer PLACES = 32,
    parameter integer REPLIES = 33,
    parameter integer REPLY_BITS = 6
) (
    input  wire                        clk,
    input  wire                        rst,
    input  wire                        start,
    input  wire                        clears,  // This pass only empties the tallies that the next will raise.
    // It takes a row on each edge where it is not `busy`. With RUNS, those `visited` are the row's lowest lanes.
    input  wire [           LANES-1:0] visited,
    input  wire [           LANES-1:0] voters,
    input  wire [LANES*REPLY_BITS-1:0] replies,
    output wire                        busy,
    output reg  [      REPLY_BITS-1:0] winner
);
  localparam integer VOTE_BITS = PLACES > 0 ? $clog2(PLACES + 1) : 1;

  // `pending` marks the top lane of each group that is still to be handled.
  reg [LANES-1:0] pending, held_voters, continues, tops, top, group;
  reg [LANES*REPLY_BITS-1:0] held_replies;
  reg [REPLY_BITS-1:0] top_reply;
  reg seen, in_group;
  integer lane, each;

  always @* begin
    tops = visited;
    for (each = 0; each < LANES - 1; each = each + 1)
      if (RUNS != 0 && visited[each+1])
        tops[each] = replies[each*REPLY_BITS+:REPLY_BITS] != replies[(each+1)*REPLY_BITS+:REPLY_BITS];
  end

  always @* begin
    top_reply = 0;
    seen = 0;
    in_group = 0;
    for (lane = LANES - 1; lane >= 0; lane = lane - 1) begin
      top[lane] = pending[lane] && !seen;
      seen = seen || pending[lane];
      top_reply = top_reply | (held_replies[lane*REPLY_BITS+:REPLY_BITS] & {REPLY_BITS{top[lane] || LANES == 1}});
      in_group = top[lane] || (RUNS != 0 && in_group && continues[lane]);
      group[lane] = in_group;
    end
  end

  assign busy = LANES > 1 && (pending & ~top) != 0;

  reg [LANES-1:0] group_voters;
  reg [REPLY_BITS-1:0] reply;
  reg [VOTE_BITS-1:0] votes;
  reg [1:0] clearing;  // By stage.
  reg found;
  integer voter;

  always @(posedge clk) begin
    pending <= rst ? 0 : busy ? pending & ~top : tops;
    if (!busy) begin
      held_voters <= voters;
      held_replies <= replies;
      continues <= ~tops;
    end
    found <= seen;
    reply <= top_reply;
    group_voters <= group & held_voters;
    clearing <= {clearing[0], clears};
  end

  always @* begin
    votes = 0;
    for (voter = 0; voter < LANES; voter = voter + 1) votes = votes + {{VOTE_BITS - 1{1'b0}}, group_voters[voter]};
  end

  // A group's tally is read in one cycle, and written in the next.
  reg counts, repeats;
  reg [REPLY_BITS-1:0] counted_reply;
  reg [VOTE_BITS-1:0] counted_votes, last_tally, most;
  wire [VOTE_BITS-1:0] read_tally;
  wire [VOTE_BITS-1:0] tally = clearing[1] ? 0 : (repeats ? last_tally : read_tally) + counted_votes;

  tapline_ram #(.WIDTH(VOTE_BITS), .ROWS(REPLIES), .ROW_BITS(REPLY_BITS)) tallies (
      .clk(clk), .rst(rst), .write(counts), .write_row(counted_reply), .write_word(1'b0), .write_data(tally),
      .read(found), .read_row(reply), .read_word(1'b0), .read_data(read_tally));

  always @(posedge clk) begin
    counts <= found;
    repeats <= counts && reply == counted_reply;
    counted_reply <= reply;
    counted_votes <= votes;
    last_tally <= tally;
    if (start) begin
      most   <= 0;
      winner <= 0;
    end else if (counts && tally > most) begin
      most   <= tally;
      winner <= counted_reply;
    end
  end
endmodule
`default_nettype wire
