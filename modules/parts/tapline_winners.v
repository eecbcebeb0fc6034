// Ranks the rows of a search as their scores come in, and keeps the slots that tie for best.
// The ports are as in tapline_search.
`default_nettype none
module tapline_winners #(
    parameter integer ENGINES = 1,
    parameter integer ROWS = 32,
    parameter integer ROW_BITS = 5,
    parameter integer SLOT_BITS = 6,
    parameter integer SCORE_BITS = 7,
    parameter integer ALL_TIES = 1
) (
    input  wire                          clk,
    input  wire                          rst,
    input  wire                          search,
    input  wire [          ROW_BITS-1:0] top_row,
    input  wire                          scores_valid,
    input  wire [           ENGINES-1:0] matched,
    input  wire [ENGINES*SCORE_BITS-1:0] scores,
    output wire                          search_done,
    output wire                          has_match,
    output reg                           found,
    output wire [         SLOT_BITS-1:0] winner,
    input  wire                          next_winner,
    output reg                           more_winners
);
  localparam integer ENGINE_BITS = ENGINES > 1 ? $clog2(ENGINES) : 1;
  localparam integer STAGES = ENGINES > 1 ? 1 : 0;

  wire                  row_valid, row_has_match;
  wire [SCORE_BITS-1:0] row_best;
  wire [   ENGINES-1:0] row_leaders;

  tapline_tournament #(.ENTRANTS(ENGINES), .BITS(SCORE_BITS), .ALL_TIES(ALL_TIES)) tournament (
      .clk(clk), .rst(rst), .in_valid(scores_valid), .entered(matched), .scores(scores), .out_valid(row_valid),
      .any_entered(row_has_match), .best(row_best), .leaders(row_leaders));

  // Each row against the best so far.
  reg  [  ROW_BITS-1:0] row;
  reg  [SCORE_BITS-1:0] best;
  wire                  is_better = row_valid && row_has_match && (!found || row_best > best);

  assign has_match = found || (ENGINES == 1 && row_has_match);

  always @(posedge clk)
    if (rst || search) row <= 0;
    else if (row_valid) row <= row + 1'b1;

  always @(posedge clk)
    if (rst || search) found <= 0;
    else if (row_valid && row_has_match) found <= 1;

  always @(posedge clk) if (is_better) best <= row_best;

  // The winners of one row are in registers, and those of later rows in a list.
  reg  [ROW_BITS-1:0] winning_row;
  reg  [ ENGINES-1:0] winning;
  wire                has_listed;
  wire [ROW_BITS-1:0] listed_row;
  wire [ ENGINES-1:0] listed;
  wire                refill = has_listed && winning == 0;

  always @(posedge clk)
    if (is_better) winning_row <= row;
    else if (refill) winning_row <= listed_row;

  always @(posedge clk)
    if (is_better) winning <= row_leaders;
    else if (refill) winning <= listed;
    else if (next_winner && ALL_TIES != 0) winning <= winning & (winning - 1'b1);

  always @(posedge clk) more_winners <= ALL_TIES != 0 && (winning != 0 || has_listed);

  generate
    if (ALL_TIES != 0 && ROWS > 1) begin : ties
      reg [ROW_BITS-1:0] write_row, read_row;
      wire               is_tie = row_valid && row_has_match && found && row_best == best;

      assign has_listed = read_row != write_row;

      always @(posedge clk)
        if (is_better) write_row <= 0;
        else if (is_tie) write_row <= write_row + 1'b1;

      always @(posedge clk)
        if (is_better) read_row <= 0;
        else if (refill) read_row <= read_row + 1'b1;

      tapline_ram #(.WIDTH(ROW_BITS + ENGINES), .ROWS(ROWS - 1), .ROW_BITS(ROW_BITS)) list (
          .clk(clk), .rst(rst), .write(is_tie), .write_row(write_row), .write_word(1'b0),
          .write_data({row, row_leaders}), .read(next_winner), .read_row(read_row), .read_word(1'b0),
          .read_data({listed_row, listed}));
    end else begin : one_row
      assign has_listed = 0;
      assign listed_row = 0;
      assign listed = 0;
    end
  endgenerate

  // With several engines, one cycle finds the lowest that wins, and another adds its row's first slot.
  reg     [ENGINE_BITS-1:0] lowest;
  wire    [           31:0] first_slot = winning_row * ENGINES;
  wire                      engine_found;
  wire    [ENGINE_BITS-1:0] engine;
  wire    [  SLOT_BITS-1:0] row_start;
  wire    [           31:0] slot = {{32 - SLOT_BITS{1'b0}}, row_start} + {{32 - ENGINE_BITS{1'b0}}, engine};
  wire                      unused = &{first_slot, slot};
  integer                   each;

  always @* begin
    lowest = 0;
    for (each = ENGINES - 1; each >= 0; each = each - 1) if (winning[each]) lowest = each[ENGINE_BITS-1:0];
  end

  tapline_stages #(.BITS(ENGINE_BITS + SLOT_BITS), .STAGES(STAGES)) with_engine (
      .clk(clk), .rst(rst), .in_valid(row_valid && row == top_row), .in({lowest, first_slot[SLOT_BITS-1:0]}),
      .out_valid(engine_found), .out({engine, row_start}));
  tapline_stages #(.BITS(SLOT_BITS), .STAGES(STAGES)) with_slot (
      .clk(clk), .rst(rst), .in_valid(engine_found), .in(slot[SLOT_BITS-1:0]), .out_valid(search_done), .out(winner));
endmodule
`default_nettype wire
