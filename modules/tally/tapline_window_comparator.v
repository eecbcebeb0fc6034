// Scores an endless stream. A class's score is its bias, and its votes over a window of PARTS parts of PART_STEPS frames.
// A frame has a vote for each part, which counts while the frame is in that part. So a ring has a slot for each class and
// step, and the vote for part p is added to the slot of p x PART_STEPS steps ahead. A score is then the sum of the last
// PART_STEPS slots. Nothing is carried on for longer than a window, so nothing can overflow.
// In a step of `prime`, the byte for the tables is passed on as the score of label 0.
`default_nettype none
module tapline_window_comparator #(
    parameter integer INPUTS = 1,
    parameter integer CLASSES = 3,
    parameter integer PARTS = 4,
    parameter integer PART_STEPS = 10,
    parameter integer SLOT_BITS = 16,
    parameter integer PRELOADED = 0,
    parameter PRELOAD = "",
    parameter integer LOADED = 0
) (
    input  wire                        clk,
    input  wire                        rst,
    input  wire        [   INPUTS-1:0] in_valid,
    output wire        [   INPUTS-1:0] in_ready,
    input  wire        [ 3*INPUTS-1:0] in_mode,
    input  wire        [ 3*INPUTS-1:0] in_content,
    input  wire        [   INPUTS-1:0] in_last,
    output wire        [   INPUTS-1:0] in_fixate,
    input  wire        [   INPUTS-1:0] in_vote_valid,
    input  wire        [12*INPUTS-1:0] in_vote,
    output wire        [   INPUTS-1:0] in_vote_wait,
    input  wire                        us_valid,
    output wire                        us_ready,
    input  wire        [          2:0] us_mode,
    input  wire        [          2:0] us_content,
    output wire        [         31:0] us_index,
    input  wire        [          7:0] us_word,
    output wire                        out_valid,
    input  wire                        out_ready,
    output wire        [          2:0] out_mode,
    output wire        [          2:0] out_content,
    output wire        [         15:0] out_label,
    output reg  signed [         31:0] out_score
);
  `include "tapline_codes.vh"
  localparam [2:0] START = 0, RECEIVE = 1, BEGIN = 2, RANK = 3, FINISH = 4, OFFER = 5;
  // In RANK, ticks 0 to 3 of a class read its bias, and the next PART_STEPS its slots. Each comes a tick later.
  localparam integer FIRST_SLOT_TICK = 4, LAST_SLOT_TICK = PART_STEPS + 3, TICKS = PART_STEPS + 7;
  localparam integer TICK_BITS = $clog2(TICKS), BIAS_BITS = $clog2(4 * CLASSES);
  localparam integer CLASS_BITS = CLASSES > 1 ? $clog2(CLASSES) : 1, PART_BITS = PARTS > 1 ? $clog2(PARTS) : 1;
  localparam integer PART_SLOTS = CLASSES * PART_STEPS, SLOTS = PARTS * PART_SLOTS;
  localparam integer ADDRESS_BITS = SLOTS > 1 ? $clog2(SLOTS) : 1;

  reg  [           2:0] state;
  reg                   has_votes;  // In this step.
  reg                   has_byte;
  reg  [CLASS_BITS-1:0] winner;
  wire                  vote_valid;
  wire [          31:0] vote;
  wire                  byte_valid;
  wire [           7:0] byte_data;
  wire                  complete;
  wire [ PART_BITS-1:0] part;
  wire                  is_last_part;
  wire [CLASS_BITS-1:0] class_number;
  wire                  is_last_class;
  wire [ TICK_BITS-1:0] tick;
  wire                  is_last_tick;

  wire restart = state == START || (out_valid && out_ready);
  wire clear = rst || (state == BEGIN && out_mode == CLEAR);
  wire is_ranking = state == RANK;
  wire class_done = (vote_valid && is_last_part) || (is_ranking && is_last_tick);
  wire round_done = class_done && is_last_class;
  wire ranking_done = round_done && is_ranking;

  assign in_fixate = 0;
  assign in_vote_wait = ~in_ready;
  assign us_index = 0;
  assign out_valid = state == OFFER;
  assign out_content = BLANK;
  assign out_label = has_votes || has_byte ? {{16 - CLASS_BITS{1'b0}}, winner} : 16'hffff;

  tapline_vote_collector #(.INPUTS(INPUTS)) collector (
      .clk(clk), .rst(rst), .restart(restart), .in_valid(in_valid), .in_ready(in_ready), .in_mode(in_mode[2:0]),
      .in_vote_valid(in_vote_valid), .in_vote(in_vote), .us_valid(us_valid), .us_ready(us_ready), .mode(out_mode),
      .sum_valid(vote_valid), .sum(vote), .byte_valid(byte_valid), .byte_data(byte_data), .complete(complete));
  tapline_counter #(.COUNT(PARTS), .BITS(PART_BITS)) parts (
      .clk(clk), .clear(restart), .step(vote_valid), .value(part), .last(is_last_part));
  tapline_counter #(.COUNT(CLASSES), .BITS(CLASS_BITS)) classes (
      .clk(clk), .clear(restart), .step(class_done), .value(class_number), .last(is_last_class));
  tapline_counter #(.COUNT(TICKS), .BITS(TICK_BITS)) ticks (
      .clk(clk), .clear(!is_ranking), .step(1'b1), .value(tick), .last(is_last_tick));

  always @(posedge clk) has_votes <= !restart && (has_votes || vote_valid);
  always @(posedge clk) has_byte <= !restart && (has_byte || byte_valid);

  // The ring. A step's slots lie together, class by class.
  function [ADDRESS_BITS-1:0] ahead(input [ADDRESS_BITS-1:0] from, input [ADDRESS_BITS:0] distance);
    reg [ADDRESS_BITS:0] wrapped;
    begin
      wrapped = {1'b0, from} - (SLOTS[ADDRESS_BITS:0] - distance);
      ahead = wrapped[ADDRESS_BITS] ? from + distance[ADDRESS_BITS-1:0] : wrapped[ADDRESS_BITS-1:0];
    end
  endfunction

  reg  [ADDRESS_BITS-1:0] head;  // This step's slot of the first class.
  reg  [ADDRESS_BITS-1:0] class_head;  // That of `class_number`.
  reg  [ADDRESS_BITS-1:0] address;
  reg                     slot_read;  // For a score.
  wire [ADDRESS_BITS-1:0] next_class_head = restart || is_last_class ? head : class_head + 1'b1;

  always @(posedge clk)
    if (clear) head <= 0;
    else if (ranking_done) head <= ahead(head, CLASSES[ADDRESS_BITS:0]);

  always @(posedge clk) if (restart || class_done) class_head <= next_class_head;

  always @(posedge clk)
    if (restart || class_done) address <= next_class_head;
    else if (vote_valid) address <= ahead(address, PART_SLOTS[ADDRESS_BITS:0]);
    else if (slot_read) address <= ahead(address, SLOTS[ADDRESS_BITS:0] - CLASSES[ADDRESS_BITS:0]);

  // A clear does not wipe the ring. Instead, the first vote for a slot replaces what it held, and a score leaves out the
  // slots of the steps before the clear.
  reg  [TICK_BITS-1:0] last_filled_tick;  // The one that reads the oldest slot since the clear.
  reg                  is_warm;  // PART_STEPS frames have come since the clear.
  reg                  is_first_round;
  wire                 is_filled = last_filled_tick == LAST_SLOT_TICK[TICK_BITS-1:0];

  always @(posedge clk)
    if (clear) last_filled_tick <= FIRST_SLOT_TICK[TICK_BITS-1:0];
    else if (ranking_done && !is_filled) last_filled_tick <= last_filled_tick + 1'b1;

  always @(posedge clk)
    if (clear) is_warm <= 0;
    else if (ranking_done) is_warm <= is_filled;

  always @(posedge clk) is_first_round <= restart || (is_first_round && !round_done);

  // A slot is read in one cycle, added to in the next, and written in the third.
  reg  [   SLOT_BITS-1:0] gain;
  reg  [   SLOT_BITS-1:0] new_slot;
  reg  [ADDRESS_BITS-1:0] write_address;
  reg                     slot_is_new;
  reg                     add_enable;
  reg                     write_enable;
  wire [   SLOT_BITS-1:0] slot;

  always @(posedge clk) gain <= vote[SLOT_BITS-1:0];
  always @(posedge clk) slot_is_new <= is_first_round && (is_last_part || !is_warm);
  always @(posedge clk) new_slot <= slot_is_new ? gain : slot + gain;
  always @(posedge clk) if (vote_valid) write_address <= address;
  always @(posedge clk) add_enable <= vote_valid;
  always @(posedge clk) write_enable <= add_enable;

  tapline_ram #(.WIDTH(SLOT_BITS), .ROWS(SLOTS), .ROW_BITS(ADDRESS_BITS)) ring (
      .clk(clk), .rst(rst), .write(write_enable), .write_row(write_address), .write_word(1'b0), .write_data(new_slot),
      .read(vote_valid || slot_read), .read_row(address), .read_word(1'b0), .read_data(slot));

  // Ranking.
  reg        [BIAS_BITS-1:0] bias_address;
  reg                        bias_valid;
  reg                        slot_valid;
  reg signed [         31:0] score;
  reg                        beats_best;
  wire       [          7:0] bias_byte;
  wire                       bias_read = is_ranking && tick < FIRST_SLOT_TICK[TICK_BITS-1:0];
  wire                       best_enable = is_ranking && is_last_tick && (class_number == 0 || beats_best);
  wire unused = &{in_mode, in_content, in_last, us_mode, us_content, us_word, part, vote, LOADED};

  tapline_table #(
      .WORDS(4 * CLASSES), .ADDRESS_BITS(BIAS_BITS), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .NAME("classes")
  ) biases (
      .clk(clk), .rst(rst), .clear(clear), .byte_valid(byte_valid), .byte_data(byte_data), .read(bias_read),
      .read_address(bias_address), .read_data(bias_byte));

  always @(posedge clk)
    if (!is_ranking) bias_address <= 0;
    else if (bias_read) bias_address <= bias_address + 1'b1;

  always @(posedge clk) slot_read <= is_ranking && (bias_read ? tick[1:0] == 3 : slot_read && tick != last_filled_tick);
  always @(posedge clk) bias_valid <= bias_read;
  always @(posedge clk) slot_valid <= slot_read;
  always @(posedge clk) beats_best <= score > out_score;

  always @(posedge clk)
    if (bias_valid) score <= {bias_byte, score[31:8]};
    else if (slot_valid) score <= score + {{32 - SLOT_BITS{slot[SLOT_BITS-1]}}, slot};

  always @(posedge clk)
    if (byte_valid) out_score <= {24'd0, byte_data};
    else if (best_enable) out_score <= score;

  always @(posedge clk)
    if (byte_valid) winner <= 0;
    else if (best_enable) winner <= class_number;

  always @(posedge clk)
    if (rst) state <= START;
    else
      case (state)
        START: state <= RECEIVE;
        RECEIVE: if (complete) state <= BEGIN;
        BEGIN: state <= has_votes ? RANK : FINISH;
        RANK: if (ranking_done) state <= FINISH;
        FINISH: state <= OFFER;
        default: if (out_ready) state <= RECEIVE;
      endcase
endmodule
`default_nettype wire
