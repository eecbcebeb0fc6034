// Drives an I2S microphone, and gives the samples of its left channel. A sample takes 64 periods of `sck`, which has an
// edge in EDGES of every CYCLES cycles, so the rate is exact even if the clock is no multiple of it.
// While `enable` is low, so are `sck` and `ws`, and the microphone sleeps.
`default_nettype none
module tapline_i2s #(
    parameter integer EDGES = 64,
    parameter integer CYCLES = 375,
    parameter integer GAIN_BITS = 0  // At most 8. A sample that this makes too large is clipped.
) (
    input  wire        clk,
    input  wire        enable,
    output reg         sck,
    output reg         ws,
    input  wire        sd,
    output reg         valid,
    output wire [15:0] sample
);
  localparam integer PHASE_BITS = $clog2(CYCLES + 1), WRAP = CYCLES - EDGES;
  // The sign comes one period after `ws` falls. The bits up to LAST_SPARE must repeat it, and 15 more follow.
  localparam integer SIGN = 1, LAST_SPARE = SIGN + GAIN_BITS, LAST = LAST_SPARE + 15;

  reg  [PHASE_BITS-1:0] phase;
  reg  [           6:0] half_period;  // The right channel's come first.
  reg                   sign;
  reg                   is_clipped;
  reg  [          14:0] low_bits;
  wire                  has_edge = WRAP == 0 || phase >= WRAP[PHASE_BITS-1:0];
  wire                  is_left = half_period[6];
  wire [           4:0] bit_number = half_period[5:1];
  wire                  bit_enable = is_left && half_period[0] && !sck;  // As `sck` rises.

  assign sample = {sign, low_bits};

  always @(posedge clk) phase <= !enable ? 0 : has_edge ? phase - WRAP[PHASE_BITS-1:0] : phase + EDGES[PHASE_BITS-1:0];
  always @(posedge clk) if (!enable || has_edge) half_period <= enable ? half_period + 1'b1 : 0;
  always @(posedge clk) sck <= enable && half_period[0];
  always @(posedge clk) ws <= enable && !is_left;
  always @(posedge clk) if (bit_enable && bit_number == SIGN[4:0]) sign <= sd;
  always @(posedge clk) if (bit_enable) low_bits <= {low_bits[13:0], is_clipped ? !sign : sd};
  always @(posedge clk) valid <= bit_enable && bit_number == LAST[4:0];

  always @(posedge clk)
    if (bit_enable && bit_number <= LAST_SPARE[4:0]) is_clipped <= bit_number > SIGN[4:0] && (is_clipped || sd != sign);
endmodule
`default_nettype wire
