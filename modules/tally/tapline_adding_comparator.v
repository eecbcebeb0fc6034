// Keeps a total for each class. Its networks start together, and send a vote for each class in turn, for each of their
// groups. When all have answered, it adds each class's bias, finds the highest total, and sends that class's label.
// One more total gets only its bias. If it DECLINES, the answer is `unknown` unless the winner leads by that much.
// The US is only for the host, which does the learning.
`default_nettype none
module tapline_adding_comparator #(
    parameter integer INPUTS = 4,
    parameter integer CLASSES = 4,
    parameter integer LABEL_BYTES = 32,
    parameter integer HORIZON = 65536,  // Totals that cover this many frames are halved.
    parameter integer DECLINES = 0,
    parameter integer GAIN_BITS = 15,  // Of a bias, or of the votes for a class from one group of each network.
    parameter integer TOTAL_BITS = 31,
    parameter integer PRELOADED = 0,
    parameter PRELOAD = "",
    parameter integer LOADED = 0
) (
    input  wire                 clk,
    input  wire                 rst,
    input  wire [   INPUTS-1:0] in_valid,
    output reg  [   INPUTS-1:0] in_ready,
    input  wire [ 3*INPUTS-1:0] in_mode,
    input  wire [ 3*INPUTS-1:0] in_content,
    input  wire [   INPUTS-1:0] in_last,
    output wire [   INPUTS-1:0] in_fixate,
    input  wire [   INPUTS-1:0] in_vote_valid,
    input  wire [12*INPUTS-1:0] in_vote,
    output wire [   INPUTS-1:0] in_vote_wait,
    input  wire                 us_valid,
    output reg                  us_ready,
    input  wire [          2:0] us_mode,
    input  wire [          2:0] us_content,
    output wire [         31:0] us_index,
    input  wire [          7:0] us_word,
    output wire                 out_valid,
    input  wire                 out_ready,
    output reg  [          2:0] out_mode,
    output wire [          2:0] out_content,
    output reg                  out_word_valid,
    input  wire                 out_word_ready,
    output wire [          7:0] out_word
);
  localparam [2:0] CLEAR = 0, PRIME = 1, RECALL = 4;
  localparam [2:0] BLANK = 0, FRAME = 1, UNKNOWN = 3;
  localparam [2:0] START = 0, RECEIVE = 1, BEGIN = 2, RANK = 3, LABEL = 4, FINISH = 5, OFFER = 6;
  localparam integer ROW_BITS = $clog2(CLASSES + 1), LAST_CLASS = CLASSES - 1;
  localparam integer FIRST_BIAS = CLASSES * LABEL_BYTES, WORDS = FIRST_BIAS + 4 * (CLASSES + 1);
  localparam integer ADDRESS_BITS = $clog2(WORDS), BYTE_BITS = LABEL_BYTES > 1 ? $clog2(LABEL_BYTES) : 1;
  localparam integer FRAME_BITS = $clog2(HORIZON), LAST_FRAME = HORIZON - 1, HALF_HORIZON = (HORIZON + 1) / 2;

  reg  [         2:0] state;
  reg  [         2:0] tick;  // The cycle within a row's ranking.
  reg  [ROW_BITS-1:0] row;
  reg                 has_votes;  // In this step.
  reg                 is_accepted;
  wire                restarts = state == START || (out_valid && out_ready);
  wire                has_all = (in_ready & ~in_valid) == 0 && (us_valid || !us_ready);
  wire                clears = state == BEGIN && out_mode == CLEAR;
  wire                takes_votes = in_vote_valid != 0 && out_mode == RECALL;
  wire                ranking = state == RANK;
  wire                row_ends = ranking && tick == 6;
  wire                is_margin_row = row == CLASSES[ROW_BITS-1:0];
  wire                ranking_ends = row_ends && is_margin_row;

  assign in_fixate = 0;
  assign in_vote_wait = ~in_ready;
  assign us_index = 0;
  assign out_valid = state == OFFER;
  assign out_content = out_mode != RECALL ? BLANK : is_accepted ? FRAME : UNKNOWN;

  always @(posedge clk) in_ready <= rst ? 0 : restarts ? {INPUTS{1'b1}} : in_ready & ~in_valid;
  always @(posedge clk) us_ready <= !rst && (restarts || (us_ready && !us_valid));
  always @(posedge clk) if (in_ready[0]) out_mode <= in_mode[2:0];
  always @(posedge clk) has_votes <= !restarts && (has_votes || takes_votes);
  always @(posedge clk) tick <= !ranking || row_ends ? 0 : tick + 1'b1;

  always @(posedge clk)
    if (restarts || (takes_votes && row == LAST_CLASS[ROW_BITS-1:0])) row <= 0;
    else if (takes_votes || row_ends) row <= row + 1'b1;

  // The table holds the labels, and then the biases.
  reg  [ADDRESS_BITS-1:0] address;
  reg  [    ROW_BITS-1:0] winner;
  wire [   BYTE_BITS-1:0] byte_number;
  wire                    last_byte;
  wire                    may_send = !out_word_valid || out_word_ready;
  wire                    reads_label = state == LABEL && may_send;
  wire                    reads = (ranking && !tick[2]) || reads_label;
  wire [            31:0] label_address = winner * LABEL_BYTES;

  always @(posedge clk)
    if (state == BEGIN && has_votes) address <= FIRST_BIAS[ADDRESS_BITS-1:0];
    else if (state == BEGIN || ranking_ends) address <= label_address[ADDRESS_BITS-1:0];
    else if (reads) address <= address + 1'b1;

  always @(posedge clk)
    if (rst) out_word_valid <= 0;
    else if (may_send) out_word_valid <= state == LABEL && is_accepted;

  tapline_counter #(.COUNT(LABEL_BYTES), .BITS(BYTE_BITS)) label_bytes (
      .clk(clk), .clear(state == BEGIN), .step(reads_label), .value(byte_number), .last(last_byte));
  tapline_table #(
      .WORDS(WORDS), .ADDRESS_BITS(ADDRESS_BITS), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .NAME("classes")
  ) classes (
      .clk(clk), .rst(rst), .clear(clears), .byte_valid(in_vote_valid[0] && out_mode == PRIME),
      .byte_data(in_vote[7:0]), .read(reads), .read_address(address), .read_data(out_word));

  // What is added next: the networks' votes, or a bias, whose bytes come in ticks 1 to 4.
  reg  [         31:0] votes;
  reg  [GAIN_BITS-1:0] gain;
  integer              number;

  always @* begin
    votes = 0;
    for (number = 0; number < INPUTS; number = number + 1)
      if (in_vote_valid[number]) votes = votes + {{20{in_vote[12*number+11]}}, in_vote[12*number+:12]};
  end

  genvar place;
  generate
    for (place = 0; place < GAIN_BITS; place = place + 1) begin : gain_bit
      localparam integer TICK = place / 8 + 1;
      always @(posedge clk)
        if (!ranking) gain[place] <= votes[place];
        else if (tick == TICK[2:0]) gain[place] <= out_word[place%8];
    end
  endgenerate

  // A total is read in one cycle, added to in the next, and written in the third. A clear does not write the totals:
  // it makes each read as 0 until it has been written.
  reg         [FRAME_BITS-1:0] frames;
  reg         [  ROW_BITS-1:0] write_row;
  reg                          classes_are_new;
  reg                          margin_is_new;
  reg                          total_is_new;
  reg                          adding_votes;
  reg                          writing_votes;
  reg signed  [TOTAL_BITS-1:0] total;
  reg signed  [TOTAL_BITS-1:0] best;
  reg signed  [TOTAL_BITS-1:0] runner_up;
  reg signed  [  TOTAL_BITS:0] margin;
  wire        [TOTAL_BITS-1:0] stored;
  wire                         halves = frames == LAST_FRAME[FRAME_BITS-1:0];
  wire                         reads_total = takes_votes || (ranking && tick == 4);
  wire signed [TOTAL_BITS-1:0] sum = (total_is_new ? 0 : stored) + {{TOTAL_BITS - GAIN_BITS{gain[GAIN_BITS-1]}}, gain};
  wire                         leads = row_ends && (row == 0 || total > best);
  wire unused = &{in_mode, in_content, in_last, us_mode, us_content, us_word, byte_number, label_address, votes, LOADED};

  tapline_ram #(.WIDTH(TOTAL_BITS), .ROWS(CLASSES + 1), .ROW_BITS(ROW_BITS)) totals (
      .clk(clk), .rst(rst), .write(writing_votes || row_ends), .write_row(write_row), .write_word(1'b0),
      .write_data(total), .read(reads_total), .read_row(row), .read_word(1'b0), .read_data(stored));

  always @(posedge clk) adding_votes <= takes_votes;
  always @(posedge clk) writing_votes <= adding_votes;
  always @(posedge clk) if (reads_total) write_row <= row;
  always @(posedge clk) if (reads_total) total_is_new <= is_margin_row ? margin_is_new : classes_are_new;
  always @(posedge clk) total <= tick == 5 && halves ? sum >>> 1 : sum;
  always @(posedge clk) if (leads) best <= total;
  always @(posedge clk) if (leads && !is_margin_row) winner <= row;
  always @(posedge clk) if (row_ends && (row == 1 || total > runner_up)) runner_up <= leads ? best : total;
  always @(posedge clk) margin <= CLASSES == 1 ? 0 : best - runner_up;

  always @(posedge clk)
    if (rst || clears) classes_are_new <= 1;
    else if (takes_votes && row == LAST_CLASS[ROW_BITS-1:0]) classes_are_new <= 0;

  always @(posedge clk)
    if (rst || clears) margin_is_new <= 1;
    else if (ranking_ends) margin_is_new <= 0;

  always @(posedge clk)
    if (rst || clears) is_accepted <= 0;
    else if (ranking_ends) is_accepted <= DECLINES == 0 || margin >= $signed({total[TOTAL_BITS-1], total});

  always @(posedge clk)
    if (rst || clears) frames <= 0;
    else if (ranking_ends) frames <= halves ? HALF_HORIZON[FRAME_BITS-1:0] : frames + 1'b1;

  always @(posedge clk)
    if (rst) state <= START;
    else
      case (state)
        START: state <= RECEIVE;
        RECEIVE: if (has_all) state <= BEGIN;
        BEGIN: state <= out_mode != RECALL ? FINISH : has_votes ? RANK : LABEL;
        RANK: if (ranking_ends) state <= LABEL;
        LABEL: if (reads_label && last_byte) state <= FINISH;
        FINISH: if (may_send) state <= OFFER;
        default: if (out_ready) state <= RECEIVE;
      endcase
endmodule
`default_nettype wire
