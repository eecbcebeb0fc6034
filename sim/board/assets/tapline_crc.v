// CRC-16/CCITT-FALSE, a byte at a time. Adding its own high byte shifts it left, so after both it is 0.
`default_nettype none
module tapline_crc (
    input  wire        clk,
    input  wire        clear,
    input  wire        enable,
    input  wire [ 7:0] data,
    output reg  [15:0] crc
);
  // Long division by x^16 + x^12 + x^5 + 1, whose x^12 reaches back into the same byte.
  wire [ 7:0] dividend = crc[15:8] ^ data;
  wire [15:0] quotient = {8'b0, dividend ^ (dividend >> 4)};

  always @(posedge clk)
    if (clear) crc <= 16'hffff;
    else if (enable) crc <= (crc << 8) ^ (quotient << 12) ^ (quotient << 5) ^ quotient;
endmodule
`default_nettype wire
