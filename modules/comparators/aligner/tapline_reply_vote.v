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
    input  wire                        clear,  // This pass only empties the tallies that the next will raise.
    // A row moves on at each edge where it is not `busy`, and is held after two. With RUNS, those `visited` are the
    // row's lowest lanes.
    input  wire [           LANES-1:0] visited,
    input  wire [           LANES-1:0] voters,
    input  wire [LANES*REPLY_BITS-1:0] replies,
    output wire                        busy,
    output reg  [      REPLY_BITS-1:0] winner
);
  localparam integer VOTE_BITS = PLACES > 0 ? $clog2(PLACES + 1) : 1;

  // A group is known by its top lane. `top` is the one being handled, and those `pending` follow.
  reg  [           LANES-1:0] next_tops, next_voters, held_voters, top, pending;
  reg  [LANES*REPLY_BITS-1:0] next_replies, held_replies;
  reg                         has_pending;
  wire [           LANES-1:0] tops, has_higher, group;
  wire [           LANES-1:0] waiting = busy ? pending : next_tops;
  wire [      REPLY_BITS-1:0] top_reply;

  assign busy = LANES > 1 && has_pending;

  genvar lane;
  generate
    for (lane = 0; lane < LANES; lane = lane + 1) begin : each
      localparam integer ABOVE = (lane + 1) % LANES;
      wire is_like_above = RUNS != 0 && lane + 1 < LANES && visited[ABOVE] &&
          replies[lane*REPLY_BITS+:REPLY_BITS] == replies[ABOVE*REPLY_BITS+:REPLY_BITS];

      assign tops[lane] = visited[lane] && !is_like_above;
      assign has_higher[lane] = waiting >> (lane + 1) != 0;
      assign group[lane] = RUNS != 0 ? top >> lane != 0 && pending >> lane == 0 : top[lane];
    end
  endgenerate

  tapline_select #(.FIELDS(LANES), .BITS(REPLY_BITS)) top_lane (.select(top), .in(held_replies), .out(top_reply));

  always @(posedge clk) begin
    if (rst || !busy) next_tops <= rst ? 0 : tops;
    top <= rst ? 0 : waiting & ~has_higher;
    pending <= waiting & has_higher;
    has_pending <= !rst && (waiting & has_higher) != 0;
    if (!busy) begin
      next_voters <= voters;
      next_replies <= replies;
      held_voters <= next_voters;
      held_replies <= next_replies;
    end
  end

  // A group's tally is read in one cycle, and written in the next.
  reg  [     LANES-1:0] group_voters;
  reg  [REPLY_BITS-1:0] reply, counted_reply;
  reg  [ VOTE_BITS-1:0] votes, counted_votes, last_tally, most;
  reg  [           1:0] is_clearing;  // By stage.
  reg                   read_enable, write_enable, is_repeat;
  wire [ VOTE_BITS-1:0] read_tally;
  wire [ VOTE_BITS-1:0] tally = is_clearing[1] ? 0 : (is_repeat ? last_tally : read_tally) + counted_votes;
  integer voter;

  always @* begin
    votes = 0;
    for (voter = 0; voter < LANES; voter = voter + 1) votes = votes + {{VOTE_BITS - 1{1'b0}}, group_voters[voter]};
  end

  tapline_ram #(.WIDTH(VOTE_BITS), .ROWS(REPLIES), .ROW_BITS(REPLY_BITS)) tallies (
      .clk(clk), .rst(rst), .write(write_enable), .write_row(counted_reply), .write_word(1'b0), .write_data(tally),
      .read(read_enable), .read_row(reply), .read_word(1'b0), .read_data(read_tally));

  always @(posedge clk) begin
    read_enable <= top != 0;
    reply <= top_reply;
    group_voters <= group & held_voters;
    is_clearing <= {is_clearing[0], clear};
    write_enable <= read_enable;
    is_repeat <= write_enable && reply == counted_reply;
    counted_reply <= reply;
    counted_votes <= votes;
    last_tally <= tally;
    if (start || (write_enable && tally > most)) begin
      most   <= start ? 0 : tally;
      winner <= start ? 0 : counted_reply;
    end
  end
endmodule
`default_nettype wire
