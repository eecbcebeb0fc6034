// One of an aligner's NETWORKS. It holds the keys of the places INDEX, INDEX + NETWORKS and so on, a place in each
// row, and measures each frame of a cue against them. The distances leave on extra wires while it works, the cue's own
// motion first: `out_due` and `out_keyless` announce each, and `out_distance` follows three cycles later.
`default_nettype none
module tapline_distance_network #(
    parameter integer NETWORKS = 1,
    parameter integer INDEX = 0,
    parameter integer PIXELS = 24,
    parameter integer LANES = 16,  // At most PIXELS.
    parameter integer PIXEL_BITS = 8,
    parameter integer WEIGHT_BITS = 8,
    parameter integer COST_BITS = 28,
    parameter integer FRAMES = 31,
    parameter integer ALL_FRAMES = 1,  // Otherwise it stores only the frames that may become its own keys.
    parameter integer PLACES = 32,  // Of all the networks.
    parameter integer VIGILANCE = 2 ** 24 + 1,  // As a score.
    parameter integer POWER = 2,
    parameter integer LEVEL = 1,
    parameter integer SLOPE = 0,
    parameter integer CENTRE = 0,
    // How a sum over a frame becomes a distance, or a mean.
    parameter integer RIGHT_SHIFT = 1,
    parameter integer LEFT_SHIFT = 0,
    parameter integer MEAN_FACTOR = 170,
    parameter integer MEAN_SHIFT = 12,
    parameter integer PRELOADED = 0,
    parameter PRELOAD = "",
    parameter integer LOADED = 0,
    parameter integer LOADED_FRAMES = 0
) (
    input  wire                        clk,
    input  wire                        rst,
    input  wire                        cs_valid,
    output reg                         cs_ready,
    input  wire [                 2:0] cs_mode,
    input  wire [                 2:0] cs_content,
    output wire [                31:0] cs_index,
    input  wire [LANES*PIXEL_BITS-1:0] cs_word,
    output reg                         out_valid,
    input  wire                        out_ready,
    output reg  [                 2:0] out_mode,
    output wire [                 2:0] out_content,
    output wire                        out_last,
    input  wire                        out_fixate,
    output wire                        out_due,
    output wire                        out_keyless,
    output reg  [                 1:0] out_held,  // The frames since the cue began or had a gap, up to 3.
    output wire [                27:0] out_distance,
    output wire                        full
);
  `include "tapline_codes.vh"
  localparam [3:0] RECEIVE = 0, BEGIN = 1, SUM = 2, HOLD = 3, MEASURE = 4, DRAIN = 5, KEY = 6, REMEMBER = 7, FINISH = 8;
  localparam [3:0] OFFER = 9;
  localparam integer WORDS = (PIXELS + LANES - 1) / LANES, ROWS = (PLACES + NETWORKS - 1) / NETWORKS;
  localparam integer WORD_BITS = WORDS > 1 ? $clog2(WORDS) : 1, ROW_BITS = ROWS > 1 ? $clog2(ROWS) : 1;
  localparam integer KEY_BITS = FRAMES > 0 ? $clog2(FRAMES + 1) : 1, ENTRY_BITS = KEY_BITS + (SLOPE != 0 ? 1 : 0);
  localparam [KEY_BITS-1:0] NO_KEY = FRAMES[KEY_BITS-1:0];

  reg  [          3:0] state;
  reg                  is_frame;
  reg                  pass_done;  // The last word of a pass is landing.
  wire [WORD_BITS-1:0] word;
  wire                 last_word;
  wire                 is_recall = out_mode == RECALL;
  wire                 is_learning = out_mode == LEARN || out_mode == PRIME;
  wire                 sum_enable = state == SUM && !pass_done;
  wire                 hold_enable = state == HOLD && !pass_done;
  wire                 remember_enable = NETWORKS > 1 && state == REMEMBER && !pass_done;
  wire                 measure_enable = state == MEASURE;
  wire                 row_done = measure_enable && last_word;

  assign cs_index = {{32 - WORD_BITS{1'b0}}, word};
  assign out_content = BLANK;
  assign out_last = 1;

  // Learning. A step adds a place whose key is the frame of the step before, and then stores its own frame.
  wire [NETWORKS-1:0] next_lane, top_lanes;
  wire [ROW_BITS-1:0] next_row, top_row;
  wire [KEY_BITS-1:0] new_key;
  wire no_places, places_full, key_done, key_is_new;
  wire add_place = state == BEGIN && out_mode == LEARN;
  wire is_next = next_lane[INDEX] && !places_full;  // The next place is this network's.
  reg [KEY_BITS-1:0] last_key;
  reg                next_has_key;
  reg [         1:0] keyed_places;  // Among the last two of this sequence.
  wire [KEY_BITS:0] new_entry = {keyed_places == 2'b11, next_has_key ? last_key : NO_KEY};

  wire [(PLACES > 0 ? $clog2(PLACES + 1) : 1)-1:0] unused_count;
  tapline_slots #(
      .SLOTS(PLACES), .LANES(NETWORKS), .ROW_BITS(ROW_BITS), .PRELOADED(PRELOADED), .LOADED(LOADED)
  ) places (
      .clk(clk), .rst(rst), .add(add_place), .count(unused_count), .empty(no_places), .full(places_full),
      .next_row(next_row), .next_lane(next_lane), .top_row(top_row), .top_lanes(top_lanes));

  always @(posedge clk) begin
    if (key_done) last_key <= new_key;
    if (rst || full) next_has_key <= 0;
    else if (state == BEGIN && (is_learning || out_mode == CLEAR)) next_has_key <= is_frame;
    if (rst || (state == BEGIN && (out_mode == PRIME || out_mode == CLEAR))) keyed_places <= 0;
    else if (add_place) keyed_places <= {keyed_places[0], next_has_key};
  end

  // Measuring. Each row's key is read while the one before is measured.
  reg  [  ROW_BITS-1:0] row;
  reg                   at_top, is_motion;
  wire [ENTRY_BITS-1:0] entry;
  wire [  KEY_BITS-1:0] key = remember_enable ? last_key : entry[KEY_BITS-1:0];
  wire                  keyless = entry[KEY_BITS-1:0] == NO_KEY || (at_top && !top_lanes[INDEX]);
  wire                  due_at_top;
  reg                   is_drained;

  tapline_ram #(
      .WIDTH(ENTRY_BITS), .ROWS(ROWS), .ROW_BITS(ROW_BITS), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .NAME("keys")
  ) keys (
      .clk(clk), .rst(rst), .write(add_place && is_next), .write_row(next_row), .write_word(1'b0),
      .write_data(new_entry[ENTRY_BITS-1:0]), .read(row_done && !at_top), .read_row(row), .read_word(1'b0),
      .read_data(entry));
  tapline_stages #(.BITS(2), .STAGES(3)) announcements (
      .clk(clk), .rst(rst), .in_valid(row_done), .in({keyless, at_top}), .out_valid(out_due),
      .out({out_keyless, due_at_top}));

  always @(posedge clk)
    if (state == BEGIN) begin
      row <= 0;
      at_top <= 0;
      is_motion <= 1;
    end else if (row_done) begin
      row <= row + 1'b1;
      at_top <= row == top_row;
      is_motion <= 0;
    end

  wire [ LANES*PIXEL_BITS-1:0] stored;
  wire [LANES*WEIGHT_BITS-1:0] outside_levels, stored_levels;
  wire [        COST_BITS-1:0] distance;
  wire [         ROW_BITS-1:0] measured_row = row - 1'b1;
  wire unused = &{out_fixate, next_lane, top_lanes, new_entry, stored};

  assign out_distance = {{28 - COST_BITS{1'b0}}, distance};

  // The bank's word counter paces every pass over a frame.
  tapline_frame_bank #(
      .PIXELS(PIXELS), .PIXEL_BITS(PIXEL_BITS), .WEIGHT_BITS(WEIGHT_BITS), .LANES(LANES), .FRAMES(FRAMES),
      .SLOT_BITS(KEY_BITS), .WORD_BITS(WORD_BITS), .VIGILANCE(VIGILANCE), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD),
      .LOADED(LOADED_FRAMES)
  ) frames (
      .clk(clk), .rst(rst), .word(word), .last_word(last_word), .query(cs_word), .learn(state == KEY), .done(key_done),
      .slot(new_key), .adds(key_is_new), .refuses(full),
      .fetch(sum_enable || hold_enable || measure_enable || remember_enable), .fetched_slot(key), .fetched(stored),
      .fetched_levels(stored_levels));
  tapline_shades #(.PIXELS(LANES), .FROM(PIXEL_BITS), .TO(WEIGHT_BITS)) narrow (.in(cs_word), .out(outside_levels));
  tapline_cue_distance #(
      .PIXELS(PIXELS), .LANES(LANES), .BITS(WEIGHT_BITS), .WORD_BITS(WORD_BITS), .FRAMES(FRAMES), .SLOT_BITS(KEY_BITS),
      .ALL_FRAMES(ALL_FRAMES), .ALL_PLACES(NETWORKS == 1 ? 1 : 0), .ROWS(ROWS), .ROW_BITS(ROW_BITS),
      .COST_BITS(COST_BITS), .POWER(POWER), .LEVEL(LEVEL), .SLOPE(SLOPE), .CENTRE(CENTRE), .RIGHT_SHIFT(RIGHT_SHIFT),
      .LEFT_SHIFT(LEFT_SHIFT), .MEAN_FACTOR(MEAN_FACTOR), .MEAN_SHIFT(MEAN_SHIFT), .PRELOADED(PRELOADED),
      .PRELOAD(PRELOAD)
  ) meter (
      .clk(clk), .rst(rst), .word(word), .last_word(last_word), .sum_enable(sum_enable), .hold_enable(hold_enable),
      .measure_enable(measure_enable), .remember_enable(remember_enable), .is_motion(is_motion),
      .has_slope(entry[ENTRY_BITS-1]), .key(key), .row(measured_row), .outside(outside_levels), .stored(stored_levels),
      .held(out_held), .is_stored(key_is_new), .new_slot(new_key), .is_next(is_next), .next_row(next_row),
      .distance(distance));

  wire       restart = state == OFFER && (out_ready || !out_valid);
  wire [3:0] to_measure = is_recall && !no_places ? MEASURE : FINISH;
  wire [3:0] to_remember = NETWORKS > 1 ? REMEMBER : FINISH;

  always @(posedge clk) begin
    if (cs_ready) begin
      out_mode <= cs_mode;
      is_frame <= cs_content == FRAME;
    end
    is_drained <= out_due && due_at_top;
    pass_done <= (sum_enable || hold_enable || remember_enable) && last_word;
    cs_ready <= !rst && (restart || (cs_ready && !cs_valid));
    out_valid <= !rst && (state == FINISH || (out_valid && !out_ready));

    if (rst || (state == BEGIN && out_mode == CLEAR)) out_held <= 0;
    else if (state == BEGIN && is_recall) out_held <= !is_frame || no_places ? 0 : out_held == 3 ? 3 : out_held + 1'b1;
  end

  always @(posedge clk)
    if (rst) state <= OFFER;
    else
      case (state)
        RECEIVE: if (cs_valid) state <= BEGIN;
        BEGIN: state <= is_frame ? SUM : to_measure;
        SUM: if (pass_done) state <= is_recall ? HOLD : ALL_FRAMES != 0 || next_lane[INDEX] ? KEY : to_remember;
        HOLD: if (pass_done) state <= to_measure;
        MEASURE: if (row_done && at_top) state <= DRAIN;
        DRAIN: if (is_drained) state <= FINISH;
        KEY: if (key_done) state <= to_remember;
        REMEMBER: if (pass_done) state <= FINISH;
        FINISH: state <= OFFER;
        default: if (restart) state <= RECEIVE;
      endcase
endmodule
`default_nettype wire
