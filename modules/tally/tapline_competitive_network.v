// Runs its groups in turn on a window. A group GATHERs 9 inputs, SCOREs 8 neurons on them, and then, for each class,
// sends the sum of the VOTEs of its winner and of the neurons that passed their thresholds. docs/tally.md has the
// layout of the tables. In a step of `prime`, the window's first sample is a byte for a table; it is passed on as a vote.
`default_nettype none
module tapline_competitive_network #(
    parameter integer CHANNELS = 3,
    parameter integer GROUPS = 16,
    parameter integer CLASSES = 4,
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
    output wire [ 2:0] out_mode,
    output wire [ 2:0] out_content,
    output wire        out_last,
    input  wire        out_fixate,
    output reg         out_vote_valid,
    output reg  [11:0] out_vote,
    input  wire        out_vote_wait
);
  localparam [2:0] CLEAR = 0, PRIME = 1, RECALL = 4;
  localparam [2:0] BLANK = 0, FRAME = 1;
  localparam [2:0] START = 0, RECEIVE = 1, BEGIN = 2, GATHER = 3, SCORE = 4, VOTE = 5, FINISH = 6, OFFER = 7;
  localparam integer NEURON_WORDS = 50 * GROUPS, NEURON_BITS = $clog2(NEURON_WORDS);
  localparam integer COLUMNS = GROUPS * CLASSES, COLUMN_BITS = COLUMNS > 1 ? $clog2(COLUMNS) : 1;
  localparam integer VOTE_ADDRESS_BITS = $clog2(16 * COLUMNS);
  localparam integer CLASS_BITS = CLASSES > 1 ? $clog2(CLASSES) : 1, SAMPLE_BITS = $clog2(18 * CHANNELS);

  reg  [2:0] state;
  reg  [3:0] tick;  // The cycle within an input, a neuron or a class.
  reg  [3:0] item;  // The input or the neuron.
  wire       gathering = state == GATHER;
  wire       scoring = state == SCORE;
  wire       voting = state == VOTE;
  wire       input_ends = gathering && tick == 4;
  wire       neuron_ends = scoring && tick == 10;
  wire       class_ends = voting && tick == 8;
  wire       inputs_end = input_ends && item == 8;
  wire       neurons_end = neuron_ends && item == 7;
  wire       clears = state == BEGIN && in_mode == CLEAR;
  wire       has_byte = state == FINISH && in_mode == PRIME && in_content == FRAME;

  assign in_ready = state == RECEIVE;
  assign out_valid = state == OFFER;
  assign out_mode = in_mode;
  assign out_content = BLANK;
  assign out_last = 1;

  always @(posedge clk) tick <= state == BEGIN || input_ends || neuron_ends || class_ends ? 0 : tick + 1'b1;

  always @(posedge clk)
    if (state == BEGIN || inputs_end || neurons_end) item <= 0;
    else if (input_ends || neuron_ends) item <= item + 1'b1;

  // The table of neurons is read from start to end, each byte in the cycle before it is needed.
  reg  [NEURON_BITS-1:0] code_address;
  wire [            7:0] code;
  wire fetch = (gathering && tick[3:1] == 0) || (scoring && (tick[1:0] == 0 || tick == 9));

  always @(posedge clk)
    if (state == BEGIN) code_address <= 0;
    else if (fetch) code_address <= code_address + 1'b1;

  tapline_table #(
      .NUMBER(2 * NUMBER + 1), .WORDS(NEURON_WORDS), .ADDRESS_BITS(NEURON_BITS), .PRELOADED(PRELOADED),
      .PRELOAD(PRELOAD), .NAME("neurons")
  ) neurons (
      .clk(clk), .rst(rst), .clear(clears), .byte_valid(has_byte), .byte_data(in_word), .read(fetch),
      .read_address(code_address), .read_data(code));

  // Gathering. The inputs circle in a shift register, once for each neuron.
  reg  [            7:0] earlier_code;
  reg  [            7:0] newer;
  reg  [        9*9-1:0] inputs;
  wire [           14:0] sample = {code[6:0], earlier_code};
  wire [SAMPLE_BITS-1:0] index = sample[SAMPLE_BITS-1:0] + (tick[0] ? CHANNELS[SAMPLE_BITS-1:0] : 0);
  wire [            8:0] difference = {1'b0, newer} - (code[7] ? {1'b0, in_word} : 9'd128);
  wire                   adding = scoring && tick != 0 && !neuron_ends;

  assign in_index = {{32 - SAMPLE_BITS{1'b0}}, gathering ? index : {SAMPLE_BITS{1'b0}}};

  always @(posedge clk) if (fetch) earlier_code <= code;
  always @(posedge clk) newer <= in_word;
  always @(posedge clk) if (input_ends || adding) inputs <= {gathering ? difference : inputs[8:0], inputs[9*9-1:9]};

  // Scoring.
  reg signed  [13:0] score;
  reg signed  [13:0] best;
  reg         [ 2:0] winner;
  reg         [ 7:0] passed;
  wire        [ 7:0] weights = {code[5:0], code[7:6]};  // Ticks 1, 2, 3 and 4 take a byte's pairs from the lowest.
  wire        [ 1:0] weight = weights[2*tick[1:0]+:2];
  wire        [13:0] term = {{5{inputs[8]}}, inputs[8:0]} ^ {14{weight[1]}};
  wire signed [13:0] threshold = {code, earlier_code[7:2]};
  wire               leads = neuron_ends && (item == 0 || score > best);

  always @(posedge clk)
    if (!adding) score <= 0;
    else if (weight[0]) score <= score + term + {13'd0, weight[1]};
  always @(posedge clk) if (leads) best <= score;
  always @(posedge clk) if (leads) winner <= item[2:0];
  always @(posedge clk) if (neuron_ends) passed <= {score > threshold, passed[7:1]};

  // Voting. Ticks 0 to 7 read the rows of the thresholds, and tick 8 that of the winner.
  wire [COLUMN_BITS-1:0] column;
  wire [ CLASS_BITS-1:0] class_number;
  wire [COLUMN_BITS+3:0] vote_address = {column, tick[3] ? {1'b0, winner} : {1'b1, tick[2:0]}};
  wire [  VOTE_BITS-1:0] vote;
  wire [           11:0] wide_vote = {{12 - VOTE_BITS{vote[VOTE_BITS-1]}}, vote};
  wire                   last_column;
  wire                   last_class;
  reg                    vote_counts;
  reg                    vote_is_first;
  reg                    vote_is_last;
  wire                   unused = &{out_fixate, class_number, sample, vote_address, LOADED};

  tapline_counter #(.COUNT(COLUMNS), .BITS(COLUMN_BITS)) columns (
      .clk(clk), .clear(state == BEGIN), .step(class_ends), .value(column), .last(last_column));
  tapline_counter #(.COUNT(CLASSES), .BITS(CLASS_BITS)) classes (
      .clk(clk), .clear(state == BEGIN), .step(class_ends), .value(class_number), .last(last_class));
  tapline_table #(
      .NUMBER(2 * NUMBER + 2), .WIDTH(VOTE_BITS), .WORDS(16 * COLUMNS), .ADDRESS_BITS(VOTE_ADDRESS_BITS),
      .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .NAME("votes")
  ) votes (
      .clk(clk), .rst(rst), .clear(clears), .byte_valid(has_byte), .byte_data(in_word), .read(voting),
      .read_address(vote_address[VOTE_ADDRESS_BITS-1:0]), .read_data(vote));

  always @(posedge clk) vote_counts <= tick[3] || passed[tick[2:0]];
  always @(posedge clk) vote_is_first <= tick == 0;
  always @(posedge clk) vote_is_last <= !rst && class_ends;
  always @(posedge clk) out_vote_valid <= !rst && (vote_is_last || has_byte);
  always @(posedge clk)
    out_vote <= has_byte ? {4'd0, in_word} : (vote_is_first ? 12'd0 : out_vote) + (vote_counts ? wide_vote : 12'd0);

  always @(posedge clk)
    if (rst) state <= START;
    else
      case (state)
        START: state <= RECEIVE;
        RECEIVE: if (in_valid) state <= BEGIN;
        BEGIN: if (!out_vote_wait) state <= in_mode == RECALL && in_content == FRAME ? GATHER : FINISH;
        GATHER: if (inputs_end) state <= SCORE;
        SCORE: if (neurons_end) state <= VOTE;
        VOTE: if (class_ends && last_class) state <= last_column ? FINISH : GATHER;
        FINISH: state <= OFFER;
        default: if (out_ready) state <= RECEIVE;
      endcase
endmodule
`default_nettype wire
