// Finds the replies of the NEIGHBOURS cheapest places that are `usable`. The newer place wins a tie, and one that costs
// nothing stands for them all.
// As the rows go by, newest first, each lane lists its own cheapest. Then the lists are merged, in
// log2(LANES) + 1 cycles a place.
`default_nettype none
module tapline_nearest #(
    parameter integer LANES = 1,
    parameter integer NEIGHBOURS = 2,
    parameter integer ROW_BITS = 5,
    parameter integer COST_BITS = 28,
    parameter integer REPLY_BITS = 6
) (
    input  wire                        clk,
    input  wire                        rst,
    input  wire                        start,
    input  wire                        insert,
    input  wire [           LANES-1:0] usable,
    input  wire [ LANES*COST_BITS-1:0] totals,
    input  wire [LANES*REPLY_BITS-1:0] replies,
    // `merge` is high for one cycle before the merging, and `merged` in its last.
    input  wire                        merge,
    output wire                        merged,
    // If it `has_enough` such places, each `next_neighbour` gives one more of their replies.
    output reg                         has_enough,
    output wire [      REPLY_BITS-1:0] neighbour,
    input  wire                        next_neighbour
);
  localparam integer LANE_BITS = LANES > 1 ? $clog2(LANES) : 1, PICK_BITS = NEIGHBOURS > 1 ? $clog2(NEIGHBOURS) : 1;
  localparam integer KEY_BITS = COST_BITS + ROW_BITS, ENTRY = KEY_BITS + REPLY_BITS, HEAD = ENTRY + LANE_BITS;
  localparam [ENTRY-1:0] EMPTY = {ENTRY{1'b1}};

  reg  [             ROW_BITS-1:0] age;  // Of the row: 0 for the newest.
  reg                              heads_valid;
  reg  [NEIGHBOURS*REPLY_BITS-1:0] chosen;
  wire [           LANES*HEAD-1:0] heads;
  wire [                 HEAD-1:0] pick;
  wire [            PICK_BITS-1:0] unused_picks;
  wire                             pick_valid, last_pick;
  wire                             remove_pick = pick_valid && pick[HEAD-1-:COST_BITS] != 0;

  wire [(NEIGHBOURS+1)*REPLY_BITS-1:0] with_pick = {pick[LANE_BITS+:REPLY_BITS], chosen};
  wire unused = &{pick, with_pick};

  assign merged = pick_valid && last_pick;
  assign neighbour = chosen[REPLY_BITS-1:0];

  genvar lane;
  generate
    for (lane = 0; lane < LANES; lane = lane + 1) begin : each
      localparam integer NUMBER = lane;
      wire [           COST_BITS-1:0] total = totals[lane*COST_BITS+:COST_BITS];
      wire [          REPLY_BITS-1:0] reply = replies[lane*REPLY_BITS+:REPLY_BITS];
      reg  [    NEIGHBOURS*ENTRY-1:0] list;  // Cheapest first.
      wire [(NEIGHBOURS+1)*ENTRY-1:0] lengthened = {list, total, age, reply};
      wire [(NEIGHBOURS+1)*ENTRY-1:0] padded = {EMPTY, list};
      reg  [            NEIGHBOURS:0] beaten;
      wire                            unused_ends = &{lengthened, padded};
      integer compared, entry;

      assign heads[lane*HEAD+:HEAD] = {list[ENTRY-1:0], NUMBER[LANE_BITS-1:0]};

      always @* begin
        beaten[0] = 0;
        for (compared = 0; compared < NEIGHBOURS; compared = compared + 1)
          beaten[compared+1] = total < list[(compared+1)*ENTRY-1-:COST_BITS];
      end

      always @(posedge clk)
        if (start) list <= {NEIGHBOURS{EMPTY}};
        else if (remove_pick && pick[LANE_BITS-1:0] == NUMBER[LANE_BITS-1:0]) list <= padded[ENTRY+:NEIGHBOURS*ENTRY];
        else if (insert && usable[lane])
          for (entry = 0; entry < NEIGHBOURS; entry = entry + 1)
            if (beaten[entry+1]) list[entry*ENTRY+:ENTRY] <=
                beaten[entry] ? lengthened[entry*ENTRY+:ENTRY] : lengthened[ENTRY-1:0];
    end
  endgenerate

  tapline_least #(.COUNT(LANES), .BITS(HEAD), .KEY_BITS(KEY_BITS)) cheapest_head (
      .clk(clk), .rst(rst), .in_valid(heads_valid), .entries(heads), .out_valid(pick_valid), .least(pick));
  tapline_counter #(.COUNT(NEIGHBOURS), .BITS(PICK_BITS)) picked (
      .clk(clk), .clear(start), .step(pick_valid), .value(unused_picks), .last(last_pick));

  always @(posedge clk) begin
    age <= start ? 0 : age + {{ROW_BITS - 1{1'b0}}, insert};
    heads_valid <= !rst && (merge || (pick_valid && !last_pick));
    if (pick_valid) has_enough <= pick[HEAD-1-:COST_BITS] != {COST_BITS{1'b1}};
    if (pick_valid || next_neighbour) chosen <= with_pick[REPLY_BITS+:NEIGHBOURS*REPLY_BITS];
  end
endmodule
`default_nettype wire
