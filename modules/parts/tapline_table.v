// A RAM that the host fills. The stream can fill it too: the first byte after a `clear` is the NUMBER of a table, and
// the bytes that follow are that table's words. A read takes one cycle, and its data holds until the next read.
`default_nettype none
module tapline_table #(
    parameter integer NUMBER = 0,
    parameter integer WIDTH = 8,
    parameter integer WORDS = 50,
    parameter integer ADDRESS_BITS = 6,
    parameter integer PRELOADED = 0,
    parameter PRELOAD = "",
    parameter NAME = ""
) (
    input  wire                    clk,
    input  wire                    rst,
    input  wire                    clear,
    input  wire                    byte_valid,
    input  wire [             7:0] byte_data,
    input  wire                    read,
    input  wire [ADDRESS_BITS-1:0] read_address,
    output wire [       WIDTH-1:0] read_data
);
  reg                     awaits_number;
  reg                     is_addressed;
  wire                    write = byte_valid && is_addressed;
  wire [ADDRESS_BITS-1:0] write_address;
  wire                    at_last_word;

  always @(posedge clk)
    if (rst || clear) awaits_number <= 1;
    else if (byte_valid) awaits_number <= 0;

  always @(posedge clk)
    if (rst || clear) is_addressed <= 0;
    else if (byte_valid) is_addressed <= awaits_number ? byte_data == NUMBER[7:0] : is_addressed && !at_last_word;

  tapline_counter #(.COUNT(WORDS), .BITS(ADDRESS_BITS)) upload (
      .clk(clk), .clear(!is_addressed), .step(write), .value(write_address), .last(at_last_word));
  tapline_ram #(
      .WIDTH(WIDTH), .ROWS(WORDS), .ROW_BITS(ADDRESS_BITS), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .NAME(NAME)
  ) ram (
      .clk(clk), .rst(rst), .write(write), .write_row(write_address), .write_word(1'b0),
      .write_data(byte_data[WIDTH-1:0]), .read(read), .read_row(read_address), .read_word(1'b0), .read_data(read_data));
endmodule
`default_nettype wire
