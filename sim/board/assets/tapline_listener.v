// Stands between the link and the stream. When `enable` rises it clears the design, and then shows it each hop of samples.
// It hands the link an event as its brief reply, its step and the count of events, and shows the label on the LEDs.
// Between hops, the link's commands and their replies pass through.
`default_nettype none
module tapline_listener #(
    parameter integer HOP_SAMPLES = 320,
    parameter integer QUEUE_BITS = 8,  // The queue holds the samples that come while the design or the link works.
    parameter integer LABELS = 3,
    parameter integer LEDS = 2,
    parameter integer LIT_HOPS = 50
) (
    input  wire            clk,
    input  wire            enable,
    input  wire            sample_valid,
    input  wire [    15:0] sample,
    // These are as in tapline_link.
    input  wire            is_free,
    output wire            hop_busy,
    output wire            event_begins,
    input  wire            command_valid,
    input  wire [     7:0] command_data,
    output wire            reply_valid,
    input  wire            reply_ready,
    output wire [     7:0] reply_data,
    // The stream.
    output wire            s_axis_tvalid,
    input  wire            s_axis_tready,
    output wire [     7:0] s_axis_tdata,
    input  wire            m_axis_tvalid,
    output wire            m_axis_tready,
    input  wire [     7:0] m_axis_tdata,
    input  wire            m_axis_tlast,
    output reg  [LEDS-1:0] lit
);
  `include "tapline_codes.vh"
  localparam [7:0] CLEAR_COMMAND = 8'h00, BRIEF_SHOW_COMMAND = 8'h94;
  localparam [2:0] IDLE = 0, HEADER = 1, SAMPLES = 2, AWAIT = 3, REPLY = 4, COUNTS = 5;
  // Places in an event.
  localparam [3:0] LABEL_BYTE = 1, FIRST_COUNT_BYTE = 7, LAST_BYTE = 11;
  localparam integer HOP_BITS = $clog2(2 * HOP_SAMPLES), LIT_BITS = $clog2(LIT_HOPS + 1);

  reg  [           2:0] state;
  reg                   is_cleared;
  reg                   is_event;
  reg  [           3:0] event_byte;
  reg  [          31:0] step;
  reg  [           7:0] events;
  reg  [QUEUE_BITS-1:0] write_index;
  reg  [QUEUE_BITS-1:0] read_index;
  reg                   has_sample;
  reg  [  LIT_BITS-1:0] lit_hops_left;
  wire [          15:0] oldest_sample;
  wire [  HOP_BITS-1:0] hop_byte;
  wire                  at_last_hop_byte;

  wire        sample_byte_moves = state == SAMPLES && has_sample && s_axis_tready;
  wire        sample_leaves = sample_byte_moves && hop_byte[0];
  wire        reply_ends = state == REPLY && m_axis_tvalid && reply_ready && m_axis_tlast;
  wire        event_ends = state == COUNTS && reply_ready && event_byte == LAST_BYTE;
  wire        step_ends = (reply_ends && !is_event) || event_ends;
  wire [39:0] counts = {events, step};
  wire [ 2:0] count_byte = event_byte[2:0] - FIRST_COUNT_BYTE[2:0];

  assign hop_busy = state != IDLE;
  assign event_begins = state == AWAIT && m_axis_tvalid && m_axis_tdata[2:0] == FRAME;
  assign s_axis_tvalid = command_valid || state == HEADER || (state == SAMPLES && has_sample);
  assign s_axis_tdata = state == SAMPLES ? oldest_sample[{hop_byte[0], 3'b0}+:8]
                      : state != HEADER ? command_data : is_cleared ? BRIEF_SHOW_COMMAND : CLEAR_COMMAND;
  assign m_axis_tready = reply_ready && (state == IDLE || state == REPLY);
  assign reply_valid = state == COUNTS || (m_axis_tvalid && (state == IDLE || (state == REPLY && is_event)));
  assign reply_data = state == COUNTS ? counts[{count_byte, 3'b0}+:8] : m_axis_tdata;

  tapline_counter #(.COUNT(2 * HOP_SAMPLES), .BITS(HOP_BITS)) hop_bytes (
      .clk(clk), .clear(!enable), .step(sample_byte_moves), .value(hop_byte), .last(at_last_hop_byte));
  tapline_ram #(.WIDTH(16), .ROWS(2 ** QUEUE_BITS), .ROW_BITS(QUEUE_BITS)) queue (
      .clk(clk), .rst(1'b0), .write(sample_valid), .write_row(write_index), .write_word(1'b0), .write_data(sample),
      .read(1'b1), .read_row(read_index), .read_word(1'b0), .read_data(oldest_sample));

  always @(posedge clk) if (!enable || sample_valid) write_index <= enable ? write_index + 1'b1 : 0;
  always @(posedge clk) if (!enable || sample_leaves) read_index <= enable ? read_index + 1'b1 : 0;
  always @(posedge clk) has_sample <= read_index != write_index && !sample_leaves;
  always @(posedge clk) is_cleared <= enable && (is_cleared || step_ends);
  always @(posedge clk) if (state == AWAIT) is_event <= event_begins;
  always @(posedge clk) if (!is_cleared || step_ends) step <= is_cleared ? step + 1'b1 : 0;
  always @(posedge clk) if (!enable || event_begins) events <= enable ? events + 1'b1 : 0;
  always @(posedge clk) if (!hop_busy || (reply_valid && reply_ready)) event_byte <= hop_busy ? event_byte + 1'b1 : 0;

  always @(posedge clk)
    if (!enable) state <= IDLE;
    else
      case (state)
        IDLE: if (is_free) state <= HEADER;
        HEADER: if (s_axis_tready) state <= is_cleared ? SAMPLES : AWAIT;
        SAMPLES: if (sample_byte_moves && at_last_hop_byte) state <= AWAIT;
        AWAIT: if (m_axis_tvalid) state <= REPLY;
        REPLY: if (reply_ends) state <= is_event ? COUNTS : IDLE;
        default: if (event_ends) state <= IDLE;
      endcase

  // A label has its own LED if there are enough. Otherwise they show its number from 1 in binary, as far as they can.
  wire [31:0] label = {24'b0, m_axis_tdata};
  wire [31:0] pattern = LABELS <= LEDS ? 1 << label : label + 1 < 2 ** LEDS ? label + 1 : ~0;
  wire        unused = &{hop_byte, pattern};

  always @(posedge clk)
    if (!enable || event_begins) lit_hops_left <= LIT_HOPS[LIT_BITS-1:0];
    else if (step_ends && lit_hops_left != 0) lit_hops_left <= lit_hops_left - 1'b1;

  always @(posedge clk)
    if (!enable) lit <= {LEDS{1'b1}};
    else if (state == REPLY && event_byte == LABEL_BYTE && m_axis_tvalid) lit <= pattern[LEDS-1:0];
    else if (lit_hops_left == 0) lit <= 0;
endmodule
`default_nettype wire
