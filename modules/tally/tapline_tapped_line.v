// Stores each frame in a ring, and then sends a window: for each of 9 taps, DELAY steps apart, the tap's frame and the
// frame before it. The first frame after a clear stands in for all older ones. Frames move one sample at a time.
`default_nettype none
module tapline_tapped_line #(
    parameter integer CHANNELS = 3,
    parameter integer DELAY = 4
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
    output reg         out_word_valid,
    input  wire        out_word_ready,
    output wire [ 7:0] out_word
);
  `include "tapline_codes.vh"
  localparam [2:0] START = 0, RECEIVE = 1, BEGIN = 2, WRITE = 3, LAND = 4, READ = 5, FINISH = 6, OFFER = 7;
  localparam integer ROWS = 18, SIZE = (8 * DELAY + 2) * CHANNELS;
  localparam integer ADDRESS_BITS = $clog2(SIZE), CHANNEL_BITS = CHANNELS > 1 ? $clog2(CHANNELS) : 1;
  // The first frame lies at LAST_FRAME, and each newer one below it. JUMP leads from a tap's second row to the next tap.
  localparam integer LAST_FRAME = SIZE - CHANNELS, JUMP = (DELAY - 1) * CHANNELS;

  reg  [             2:0] state;
  reg                     has_frame;
  reg                     is_empty;
  reg                     has_wrapped;
  reg  [ADDRESS_BITS-1:0] head;  // The newest frame.
  reg  [ADDRESS_BITS-1:0] frame_address;  // The one that is being written or read.
  reg                     write_enable;  // The sample that was asked for has come.
  reg  [ADDRESS_BITS-1:0] write_address;
  wire [CHANNEL_BITS-1:0] channel;
  wire [             4:0] row;
  wire                    is_last_channel;
  wire                    is_last_row;

  wire                    store_enable = state == BEGIN && has_frame;
  wire                    may_send = !out_word_valid || out_word_ready;
  wire                    read_enable = state == READ && may_send;
  wire                    row_done = read_enable && is_last_channel;
  wire [ADDRESS_BITS-1:0] new_head =
      is_empty || head == 0 ? LAST_FRAME[ADDRESS_BITS-1:0] : head - CHANNELS[ADDRESS_BITS-1:0];
  wire [ADDRESS_BITS-1:0] address = frame_address + {{ADDRESS_BITS - CHANNEL_BITS{1'b0}}, channel};
  wire [  ADDRESS_BITS:0] older_address =
      {1'b0, frame_address} + (row[0] ? JUMP[ADDRESS_BITS:0] : CHANNELS[ADDRESS_BITS:0]);
  wire [  ADDRESS_BITS:0] wrapped_address = older_address - SIZE[ADDRESS_BITS:0];
  wire                    is_inside = wrapped_address[ADDRESS_BITS];
  wire                    unused = &row;

  assign in_ready = state == RECEIVE;
  assign in_index = {{32 - CHANNEL_BITS{1'b0}}, channel};
  assign out_valid = state == OFFER;
  assign out_content = has_frame ? FRAME : BLANK;

  tapline_counter #(.COUNT(CHANNELS), .BITS(CHANNEL_BITS)) channels (
      .clk(clk), .clear(state == BEGIN), .step(state == WRITE || read_enable), .value(channel), .last(is_last_channel));
  tapline_counter #(.COUNT(ROWS), .BITS(5)) rows (
      .clk(clk), .clear(state == BEGIN), .step(row_done), .value(row), .last(is_last_row));
  tapline_ram #(.WIDTH(8), .ROWS(SIZE), .ROW_BITS(ADDRESS_BITS)) frames (
      .clk(clk), .rst(rst), .write(write_enable), .write_row(write_address), .write_word(1'b0), .write_data(in_word),
      .read(read_enable), .read_row(address), .read_word(1'b0), .read_data(out_word));

  // The input reaches many lines, so no logic waits for it.
  always @(posedge clk) out_mode <= in_mode;
  always @(posedge clk) has_frame <= in_content == FRAME && in_mode != CLEAR;
  always @(posedge clk) write_enable <= state == WRITE;
  always @(posedge clk) write_address <= address;
  always @(posedge clk) if (store_enable) head <= new_head;
  always @(posedge clk) if (store_enable) has_wrapped <= !is_empty && (has_wrapped || head == 0);

  always @(posedge clk)
    if (store_enable) frame_address <= new_head;
    else if (row_done && is_inside) frame_address <= older_address[ADDRESS_BITS-1:0];
    else if (row_done) frame_address <= has_wrapped ? wrapped_address[ADDRESS_BITS-1:0] : LAST_FRAME[ADDRESS_BITS-1:0];

  always @(posedge clk)
    if (rst || (state == BEGIN && out_mode == CLEAR)) is_empty <= 1;
    else if (store_enable) is_empty <= 0;

  always @(posedge clk)
    if (rst) out_word_valid <= 0;
    else if (may_send) out_word_valid <= state == READ;

  always @(posedge clk)
    if (rst) state <= START;
    else
      case (state)
        START: state <= RECEIVE;
        RECEIVE: if (in_valid) state <= BEGIN;
        BEGIN: state <= has_frame ? WRITE : FINISH;
        WRITE: if (is_last_channel) state <= LAND;
        LAND: state <= READ;
        READ: if (row_done && is_last_row) state <= FINISH;
        FINISH: if (may_send) state <= OFFER;
        default: if (out_ready) state <= RECEIVE;
      endcase
endmodule
`default_nettype wire
