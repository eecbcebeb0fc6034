// Turns a hop of 320 samples into a byte for each band, with one multiplier. docs/listening.md has the arithmetic.
// The bands take turns: each runs over the whole hop, while the states of the others are parked in a RAM.
// A frame outside learning and recall is no sound, and its first byte is sent on in every band.
`default_nettype none
module tapline_filter_bank #(
    parameter integer BANDS = 16,
    parameter integer TOP_FREQUENCY = 6500
) (
    input  wire        clk,
    input  wire        rst,
    input  wire        in_valid,
    output wire        in_ready,
    input  wire [ 2:0] in_mode,
    input  wire [ 2:0] in_content,
    output wire [31:0] in_index,
    input  wire [15:0] in_word,
    output wire        out_valid,
    input  wire        out_ready,
    output wire [ 2:0] out_mode,
    output wire [ 2:0] out_content,
    output wire        out_word_valid,
    input  wire        out_word_ready,
    output wire [ 7:0] out_word
);
  `include "tapline_codes.vh"
  // The states from SWAP to DIVIDE take eight phases, and FILTER does so for each sample.
  localparam [3:0] START = 0, RECEIVE = 1, BEGIN = 2, SWAP = 3, FILTER = 4, ADAPT = 5, DIVIDE = 6, SEND = 7, OFFER = 8;
  localparam integer SAMPLES = 320, BAND_BITS = $clog2(BANDS);
  localparam integer PARKED = 4 * (BANDS - 1), PARKED_BITS = $clog2(PARKED);
  localparam [30:0] LEAST_SUM = 32 << 7;
  // The bands are evenly spaced in mels. Frequencies are in radians per sample.
  localparam real SPACING = $ln(1.0 + TOP_FREQUENCY / 700.0) / (BANDS + 1.0);
  localparam real MEL_CORNER = 2.0 * 3.141592653589793 * 700.0 / 16000.0;

  // Each band's coefficients, in 256ths.
  wire [9:0] dampings[0:BANDS-1];
  wire [9:0] tunings[0:BANDS-1];
  wire [9:0] negated_tunings[0:BANDS-1];

  genvar number;
  generate
    for (number = 0; number < BANDS; number = number + 1) begin : coefficients
      localparam real CENTRE = MEL_CORNER * ($exp(SPACING * (number + 1.0)) - 1.0);
      localparam real WIDTH = 0.4 * MEL_CORNER * ($exp(SPACING * (number + 2.0)) - $exp(SPACING * number));
      localparam real EXACT_DAMPING = WIDTH / (1.0 + WIDTH / 2.0);
      localparam integer DAMPING = $rtoi(256.0 * EXACT_DAMPING + 0.5);
      localparam integer TUNING = $rtoi(256.0 * $sqrt((2.0 - EXACT_DAMPING) * (1.0 - $cos(CENTRE))) + 0.5);
      assign dampings[number] = DAMPING[9:0];
      assign tunings[number] = TUNING[9:0];
      assign negated_tunings[number] = -TUNING[9:0];
    end
  endgenerate

  reg         [            3:0] state;
  reg         [            2:0] phase;
  reg                           is_new;  // No hop has come since the clear.
  wire        [            8:0] sample;
  wire        [  BAND_BITS-1:0] band;
  wire        [PARKED_BITS-1:0] slot;
  wire                          last_band;
  wire                          unused_last_sample;
  wire                          unused_last_slot;

  // One band's state. In SWAP it shifts, in this order, from the RAM and back into it.
  wire        [           23:0] unparked;
  reg         [           23:0] level;
  reg         [           23:0] floor;
  reg         [           23:0] low_pass;
  reg         [           23:0] band_pass;

  reg  signed [           15:0] operand;
  reg  signed [            9:0] coefficient;
  reg  signed [           23:0] product;
  reg         [           30:0] sum;
  reg         [           25:0] divisor;
  reg         [           25:0] remainder;
  reg         [            7:0] quotient;

  wire is_sound = in_mode == LEARN || in_mode == RECALL;
  wire last_phase = phase == 7;
  wire has_phases = state == SWAP || state == FILTER || state == ADAPT || state == DIVIDE;
  wire band_sent = state == SEND && out_word_ready;
  wire swap_enable = state == SWAP && phase[0];

  assign in_ready = state == RECEIVE;
  assign in_index = {23'd0, sample};
  assign out_valid = state == OFFER;
  assign out_mode = in_mode;
  assign out_content = in_content;
  assign out_word_valid = state == SEND;
  assign out_word = is_sound ? quotient : in_word[7:0];

  // The next sample is asked for while this one is still under way.
  tapline_counter #(.COUNT(SAMPLES), .BITS(9)) samples (
      .clk(clk), .clear(rst), .step(state == FILTER && phase == 5), .value(sample), .last(unused_last_sample));
  tapline_counter #(.COUNT(BANDS), .BITS(BAND_BITS)) bands (
      .clk(clk), .clear(rst), .step(band_sent), .value(band), .last(last_band));
  tapline_counter #(.COUNT(PARKED), .BITS(PARKED_BITS)) slots (
      .clk(clk), .clear(rst), .step(swap_enable), .value(slot), .last(unused_last_slot));
  tapline_ram #(.WIDTH(24), .ROWS(PARKED), .ROW_BITS(PARKED_BITS)) parked (
      .clk(clk), .rst(rst), .write(swap_enable), .write_row(slot), .write_word(1'b0), .write_data(band_pass),
      .read(1'b1), .read_row(slot), .read_word(1'b0), .read_data(unparked));

  // A factor of 24 bits takes two phases: its low byte, and then the rest. Each product is added two phases later.
  //   phases 0 and 1: band_pass += damping * (sample - band_pass)
  //   phases 2 and 3: band_pass += -tuning * low_pass
  //   phases 6 and 7: low_pass += tuning * band_pass
  wire [23:0] error = {{3{in_word[15]}}, in_word, 5'd0} - band_pass;
  wire [23:0] factor = phase[2] ? band_pass : phase[1] ? low_pass : error;
  wire [23:0] addend = phase[0] ? product : product >>> 8;
  wire        is_negative = band_pass[23];
  reg         band_enable;
  reg         low_enable;

  always @(posedge clk) operand <= phase[0] ? factor[23:8] : {8'd0, factor[7:0]};
  always @(posedge clk) coefficient <= phase[2] ? tunings[band] : phase[1] ? negated_tunings[band] : dampings[band];
  always @(posedge clk) product <= operand * coefficient;
  always @(posedge clk) band_enable <= state == FILTER && phase >= 1 && phase <= 4;
  always @(posedge clk) low_enable <= (state == FILTER && last_phase) || (low_enable && phase == 0);

  always @(posedge clk)
    if (swap_enable) band_pass <= low_pass;
    else if (band_enable) band_pass <= band_pass + addend;

  always @(posedge clk)
    if (swap_enable) low_pass <= floor;
    else if (low_enable) low_pass <= low_pass + addend;

  always @(posedge clk)
    if (state == SWAP) sum <= LEAST_SUM;
    else if (state == FILTER && last_phase) sum <= sum + {7'd0, band_pass ^ {24{is_negative}}} + {30'd0, is_negative};

  // ADAPT moves the level in phase 0, sets up 256 * level / (level + 2 * floor) in 2, and moves the floor in 3.
  wire [23:0] amplitude = sum[30:7];
  wire [24:0] twice_level = {1'b0, level} + {1'b0, amplitude};
  wire [24:0] rise = {1'b0, level} - {1'b0, floor};
  wire [27:0] reduced = {1'b0, remainder, 1'b0} - {2'd0, divisor};
  wire        divisor_fits = !reduced[27];
  wire        unused = &{twice_level[0], rise[2:0], reduced[26]};

  always @(posedge clk)
    if (swap_enable) level <= is_new ? 0 : unparked;
    else if (state == ADAPT && phase == 0) level <= is_new ? amplitude : twice_level[24:1];

  always @(posedge clk)
    if (swap_enable || (state == ADAPT && phase == 1 && is_new)) floor <= level;
    else if (state == ADAPT && phase == 3) floor <= floor + {{2{rise[24]}}, rise[24:3]};

  always @(posedge clk) if (state == ADAPT && phase == 2) divisor <= {2'd0, level} + {1'b0, floor, 1'b0};
  always @(posedge clk) if (state == DIVIDE) quotient <= {quotient[6:0], divisor_fits};

  always @(posedge clk)
    if (state != DIVIDE) remainder <= {2'd0, level};
    else remainder <= divisor_fits ? reduced[25:0] : remainder << 1;

  always @(posedge clk) phase <= has_phases ? phase + 1'b1 : 0;

  always @(posedge clk)
    if (rst || (state == BEGIN && in_mode == CLEAR)) is_new <= 1;
    else if (band_sent && last_band && is_sound) is_new <= 0;

  always @(posedge clk)
    if (rst) state <= START;
    else
      case (state)
        START: state <= RECEIVE;
        RECEIVE: if (in_valid) state <= BEGIN;
        BEGIN: state <= in_content != FRAME ? OFFER : is_sound ? SWAP : SEND;
        SWAP: if (last_phase) state <= FILTER;
        FILTER: if (last_phase && sample == 0) state <= ADAPT;
        ADAPT: if (last_phase) state <= DIVIDE;
        DIVIDE: if (last_phase) state <= SEND;
        SEND: if (out_word_ready) state <= last_band ? OFFER : is_sound ? SWAP : SEND;
        default: if (out_ready) state <= RECEIVE;
      endcase
endmodule
`default_nettype wire
