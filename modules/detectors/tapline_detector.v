// Gives one event for each occurrence. A score that reaches its label's threshold becomes the peak, unless the peak is at
// least as high. After `patience` more steps the peak is the event, and its label's frame is sent. No new peak is then
// taken until `rest` steps in a row have stayed below the thresholds. Any other step passes its label and score on.
// Table 255 holds the patience and the rest in two bytes each, each label's threshold in four, and each label's frame.
`default_nettype none
module tapline_detector #(
    parameter integer LABELS = 3,
    parameter integer LABEL_BYTES = 32,
    parameter integer PRELOADED = 0,
    parameter PRELOAD = "",
    parameter integer LOADED = 0
) (
    input  wire               clk,
    input  wire               rst,
    input  wire               in_valid,
    output wire               in_ready,
    input  wire        [ 2:0] in_mode,
    input  wire        [ 2:0] in_content,
    input  wire        [15:0] in_label,
    input  wire signed [31:0] in_score,
    output wire               out_valid,
    input  wire               out_ready,
    output reg         [ 2:0] out_mode,
    output wire        [ 2:0] out_content,
    output reg                out_word_valid,
    input  wire               out_word_ready,
    output wire        [ 7:0] out_word,
    output wire        [15:0] out_label,
    output reg  signed [31:0] out_score
);
  `include "tapline_codes.vh"
  localparam [15:0] NO_LABEL = 16'hffff;
  localparam [2:0] START = 0, RECEIVE = 1, BEGIN = 2, PICK = 3, SEND = 4, FINISH = 5, OFFER = 6;
  // Ticks 0 to 3 of PICK read the threshold, and 4 to 7 the timers. Each is whole in `setting` two ticks later.
  localparam [3:0] LAST_THRESHOLD_TICK = 3, COMPARE_TICK = 5, UPDATE_TICK = 9, LAST_TICK = 10;
  localparam integer FIRST_FRAME = 4 + 4 * LABELS, WORDS = FIRST_FRAME + LABELS * LABEL_BYTES;
  localparam integer ADDRESS_BITS = $clog2(WORDS), LABEL_BITS = LABELS > 1 ? $clog2(LABELS) : 1;
  localparam integer BYTE_BITS = LABEL_BYTES > 1 ? $clog2(LABEL_BYTES) : 1;

  reg        [           2:0] state;
  reg        [           3:0] tick;
  reg                         has_label;
  reg        [LABEL_BITS-1:0] label;
  reg signed [          31:0] setting;
  reg                         reaches_threshold;
  reg                         beats_peak;
  reg                         has_peak;
  reg        [LABEL_BITS-1:0] peak_label;
  reg signed [          31:0] peak_score;
  reg        [          15:0] steps_left;  // Of patience if it has a peak, and otherwise of rest.
  reg                         is_event;

  wire [15:0] patience = setting[15:0];
  wire [15:0] rest = setting[31:16];
  wire        clear = state == BEGIN && out_mode == CLEAR;
  wire        update_enable = tick == UPDATE_TICK;
  wire        is_counting = steps_left != 0;
  wire        is_resting = !has_peak && is_counting;
  wire        peak_enable = update_enable && !is_resting && reaches_threshold && (!has_peak || beats_peak);
  wire        event_enable = tick == LAST_TICK && has_peak && !is_counting;

  assign in_ready = state == RECEIVE;
  assign out_valid = state == OFFER;
  assign out_content = is_event ? FRAME : BLANK;
  assign out_label = has_label && out_mode == RECALL ? {{16 - LABEL_BITS{1'b0}}, label} : NO_LABEL;

  always @(posedge clk) if (in_ready) out_mode <= in_mode;
  always @(posedge clk) if (in_ready || event_enable) has_label <= !in_ready || in_label != NO_LABEL;
  always @(posedge clk) if (in_ready || event_enable) label <= in_ready ? in_label[LABEL_BITS-1:0] : peak_label;
  always @(posedge clk) if (in_ready || event_enable) out_score <= in_ready ? in_score : peak_score;
  always @(posedge clk) is_event <= !in_ready && (is_event || event_enable);
  always @(posedge clk) tick <= !rst && state == PICK && tick != LAST_TICK ? tick + 1'b1 : 0;
  always @(posedge clk) if (tick < UPDATE_TICK) setting <= {out_word, setting[31:8]};
  always @(posedge clk) if (tick == COMPARE_TICK) reaches_threshold <= has_label && out_score >= setting;
  always @(posedge clk) beats_peak <= out_score > peak_score;
  always @(posedge clk) if (peak_enable) peak_label <= label;
  always @(posedge clk) if (peak_enable) peak_score <= out_score;

  always @(posedge clk)
    if (rst || clear || event_enable) has_peak <= 0;
    else if (peak_enable) has_peak <= 1;

  always @(posedge clk)
    if (rst || clear) steps_left <= 0;
    else if (peak_enable) steps_left <= patience;
    else if (event_enable || (update_enable && is_resting && reaches_threshold)) steps_left <= rest;
    else if (update_enable && is_counting) steps_left <= steps_left - 1'b1;

  reg  [ADDRESS_BITS-1:0] address;
  wire [   BYTE_BITS-1:0] byte_number;
  wire                    is_last_byte;
  wire                    may_send = !out_word_valid || out_word_ready;
  wire                    frame_read = state == SEND && may_send;
  wire                    table_read = (state == PICK && !tick[3]) || frame_read;
  wire [            31:0] threshold_address = has_label ? 4 + 4 * label : 0;
  wire [            31:0] frame_address = FIRST_FRAME + peak_label * LABEL_BYTES;
  wire                    unused = &{in_content, byte_number, threshold_address, frame_address, LOADED};

  always @(posedge clk)
    if (state == BEGIN) address <= threshold_address[ADDRESS_BITS-1:0];
    else if (tick == LAST_THRESHOLD_TICK) address <= 0;
    else if (tick == LAST_TICK) address <= frame_address[ADDRESS_BITS-1:0];
    else if (table_read) address <= address + 1'b1;

  always @(posedge clk)
    if (rst) out_word_valid <= 0;
    else if (may_send) out_word_valid <= state == SEND;

  tapline_counter #(.COUNT(LABEL_BYTES), .BITS(BYTE_BITS)) frame_bytes (
      .clk(clk), .clear(state == BEGIN), .step(frame_read), .value(byte_number), .last(is_last_byte));
  tapline_table #(
      .NUMBER(255), .WORDS(WORDS), .ADDRESS_BITS(ADDRESS_BITS), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD),
      .NAME("settings")
  ) settings (
      .clk(clk), .rst(rst), .clear(clear), .byte_valid(state == BEGIN && out_mode == PRIME && has_label),
      .byte_data(out_score[7:0]), .read(table_read), .read_address(address), .read_data(out_word));

  always @(posedge clk)
    if (rst) state <= START;
    else
      case (state)
        START: state <= RECEIVE;
        RECEIVE: if (in_valid) state <= BEGIN;
        BEGIN: state <= out_mode == RECALL ? PICK : FINISH;
        PICK: if (tick == LAST_TICK) state <= event_enable ? SEND : FINISH;
        SEND: if (frame_read && is_last_byte) state <= FINISH;
        FINISH: if (may_send) state <= OFFER;
        default: if (out_ready) state <= RECEIVE;
      endcase
endmodule
`default_nettype wire
