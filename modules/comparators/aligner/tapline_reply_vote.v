// Counts the votes of places for their replies, from the top lane of each row down. It handles one group of places
// in a cycle, and is `busy` while the row that it holds has more. With RUNS, neighbours with one reply are a group,
// and otherwise each place is. The winner is the reply that first reached the highest count.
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

  reg [LANES-1:0] pending, held_voters, like_above, group;
  reg [LANES*REPLY_BITS-1:0] held_replies;
  reg [REPLY_BITS-1:0] reply;
  reg [VOTE_BITS-1:0] votes;
  reg found, in_group;
  integer lane, each;

  always @* begin
    reply = held_replies[REPLY_BITS-1:0];
    votes = 0;
    found = 0;
    in_group = 0;
    for (lane = LANES - 1; lane >= 0; lane = lane - 1) begin
      if (pending[lane] && !found) reply = held_replies[lane*REPLY_BITS+:REPLY_BITS];
      in_group = (pending[lane] && !found) || (RUNS != 0 && in_group && like_above[lane]);
      found = found || pending[lane];
      group[lane] = in_group;
      votes = votes + {{VOTE_BITS - 1{1'b0}}, in_group && held_voters[lane]};
    end
  end

  assign busy = LANES > 1 && (pending & ~group) != 0;

  always @(posedge clk) begin
    pending <= rst ? 0 : busy ? pending & ~group : visited;
    if (!busy) begin
      held_voters  <= voters;
      held_replies <= replies;
      for (each = 0; each < LANES; each = each + 1)
        like_above[each] <= replies[each*REPLY_BITS+:REPLY_BITS] == replies[(each+1)%LANES*REPLY_BITS+:REPLY_BITS];
    end
  end

  // A group's tally is read in one cycle, and written in the next.
  reg counts, repeats;
  reg [REPLY_BITS-1:0] counted_reply;
  reg [VOTE_BITS-1:0] counted_votes, last_tally, most;
  wire [VOTE_BITS-1:0] read_tally;
  wire [VOTE_BITS-1:0] tally = clears ? 0 : (repeats ? last_tally : read_tally) + counted_votes;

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
