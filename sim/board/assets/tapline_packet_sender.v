// Sends a packet when `start` is high for a cycle. `data` is the payload's byte at `index`, until `at_end` says that
// `index` is the payload's length. After `advance`, these have a byte's time on the line to follow.
`default_nettype none
module tapline_packet_sender #(
    parameter integer BIT_CYCLES = 12
) (
    input  wire       clk,
    input  wire       rst,
    input  wire       start,
    input  wire [7:0] header,
    input  wire [7:0] index,
    input  wire [7:0] data,
    input  wire       at_end,
    output wire       advance,
    output wire       done,
    output wire       tx
);
  localparam [7:0] FLAG = 8'h7e, ESCAPE = 8'h7d;
  // The states follow in order. The two after PAYLOAD send the CRC.
  localparam [2:0] IDLE = 0, OPEN = 1, HEADER = 2, PAYLOAD = 3, CLOSE = 6, CLOSE_AGAIN = 7;

  reg  [ 2:0] state;
  reg  [ 7:0] plain;
  reg         is_escaped;
  wire [15:0] crc;
  wire        line_ready;

  wire       sends_flag = state == OPEN || state == CLOSE || state == CLOSE_AGAIN;
  wire       sends_escape = !sends_flag && !is_escaped && (plain == FLAG || plain == ESCAPE);
  wire [7:0] line_data = sends_flag ? FLAG : sends_escape ? ESCAPE : plain ^ {2'b0, is_escaped, 5'b0};
  wire       byte_ends = state != IDLE && line_ready && !sends_escape;
  wire       unused = &crc[7:0];

  assign advance = byte_ends && state == PAYLOAD && !at_end;
  assign done = byte_ends && state == CLOSE_AGAIN;

  tapline_uart_sender #(.BIT_CYCLES(BIT_CYCLES)) uart (
      .clk(clk), .rst(rst), .valid(state != IDLE), .ready(line_ready), .data(line_data), .tx(tx));
  tapline_crc check (.clk(clk), .clear(sends_flag), .enable(byte_ends), .data(plain), .crc(crc));

  always @(posedge clk) plain <= state == HEADER ? header : state != PAYLOAD ? crc[15:8] : at_end ? index : data;
  always @(posedge clk) if (line_ready) is_escaped <= state != IDLE && sends_escape;

  always @(posedge clk)
    if (rst) state <= IDLE;
    else if (start || (byte_ends && !advance)) state <= state + 1'b1;
endmodule
`default_nettype wire
