// An MCPN's competitive layer: it finds the neurons of a CS, and makes new ones. With EVICTS the slots are a ring,
// whose oldest neuron can be dropped.
`default_nettype none
module tapline_neurons #(
    parameter integer PIXELS = 121,
    parameter integer PIXEL_BITS = 1,
    parameter integer WEIGHT_BITS = 1,
    parameter integer LANES = 16,
    parameter integer ENGINES = 1,
    parameter integer NEURONS = 32,
    parameter integer NEURON_BITS = 6,
    parameter integer SIMILARITY = 0,
    parameter integer RECALL_THRESHOLD = 2 ** 22,
    parameter integer PIPELINE = 8,
    parameter integer EVICTS = 0,
    parameter integer PRELOADED = 0,
    parameter PRELOAD = "",
    parameter integer LOADED_SLOTS = 0,
    parameter integer LOADED_NEURONS = 0,
    parameter integer LOADED_OLDEST = 0
) (
    input  wire                         clk,
    input  wire                         rst,
    input  wire                         load,
    input  wire [PIXELS*PIXEL_BITS-1:0] cs,
    output wire                         can_search,
    output wire                         has_room,
    // These are as in tapline_search.
    input  wire                         search,
    input  wire                         learning,
    output wire                         search_done,
    output wire                         has_match,
    output wire [      NEURON_BITS-1:0] winner,
    input  wire                         next_winner,
    output wire                         more_winners,
    // `write` stores the CS, up to `written`. `commit` then makes it the neuron `newest`.
    input  wire                         write,
    output wire                         written,
    input  wire                         commit,
    output wire [      NEURON_BITS-1:0] newest,
    input  wire                         evict,
    output wire [      NEURON_BITS-1:0] oldest
);
  localparam integer WORD_PIXELS = LANES < PIXELS ? LANES : PIXELS;
  localparam integer WIDTH = WORD_PIXELS * PIXEL_BITS;
  localparam integer WORDS = (PIXELS + LANES - 1) / LANES;
  localparam integer WORD_BITS = WORDS > 1 ? $clog2(WORDS) : 1;
  localparam integer ROWS = (NEURONS + ENGINES - 1) / ENGINES;
  localparam integer ROW_BITS = ROWS > 1 ? $clog2(ROWS) : 1;

  wire [      NEURON_BITS-1:0] used_slots;  // The number that have ever held a neuron.
  wire [         ROW_BITS-1:0] free_row, top_row, newest_row, masked_row;
  wire [          ENGINES-1:0] free_lane, top_lanes, newest_lane, living_lanes;
  wire [            WIDTH-1:0] query, unused_fetched;
  wire [PIXELS*PIXEL_BITS-1:0] unused_frame;
  wire [        WORD_BITS-1:0] unused_word;
  wire none_used, all_used, query_ready, unused_found, unused_ready, unused_valid, unused_last;

  assign can_search = !none_used;

  tapline_slots #(
      .SLOTS(NEURONS), .LANES(ENGINES), .SLOT_BITS(NEURON_BITS), .ROW_BITS(ROW_BITS), .PRELOADED(PRELOADED),
      .LOADED(LOADED_SLOTS)
  ) slots (
      .clk(clk), .rst(rst), .add(commit), .count(used_slots), .empty(none_used), .full(all_used), .next_row(free_row),
      .next_lane(free_lane), .top_row(top_row), .top_lanes(top_lanes));
  tapline_frame #(.BITS(PIXELS * PIXEL_BITS), .WIDTH(WIDTH)) buffer (
      .clk(clk), .load(load), .load_frame(cs), .shift(query_ready), .shift_word(query), .word(query),
      .frame(unused_frame));
  tapline_search #(
      .PIXELS(PIXELS), .PIXEL_BITS(PIXEL_BITS), .WEIGHT_BITS(WEIGHT_BITS), .LANES(WORD_PIXELS), .ENGINES(ENGINES),
      .SLOTS(NEURONS), .SLOT_BITS(NEURON_BITS), .ROW_BITS(ROW_BITS), .WORD_BITS(WORD_BITS), .SIMILARITY(SIMILARITY),
      .RECALL_THRESHOLD(RECALL_THRESHOLD), .PIPELINE(PIPELINE), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD)
  ) engines (
      .clk(clk), .rst(rst), .word(unused_word), .last_word(written), .query_ready(query_ready), .query(query),
      .search(search), .learning(learning), .top_row(top_row), .top_lanes(top_lanes), .masked_row(masked_row),
      .usable_lanes(living_lanes), .search_done(search_done), .has_match(has_match), .found(unused_found),
      .winner(winner), .next_winner(next_winner), .more_winners(more_winners), .write(write), .write_row(newest_row),
      .write_lane(newest_lane), .fetch(1'b0), .fetch_slot({NEURON_BITS{1'b0}}), .fetch_ready(unused_ready),
      .fetched_valid(unused_valid), .fetched_ready(1'b1), .fetched_last(unused_last), .fetched(unused_fetched));

  generate
    if (EVICTS != 0 && NEURONS > 0) begin : ring
      localparam [ENGINES-1:0] ALL = {ENGINES{1'b1}}, NONE = 0;

      wire [NEURON_BITS-1:0] living;
      wire [   ROW_BITS-1:0] oldest_row;
      wire [    ENGINES-1:0] below_oldest, below_newest, unused_lane;
      wire                   unused_oldest_last, unused_newest_last;
      wire                   unused = &{used_slots, all_used, free_row, free_lane};
      reg                    is_wrapped;  // The living run from `oldest` to the end, and on from slot 0.

      wire [ENGINES-1:0] before_oldest = masked_row == oldest_row ? below_oldest : masked_row < oldest_row ? ALL : NONE;
      wire [ENGINES-1:0] before_newest = masked_row == newest_row ? below_newest : masked_row < newest_row ? ALL : NONE;

      assign living_lanes = is_wrapped ? before_newest | ~before_oldest : before_newest & ~before_oldest;
      assign has_room = living != NEURONS[NEURON_BITS-1:0];

      always @(posedge clk) is_wrapped <= living != 0 && newest <= oldest;

      tapline_kept #(.BITS(NEURON_BITS), .PRELOADED(PRELOADED), .LOADED(LOADED_NEURONS)) count (
          .clk(clk), .rst(rst), .write(commit || evict), .next(evict ? living - 1'b1 : living + 1'b1), .value(living));
      tapline_position #(
          .SLOTS(NEURONS), .LANES(ENGINES), .SLOT_BITS(NEURON_BITS), .ROW_BITS(ROW_BITS), .RING(1),
          .PRELOADED(PRELOADED), .LOADED(LOADED_OLDEST)
      ) tail (
          .clk(clk), .rst(rst), .step(evict), .slot(oldest), .row(oldest_row), .lane(unused_lane),
          .lanes_below(below_oldest), .is_last(unused_oldest_last));
      tapline_position #(
          .SLOTS(NEURONS), .LANES(ENGINES), .SLOT_BITS(NEURON_BITS), .ROW_BITS(ROW_BITS), .RING(1),
          .PRELOADED(PRELOADED), .LOADED((LOADED_OLDEST + LOADED_NEURONS) % NEURONS)
      ) head (
          .clk(clk), .rst(rst), .step(commit), .slot(newest), .row(newest_row), .lane(newest_lane),
          .lanes_below(below_newest), .is_last(unused_newest_last));
    end else begin : list
      wire unused = &{evict, masked_row, LOADED_NEURONS, LOADED_OLDEST};
      assign has_room = !all_used;
      assign newest = used_slots;
      assign newest_row = free_row;
      assign newest_lane = free_lane;
      assign oldest = 0;
      assign living_lanes = {ENGINES{1'b1}};
    end
  endgenerate
endmodule
`default_nettype wire
