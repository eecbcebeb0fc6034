// Holds the last frames of a cue, and measures the newest against stored frames as their words stream past. The
// inputs from `word` to `row` are valid in the cycle that addresses a word; its data arrives in the next.
// A frame's `distance` is ready six cycles after its last word was addressed.
`default_nettype none
module tapline_cue_distance #(
    parameter integer PIXELS = 24,
    parameter integer LANES = 16,
    parameter integer BITS = 8,
    parameter integer WORD_BITS = 1,
    parameter integer FRAMES = 31,
    parameter integer SLOT_BITS = 5,
    parameter integer ALL_FRAMES = 1,  // Every frame that is learned is also stored here.
    parameter integer ALL_PLACES = 1,  // Every place is measured here.
    parameter integer ROWS = 32,
    parameter integer ROW_BITS = 5,
    parameter integer COST_BITS = 28,
    parameter integer POWER = 2,
    parameter integer LEVEL = 1,
    parameter integer SLOPE = 0,
    parameter integer CENTRE = 0,
    parameter integer RIGHT_SHIFT = 1,
    parameter integer LEFT_SHIFT = 0,
    parameter integer MEAN_FACTOR = 170,
    parameter integer MEAN_SHIFT = 12,
    parameter integer PRELOADED = 0,
    parameter PRELOAD = ""
) (
    input  wire                  clk,
    input  wire                  rst,
    input  wire [ WORD_BITS-1:0] word,
    input  wire                  last_word,
    input  wire                  sum_enable,       // A first pass over an outside frame finds its mean,
    input  wire                  hold_enable,      // and a second makes it the cue's newest.
    input  wire                  measure_enable,
    input  wire                  remember_enable,  // Unless ALL_PLACES: a pass over each frame that is learned.
    input  wire                  is_motion,        // The frame to measure against is the cue's last but one.
    input  wire                  has_slope,        // Two keys of its sequence came just before this one.
    input  wire [ SLOT_BITS-1:0] key,
    input  wire [  ROW_BITS-1:0] row,
    input  wire [LANES*BITS-1:0] outside,
    input  wire [LANES*BITS-1:0] stored,
    input  wire [           1:0] held,       // The frames since the cue began or had a gap, up to 3.
    input  wire                  is_stored,  // The outside frame is stored, in `new_slot`.
    input  wire [ SLOT_BITS-1:0] new_slot,
    input  wire                  is_next,    // That frame may become the key of `next_row`.
    input  wire [  ROW_BITS-1:0] next_row,
    output reg  [ COST_BITS-1:0] distance
);
  localparam integer WORDS = (PIXELS + LANES - 1) / LANES;
  localparam integer LAST_LANES = PIXELS - (WORDS - 1) * LANES;
  localparam integer VALUE = BITS + 1, ROW = LANES * VALUE, DEPTH = SLOPE != 0 ? 3 : 2;
  localparam integer LEVEL_BITS = BITS + CENTRE, SLOPE_BITS = LEVEL_BITS + 1;
  localparam integer MOST_LEVEL = LEVEL * (2 ** LEVEL_BITS - 1), MOST_SLOPE = SLOPE * (2 ** SLOPE_BITS - 1);
  localparam integer TERM_BITS =
      $clog2(POWER == 2 ? MOST_LEVEL ** 2 + MOST_SLOPE ** 2 + 1 : MOST_LEVEL + MOST_SLOPE + 1);
  localparam integer PART_BITS = TERM_BITS + $clog2(LANES), SUM_BITS = TERM_BITS + $clog2(PIXELS);
  localparam integer SLOPE_FACTOR = POWER == 2 ? SLOPE * SLOPE : SLOPE;

  reg [WORD_BITS-1:0] landing_word;
  reg [          3:0] is_first_word;
  reg landing_sum, landing_hold, landing_last, landing_motion, landing_slope;

  always @(posedge clk) begin
    landing_sum <= !rst && sum_enable;
    landing_hold <= !rst && hold_enable;
    landing_word <= word;
    landing_last <= last_word;
    landing_motion <= is_motion;
    landing_slope <= has_slope;
    is_first_word <= {is_first_word[2:0], word == 0};
  end

  // Each frame minus its mean. A stored frame's mean was found when it was learned.
  wire [BITS-1:0] outside_mean, stored_mean;
  wire [ ROW-1:0] outside_values, stored_values, earlier;
  wire [DEPTH*ROW-1:0] cue;
  wire [    3*ROW-1:0] padded_cue = {{(3 - DEPTH) * ROW{1'b0}}, cue};

  tapline_ram #(.WIDTH(DEPTH * ROW), .WORDS(WORDS), .WORD_BITS(WORD_BITS)) history (
      .clk(clk), .rst(rst), .write(landing_hold), .write_row(1'b0), .write_word(landing_word),
      .write_data({cue[(DEPTH-1)*ROW-1:0], outside_values}), .read(hold_enable || measure_enable), .read_row(1'b0),
      .read_word(word), .read_data(cue));

  genvar number;
  generate
    if (CENTRE != 0) begin : centred
      localparam integer TOTAL_BITS = BITS + $clog2(PIXELS);
      reg [TOTAL_BITS-1:0] total;
      reg [      BITS-1:0] mean;
      reg [          31:0] next_total;
      wire [63:0] product = {{64 - TOTAL_BITS{1'b0}}, total} * MEAN_FACTOR;
      wire unused = &{next_total, product};
      integer each;

      always @* begin
        next_total = is_first_word[0] ? 0 : {{32 - TOTAL_BITS{1'b0}}, total};
        for (each = 0; each < LANES; each = each + 1)
          next_total = next_total + {{32 - BITS{1'b0}}, outside[each*BITS+:BITS]};
      end
      always @(posedge clk) begin
        if (landing_sum) total <= next_total[TOTAL_BITS-1:0];
        mean <= product[MEAN_SHIFT+:BITS];
      end
      assign outside_mean = mean;

      tapline_ram #(
          .WIDTH(BITS), .ROWS(FRAMES), .ROW_BITS(SLOT_BITS), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .NAME("means")
      ) means (
          .clk(clk), .rst(rst), .write(is_stored), .write_row(new_slot), .write_word(1'b0), .write_data(mean),
          .read(measure_enable || remember_enable), .read_row(key), .read_word(1'b0), .read_data(stored_mean));
    end else begin : plain
      wire unused = &{landing_sum, is_stored, new_slot, key, FRAMES, MEAN_FACTOR, MEAN_SHIFT, PRELOADED, PRELOAD};
      assign outside_mean = 0;
      assign stored_mean = 0;
    end

    // A ring of two frames gives the key from two places back, as the keys are measured. A network that lacks those
    // places passes the frames through the ring as they are learned, and keeps what comes out for each of its own.
    if (SLOPE != 0) begin : sloped
      wire               ring_step = ALL_PLACES != 0 ? measure_enable : remember_enable;
      wire [WORD_BITS:0] ring_address;
      reg  [WORD_BITS:0] written_address;
      reg                ring_write;
      wire [    ROW-1:0] two_back;
      wire               unused_last;

      always @(posedge clk) ring_write <= !rst && ring_step;
      always @(posedge clk) written_address <= ring_address;
      tapline_counter #(.COUNT(2 * WORDS), .BITS(WORD_BITS + 1)) turn (
          .clk(clk), .clear(rst), .step(ring_step), .value(ring_address), .last(unused_last));
      tapline_ram #(.WIDTH(ROW), .ROWS(2 * WORDS), .ROW_BITS(WORD_BITS + 1)) ring (
          .clk(clk), .rst(rst), .write(ring_write), .write_row(written_address), .write_word(1'b0),
          .write_data(ALL_FRAMES != 0 ? stored_values : outside_values), .read(ring_step), .read_row(ring_address),
          .read_word(1'b0), .read_data(two_back));

      if (ALL_PLACES != 0) begin : from_ring
        wire unused = &{row, is_next, next_row, ROWS};
        assign earlier = two_back;
      end else begin : kept_by_place
        tapline_ram #(
            .WIDTH(ROW), .ROWS(ROWS), .WORDS(WORDS), .ROW_BITS(ROW_BITS), .WORD_BITS(WORD_BITS), .PRELOADED(PRELOADED),
            .PRELOAD(PRELOAD), .NAME("earlier_keys")
        ) earlier_keys (
            .clk(clk), .rst(rst), .write(ring_write && is_next), .write_row(next_row), .write_word(landing_word),
            .write_data(two_back), .read(measure_enable), .read_row(row), .read_word(word), .read_data(earlier));
      end
    end else begin : level_only
      wire unused = &{remember_enable, row, is_next, next_row, ALL_FRAMES, ALL_PLACES, ROWS};
      assign earlier = 0;
    end
  endgenerate

  // Each lane takes a cycle for its differences, and another for their absolute values or squares.
  wire [LANES*LEVEL_BITS-1:0] level_sizes;
  wire [LANES*SLOPE_BITS-1:0] slope_sizes;
  wire use_levels = LEVEL != 0 && held > {1'b0, landing_motion};
  wire use_slopes = SLOPE != 0 && held == 3 && !landing_motion;

  function [BITS+2:0] wide(input [VALUE-1:0] value);
    wide = {{2{value[BITS]}}, value};
  endfunction

  generate
    for (number = 0; number < LANES; number = number + 1) begin : lane
      wire present = number < LAST_LANES || !landing_last;
      wire [VALUE-1:0] value = {1'b0, stored[number*BITS+:BITS]} - {1'b0, stored_mean};
      wire [BITS+2:0] now = wide(padded_cue[number*VALUE+:VALUE]);
      wire [BITS+2:0] level = now - wide(landing_motion ? padded_cue[ROW+number*VALUE+:VALUE] : value);
      wire [BITS+2:0] stored_slope = landing_slope ? wide(value) - wide(earlier[number*VALUE+:VALUE]) : 0;
      wire [BITS+2:0] slope = now - wide(padded_cue[2*ROW+number*VALUE+:VALUE]) - stored_slope;
      wire unused = &{level, slope};
      reg [  LEVEL_BITS:0] level_apart;
      reg [  SLOPE_BITS:0] slope_apart;
      reg [LEVEL_BITS-1:0] level_size;
      reg [SLOPE_BITS-1:0] slope_size;

      assign outside_values[number*VALUE+:VALUE] = {1'b0, outside[number*BITS+:BITS]} - {1'b0, outside_mean};
      assign stored_values[number*VALUE+:VALUE] = value;
      assign level_sizes[number*LEVEL_BITS+:LEVEL_BITS] = level_size;
      assign slope_sizes[number*SLOPE_BITS+:SLOPE_BITS] = slope_size;

      always @(posedge clk) begin
        level_apart <= present && use_levels ? level[LEVEL_BITS:0] : 0;
        slope_apart <= present && use_slopes ? slope[SLOPE_BITS:0] : 0;
        level_size <= level_apart[LEVEL_BITS] ? -level_apart[LEVEL_BITS-1:0] : level_apart[LEVEL_BITS-1:0];
        slope_size <= slope_apart[SLOPE_BITS] ? -slope_apart[SLOPE_BITS-1:0] : slope_apart[SLOPE_BITS-1:0];
      end
    end
  endgenerate

  // Then one cycle each to sum the word, to add it to the frame's sum, and to scale that sum.
  reg [63:0] levels, slopes, level_term, slope_term;
  reg [PART_BITS-1:0] part;
  reg [ SUM_BITS-1:0] sum;
  integer term;

  always @* begin
    levels = 0;
    slopes = 0;
    for (term = 0; term < LANES; term = term + 1) begin
      level_term = {{64 - LEVEL_BITS{1'b0}}, level_sizes[term*LEVEL_BITS+:LEVEL_BITS]};
      slope_term = {{64 - SLOPE_BITS{1'b0}}, slope_sizes[term*SLOPE_BITS+:SLOPE_BITS]};
      levels = levels + (POWER == 2 ? level_term * level_term : level_term);
      slopes = slopes + (POWER == 2 ? slope_term * slope_term : slope_term);
    end
  end

  wire [63:0] terms = levels + slopes * SLOPE_FACTOR;
  wire [63:0] whole = ({{64 - SUM_BITS{1'b0}}, sum} + (64'd1 << RIGHT_SHIFT) - 1) >> RIGHT_SHIFT;
  wire [63:0] scaled = (POWER == 0 ? {63'b0, sum != 0} : whole) << LEFT_SHIFT;
  wire unused = &{terms, stored_values};

  always @(posedge clk) begin
    part <= terms[PART_BITS-1:0];
    sum <= (is_first_word[3] ? 0 : sum) + {{SUM_BITS - PART_BITS{1'b0}}, part};
    distance <= scaled[63:COST_BITS] != 0 ? {COST_BITS{1'b1}} : scaled[COST_BITS-1:0];
  end
endmodule
`default_nettype wire
