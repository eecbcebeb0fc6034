// Runs its groups in turn on a window. A group GATHERs 9 inputs, SCOREs 8 neurons on them, and then, for each column,
// sends the sum of the VOTEs of its winner and of the neurons that passed their thresholds. docs/tally.md has the
// layout of the tables. In a step of `prime`, the window's first sample is a byte for a table; it is passed on as a vote.
`default_nettype none
module tapline_competitive_network #(
    parameter integer CHANNELS = 3,
    parameter integer GROUPS = 16,
    parameter integer COLUMNS = 4,  // One for each class, or for each part of each class's window.
    parameter integer VOTE_BITS = 4,
    parameter integer NUMBER = 0,  // Among its comparator's networks.
    parameter integer PRELOADED = 0,
    parameter PRELOAD = "",
    parameter integer LOADED = 0
) (
    input  wire        clk,
    input  wire        rst,
    input  wire        in_valid,
    output wire        in_ready,
    input  wire [ 2:0] in_mode,
    input  wire [ 2:0] in_content,
    output wire [31:0] in_index,
    input  wire [ 7:0] in_word,
    output wire        out_valid,
    input  wire        out_ready,
    output reg  [ 2:0] out_mode,
    output wire [ 2:0] out_content,
    output wire        out_last,
    input  wire        out_fixate,
    output reg         out_vote_valid,
    output reg  [11:0] out_vote,
    input  wire        out_vote_wait
);
  `include "tapline_codes.vh"
  localparam [2:0] START = 0, RECEIVE = 1, BEGIN = 2, GATHER = 3, SCORE = 4, VOTE = 5, FINISH = 6, OFFER = 7;
  localparam integer NEURON_WORDS = 50 * GROUPS, NEURON_BITS = $clog2(NEURON_WORDS);
  localparam integer SUMS = GROUPS * COLUMNS, SUM_BITS = SUMS > 1 ? $clog2(SUMS) : 1;
  localparam integer VOTE_ADDRESS_BITS = $clog2(16 * SUMS);
  localparam integer COLUMN_BITS = COLUMNS > 1 ? $clog2(COLUMNS) : 1, SAMPLE_BITS = $clog2(18 * CHANNELS);

  reg  [2:0] state;
  reg        has_frame;
  reg  [3:0] tick;  // The cycle within an input, a neuron or a column.
  reg  [3:0] item;  // The input or the neuron.
  wire       is_gathering = state == GATHER;
  wire       is_scoring = state == SCORE;
  wire       is_voting = state == VOTE;
  wire       input_done = is_gathering && tick == 4;
  wire       neuron_done = is_scoring && tick == 10;
  wire       column_done = is_voting && tick == 8;
  wire       gathering_done = input_done && item == 8;
  wire       scoring_done = neuron_done && item == 7;
  wire       clear = state == BEGIN && out_mode == CLEAR;
  wire       has_byte = state == FINISH && out_mode == PRIME && has_frame;

  assign in_ready = state == RECEIVE;
  assign out_valid = state == OFFER;
  assign out_content = BLANK;
  assign out_last = 1;

  always @(posedge clk) out_mode <= in_mode;
  always @(posedge clk) has_frame <= in_content == FRAME;
  always @(posedge clk) tick <= state == BEGIN || input_done || neuron_done || column_done ? 0 : tick + 1'b1;

  always @(posedge clk)
    if (state == BEGIN || gathering_done || scoring_done) item <= 0;
    else if (input_done || neuron_done) item <= item + 1'b1;

  // The table of neurons is read from start to end, each byte in the cycle before it is needed.
  reg  [NEURON_BITS-1:0] code_address;
  wire [            7:0] code;
  wire code_read = (is_gathering && tick[3:1] == 0) || (is_scoring && (tick[1:0] == 0 || tick == 9));

  always @(posedge clk)
    if (state == BEGIN) code_address <= 0;
    else if (code_read) code_address <= code_address + 1'b1;

  tapline_table #(
      .NUMBER(2 * NUMBER + 1), .WORDS(NEURON_WORDS), .ADDRESS_BITS(NEURON_BITS), .PRELOADED(PRELOADED),
      .PRELOAD(PRELOAD), .NAME("neurons")
  ) neurons (
      .clk(clk), .rst(rst), .clear(clear), .byte_valid(has_byte), .byte_data(in_word), .read(code_read),
      .read_address(code_address), .read_data(code));

  // Gathering. The inputs circle in a shift register, once for each neuron.
  reg  [            7:0] earlier_code;
  reg  [            7:0] newer_sample;
  reg  [        9*9-1:0] inputs;
  wire [           14:0] sample = {code[6:0], earlier_code};
  wire [SAMPLE_BITS-1:0] index = sample[SAMPLE_BITS-1:0] + (tick[0] ? CHANNELS[SAMPLE_BITS-1:0] : 0);
  wire [            8:0] difference = {1'b0, newer_sample} - (code[7] ? {1'b0, in_word} : 9'd128);
  wire                   add_enable = is_scoring && tick != 0 && !neuron_done;

  assign in_index = {{32 - SAMPLE_BITS{1'b0}}, is_gathering ? index : {SAMPLE_BITS{1'b0}}};

  always @(posedge clk) if (code_read) earlier_code <= code;
  always @(posedge clk) newer_sample <= in_word;

  always @(posedge clk)
    if (input_done || add_enable) inputs <= {is_gathering ? difference : inputs[8:0], inputs[9*9-1:9]};

  // Scoring.
  reg signed  [13:0] score;
  reg signed  [13:0] best;
  reg         [ 2:0] winner;
  reg         [ 7:0] passed;
  wire        [ 7:0] weights = {code[5:0], code[7:6]};  // Ticks 1, 2, 3 and 4 take a byte's pairs from the lowest.
  wire        [ 1:0] weight = weights[2*tick[1:0]+:2];
  wire        [13:0] term = {{5{inputs[8]}}, inputs[8:0]} ^ {14{weight[1]}};
  wire signed [13:0] threshold = {code, earlier_code[7:2]};
  wire               best_enable = neuron_done && (item == 0 || score > best);

  always @(posedge clk)
    if (!add_enable) score <= 0;
    else if (weight[0]) score <= score + term + {13'd0, weight[1]};
  always @(posedge clk) if (best_enable) best <= score;
  always @(posedge clk) if (best_enable) winner <= item[2:0];
  always @(posedge clk) if (neuron_done) passed <= {score > threshold, passed[7:1]};

  // Voting. Ticks 0 to 7 read the rows of the thresholds, and tick 8 that of the winner.
  wire [   SUM_BITS-1:0] sum_number;
  wire [COLUMN_BITS-1:0] column;
  wire [   SUM_BITS+3:0] vote_address = {sum_number, tick[3] ? {1'b0, winner} : {1'b1, tick[2:0]}};
  wire [  VOTE_BITS-1:0] vote;
  wire [           11:0] wide_vote = {{12 - VOTE_BITS{vote[VOTE_BITS-1]}}, vote};
  wire                   is_last_sum;
  wire                   is_last_column;
  reg                    vote_enable;
  reg                    vote_is_first;
  reg                    vote_is_last;
  wire                   unused = &{out_fixate, column, sample, vote_address, LOADED};

  tapline_counter #(.COUNT(SUMS), .BITS(SUM_BITS)) sums (
      .clk(clk), .clear(state == BEGIN), .step(column_done), .value(sum_number), .last(is_last_sum));
  tapline_counter #(.COUNT(COLUMNS), .BITS(COLUMN_BITS)) columns (
      .clk(clk), .clear(state == BEGIN), .step(column_done), .value(column), .last(is_last_column));
  tapline_table #(
      .NUMBER(2 * NUMBER + 2), .WIDTH(VOTE_BITS), .WORDS(16 * SUMS), .ADDRESS_BITS(VOTE_ADDRESS_BITS),
      .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .NAME("votes")
  ) votes (
      .clk(clk), .rst(rst), .clear(clear), .byte_valid(has_byte), .byte_data(in_word), .read(is_voting),
      .read_address(vote_address[VOTE_ADDRESS_BITS-1:0]), .read_data(vote));

  always @(posedge clk) vote_enable <= tick[3] || passed[tick[2:0]];
  always @(posedge clk) vote_is_first <= tick == 0;
  always @(posedge clk) vote_is_last <= !rst && column_done;
  always @(posedge clk) out_vote_valid <= !rst && (vote_is_last || has_byte);
  always @(posedge clk)
    out_vote <= has_byte ? {4'd0, in_word} : (vote_is_first ? 12'd0 : out_vote) + (vote_enable ? wide_vote : 12'd0);

  always @(posedge clk)
    if (rst) state <= START;
    else
      case (state)
        START: state <= RECEIVE;
        RECEIVE: if (in_valid) state <= BEGIN;
        BEGIN: if (!out_vote_wait) state <= out_mode == RECALL && has_frame ? GATHER : FINISH;
        GATHER: if (gathering_done) state <= SCORE;
        SCORE: if (scoring_done) state <= VOTE;
        VOTE: if (column_done && is_last_column) state <= is_last_sum ? FINISH : GATHER;
        FINISH: state <= OFFER;
        default: if (out_ready) state <= RECEIVE;
      endcase
endmodule
`default_nettype wire
