// Keeps a total of its networks' votes for each class. When all have answered, it adds each class's bias, finds the
// highest total, and sends that class's label, with its number and its total.
// One more total gets only its bias. If it DECLINES, the answer is `unknown` unless the winner leads by that much.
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
    output wire [   INPUTS-1:0] in_ready,
    input  wire [ 3*INPUTS-1:0] in_mode,
    input  wire [ 3*INPUTS-1:0] in_content,
    input  wire [   INPUTS-1:0] in_last,
    output wire [   INPUTS-1:0] in_fixate,
    input  wire [   INPUTS-1:0] in_vote_valid,
    input  wire [12*INPUTS-1:0] in_vote,
    output wire [   INPUTS-1:0] in_vote_wait,
    input  wire                 us_valid,
    output wire                 us_ready,
    input  wire [          2:0] us_mode,
    input  wire [          2:0] us_content,
    output wire [         31:0] us_index,
    input  wire [          7:0] us_word,
    output wire                 out_valid,
    input  wire                 out_ready,
    output wire [          2:0] out_mode,
    output wire [          2:0] out_content,
    output reg                  out_word_valid,
    input  wire                 out_word_ready,
    output wire [          7:0] out_word,
    output wire [         15:0] out_label,
    output wire [         31:0] out_score
);
  `include "tapline_codes.vh"
  localparam [2:0] START = 0, RECEIVE = 1, BEGIN = 2, RANK = 3, LABEL = 4, FINISH = 5, OFFER = 6;
  localparam integer ROW_BITS = $clog2(CLASSES + 1), LAST_CLASS = CLASSES - 1;
  localparam integer FIRST_BIAS = CLASSES * LABEL_BYTES, WORDS = FIRST_BIAS + 4 * (CLASSES + 1);
  localparam integer ADDRESS_BITS = $clog2(WORDS), BYTE_BITS = LABEL_BYTES > 1 ? $clog2(LABEL_BYTES) : 1;
  localparam integer FRAME_BITS = $clog2(HORIZON), LAST_FRAME = HORIZON - 1, HALF_HORIZON = (HORIZON + 1) / 2;

  reg  [         2:0] state;
  reg  [         2:0] tick;  // The cycle within a row's ranking.
  reg  [ROW_BITS-1:0] row;
  reg                 has_votes;  // In this step.
  reg                 has_totals;  // A frame has come since the clear.
  reg                 is_accepted;
  reg  [ROW_BITS-1:0] winner;
  wire                vote_valid;
  wire [        31:0] vote;
  wire                byte_valid;
  wire [         7:0] byte_data;
  wire                complete;

  wire restart = state == START || (out_valid && out_ready);
  wire clear = rst || (state == BEGIN && out_mode == CLEAR);
  wire is_ranking = state == RANK;
  wire is_margin_row = row == CLASSES[ROW_BITS-1:0];
  wire round_done = vote_valid && row == LAST_CLASS[ROW_BITS-1:0];
  wire row_done = is_ranking && tick == 6;
  wire ranking_done = row_done && is_margin_row;

  assign in_fixate = 0;
  assign in_vote_wait = ~in_ready;
  assign us_index = 0;
  assign out_valid = state == OFFER;
  assign out_content = out_mode != RECALL ? BLANK : is_accepted ? FRAME : UNKNOWN;
  assign out_label = out_mode == RECALL && has_totals ? {{16 - ROW_BITS{1'b0}}, winner} : 16'hffff;

  tapline_vote_collector #(.INPUTS(INPUTS)) collector (
      .clk(clk), .rst(rst), .restart(restart), .in_valid(in_valid), .in_ready(in_ready), .in_mode(in_mode[2:0]),
      .in_vote_valid(in_vote_valid), .in_vote(in_vote), .us_valid(us_valid), .us_ready(us_ready), .mode(out_mode),
      .sum_valid(vote_valid), .sum(vote), .byte_valid(byte_valid), .byte_data(byte_data), .complete(complete));

  always @(posedge clk) has_votes <= !restart && (has_votes || vote_valid);
  always @(posedge clk) tick <= !is_ranking || row_done ? 0 : tick + 1'b1;

  always @(posedge clk)
    if (restart || round_done) row <= 0;
    else if (vote_valid || row_done) row <= row + 1'b1;

  // The table holds the labels, and then the biases.
  reg  [ADDRESS_BITS-1:0] address;
  wire [   BYTE_BITS-1:0] byte_number;
  wire                    is_last_byte;
  wire                    may_send = !out_word_valid || out_word_ready;
  wire                    label_read = state == LABEL && may_send;
  wire                    table_read = (is_ranking && !tick[2]) || label_read;
  wire [            31:0] label_address = winner * LABEL_BYTES;

  always @(posedge clk)
    if (state == BEGIN && has_votes) address <= FIRST_BIAS[ADDRESS_BITS-1:0];
    else if (state == BEGIN || ranking_done) address <= label_address[ADDRESS_BITS-1:0];
    else if (table_read) address <= address + 1'b1;

  always @(posedge clk)
    if (rst) out_word_valid <= 0;
    else if (may_send) out_word_valid <= state == LABEL && is_accepted;

  tapline_counter #(.COUNT(LABEL_BYTES), .BITS(BYTE_BITS)) label_bytes (
      .clk(clk), .clear(state == BEGIN), .step(label_read), .value(byte_number), .last(is_last_byte));
  tapline_table #(
      .WORDS(WORDS), .ADDRESS_BITS(ADDRESS_BITS), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .NAME("classes")
  ) classes (
      .clk(clk), .rst(rst), .clear(clear), .byte_valid(byte_valid), .byte_data(byte_data), .read(table_read),
      .read_address(address), .read_data(out_word));

  // What is added next: the networks' votes, or a bias, whose bytes come in ticks 1 to 4.
  reg [GAIN_BITS-1:0] gain;

  genvar place;
  generate
    for (place = 0; place < GAIN_BITS; place = place + 1) begin : gain_bit
      localparam integer TICK = place / 8 + 1;
      always @(posedge clk)
        if (!is_ranking) gain[place] <= vote[place];
        else if (tick == TICK[2:0]) gain[place] <= out_word[place%8];
    end
  endgenerate

  // A total is read in one cycle, added to in the next, and written in the third. A clear does not write the totals:
  // it makes each read as 0 until it has been written.
  reg         [FRAME_BITS-1:0] frames;
  reg         [  ROW_BITS-1:0] write_row;
  reg                          classes_are_new;
  reg                          total_is_new;
  reg                          add_enable;
  reg                          write_enable;
  reg signed  [TOTAL_BITS-1:0] total;
  reg signed  [TOTAL_BITS-1:0] best;
  reg signed  [TOTAL_BITS-1:0] runner_up;
  reg signed  [  TOTAL_BITS:0] margin;
  wire        [TOTAL_BITS-1:0] stored;
  wire                         is_at_horizon = frames == LAST_FRAME[FRAME_BITS-1:0];
  wire                         total_read = vote_valid || (is_ranking && tick == 4);
  wire signed [TOTAL_BITS-1:0] sum = (total_is_new ? 0 : stored) + {{TOTAL_BITS - GAIN_BITS{gain[GAIN_BITS-1]}}, gain};
  wire                         best_enable = row_done && !is_margin_row && (row == 0 || total > best);
  wire unused = &{in_mode, in_content, in_last, us_mode, us_content, us_word, byte_number, label_address, vote, LOADED};

  tapline_ram #(.WIDTH(TOTAL_BITS), .ROWS(CLASSES + 1), .ROW_BITS(ROW_BITS)) totals (
      .clk(clk), .rst(rst), .write(write_enable || row_done), .write_row(write_row), .write_word(1'b0),
      .write_data(total), .read(total_read), .read_row(row), .read_word(1'b0), .read_data(stored));

  always @(posedge clk) add_enable <= vote_valid;
  always @(posedge clk) write_enable <= add_enable;
  always @(posedge clk) if (total_read) write_row <= row;
  always @(posedge clk) if (total_read) total_is_new <= is_margin_row ? !has_totals : classes_are_new;
  always @(posedge clk) total <= tick == 5 && is_at_horizon ? sum >>> 1 : sum;
  always @(posedge clk) if (best_enable) best <= total;
  always @(posedge clk) if (best_enable) winner <= row;
  always @(posedge clk) if (row_done && (row == 1 || total > runner_up)) runner_up <= best_enable ? best : total;
  always @(posedge clk) margin <= CLASSES == 1 ? 0 : best - runner_up;

  generate
    if (TOTAL_BITS <= 32) begin : whole_score
      wire [TOTAL_BITS+31:0] wide_best = {{32{best[TOTAL_BITS-1]}}, best};
      wire                   unused_sign = &wide_best;
      assign out_score = wide_best[31:0];
    end else begin : clipped_score
      wire fits = best[TOTAL_BITS-1:31] == 0 || (&best[TOTAL_BITS-1:31] && best[30:0] != 0);
      assign out_score = fits ? best[31:0] : best[TOTAL_BITS-1] ? 32'h80000001 : 32'h7fffffff;
    end
  endgenerate

  always @(posedge clk)
    if (clear) classes_are_new <= 1;
    else if (round_done) classes_are_new <= 0;

  always @(posedge clk)
    if (clear) has_totals <= 0;
    else if (ranking_done) has_totals <= 1;

  always @(posedge clk)
    if (clear) is_accepted <= 0;
    else if (ranking_done) is_accepted <= DECLINES == 0 || margin >= $signed({total[TOTAL_BITS-1], total});

  always @(posedge clk)
    if (clear) frames <= 0;
    else if (ranking_done) frames <= is_at_horizon ? HALF_HORIZON[FRAME_BITS-1:0] : frames + 1'b1;

  always @(posedge clk)
    if (rst) state <= START;
    else
      case (state)
        START: state <= RECEIVE;
        RECEIVE: if (complete) state <= BEGIN;
        BEGIN: state <= out_mode != RECALL ? FINISH : has_votes ? RANK : LABEL;
        RANK: if (ranking_done) state <= LABEL;
        LABEL: if (label_read && is_last_byte) state <= FINISH;
        FINISH: if (may_send) state <= OFFER;
        default: if (out_ready) state <= RECEIVE;
      endcase
endmodule
`default_nettype wire
