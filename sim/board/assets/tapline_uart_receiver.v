// Receives bytes of 8 bits, with no parity. `valid` is high for one cycle. A byte without its stop bit is dropped.
`default_nettype none
module tapline_uart_receiver #(
    parameter integer BIT_CYCLES = 12
) (
    input  wire       clk,
    input  wire       rst,
    input  wire       rx,
    output reg        valid,
    output reg  [7:0] data
);
  localparam integer CYCLE_BITS = $clog2(BIT_CYCLES), MIDDLE = BIT_CYCLES / 2 - 1;
  localparam [3:0] START_BIT = 0, STOP_BIT = 9;

  reg  [           1:0] synchroniser;
  reg                   busy;
  reg  [           3:0] bit_number;
  wire [CYCLE_BITS-1:0] cycle;
  wire                  unused_last;
  wire                  level = synchroniser[1];
  wire                  at_middle = busy && cycle == MIDDLE[CYCLE_BITS-1:0];
  wire                  is_glitch = bit_number == START_BIT && level;

  tapline_counter #(.COUNT(BIT_CYCLES), .BITS(CYCLE_BITS)) cycles (
      .clk(clk), .clear(!busy), .step(1'b1), .value(cycle), .last(unused_last));

  always @(posedge clk) synchroniser <= {synchroniser[0], rx};
  always @(posedge clk) if (at_middle && bit_number != STOP_BIT) data <= {level, data[7:1]};
  always @(posedge clk) valid <= at_middle && bit_number == STOP_BIT && level;

  always @(posedge clk)
    if (!busy) bit_number <= START_BIT;
    else if (at_middle) bit_number <= bit_number + 1'b1;

  always @(posedge clk)
    if (rst || (at_middle && (is_glitch || bit_number == STOP_BIT))) busy <= 0;
    else if (!level) busy <= 1;
endmodule
`default_nettype wire
