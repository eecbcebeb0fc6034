// Sends bytes of 8 bits, with no parity and one stop bit. After taking a byte, it is not ready for nine bits or more.
`default_nettype none
module tapline_uart_sender #(
    parameter integer BIT_CYCLES = 12
) (
    input  wire       clk,
    input  wire       rst,
    input  wire       valid,
    output wire       ready,
    input  wire [7:0] data,
    output reg        tx
);
  localparam integer CYCLE_BITS = $clog2(BIT_CYCLES);

  reg  [           9:0] unsent;  // Zeros follow the stop bit.
  wire [CYCLE_BITS-1:0] unused_cycle;
  wire                  bit_ends;

  assign ready = unsent == 0;

  tapline_counter #(.COUNT(BIT_CYCLES), .BITS(CYCLE_BITS)) cycles (
      .clk(clk), .clear(rst), .step(1'b1), .value(unused_cycle), .last(bit_ends));

  always @(posedge clk)
    if (rst) unsent <= 0;
    else if (valid && ready) unsent <= {1'b1, data, 1'b0};
    else if (bit_ends) unsent <= unsent >> 1;

  initial tx = 1;
  always @(posedge clk)
    if (rst) tx <= 1;
    else if (bit_ends) tx <= ready || unsent[0];
endmodule
`default_nettype wire
