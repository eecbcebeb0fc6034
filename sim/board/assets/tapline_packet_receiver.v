// Takes packets from the line, and has each byte after the header stored at `count`: the payload, its length and the CRC.
// After `accepted`, `header` and `count` hold while `blocked` is high, and packets that begin meanwhile are ignored.
`default_nettype none
module tapline_packet_receiver #(
    parameter integer BIT_CYCLES = 12,
    parameter integer ROOM = 255,  // The bytes that can be stored.
    parameter integer COUNT_BITS = 8
) (
    input  wire                  clk,
    input  wire                  rst,
    input  wire                  rx,
    input  wire                  blocked,
    output reg  [           7:0] header,
    output reg  [COUNT_BITS-1:0] count,
    output wire                  store,
    output wire [           7:0] data,
    output wire                  accepted,
    output wire                  damaged
);
  localparam [7:0] FLAG = 8'h7e, ESCAPE = 8'h7d;

  wire        line_valid;
  wire [ 7:0] line_data;
  wire [15:0] crc;
  reg         is_escaped;
  reg         is_ignored;
  reg         has_header;
  reg  [ 2:0] equals_count;  // For each of the last three bytes. The first of those is the length.

  wire at_flag = line_valid && line_data == FLAG;
  wire data_valid = line_valid && line_data != FLAG && line_data != ESCAPE && !blocked && !is_ignored;
  wire is_sound = equals_count[2] && crc == 0;

  assign data = line_data ^ {2'b0, is_escaped, 5'b0};
  assign store = data_valid && has_header && count != ROOM[COUNT_BITS-1:0];
  assign accepted = at_flag && has_header && is_sound;
  assign damaged = at_flag && has_header && !is_sound;

  tapline_uart_receiver #(.BIT_CYCLES(BIT_CYCLES)) uart (
      .clk(clk), .rst(rst), .rx(rx), .valid(line_valid), .data(line_data));
  tapline_crc check (.clk(clk), .clear(rst || at_flag), .enable(data_valid), .data(data), .crc(crc));

  always @(posedge clk) if (data_valid && !has_header) header <= data;
  always @(posedge clk) if (data_valid) count <= has_header ? count + {{COUNT_BITS - 1{1'b0}}, store} : 0;
  always @(posedge clk) if (data_valid) equals_count <= store ? {equals_count[1:0], data == count[7:0]} : 0;
  always @(posedge clk) if (rst || line_valid) is_escaped <= !rst && line_data == ESCAPE;
  always @(posedge clk) is_ignored <= !rst && !at_flag && (is_ignored || (line_valid && blocked));
  always @(posedge clk) has_header <= !rst && !at_flag && (has_header || data_valid);
endmodule
`default_nettype wire
