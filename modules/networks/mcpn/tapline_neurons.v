// An MCPN's competitive layer: it finds the neurons of a CS, and makes new ones. With EVICTS the slots are a ring,
// whose oldest neuron can be dropped.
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
    output wire                         searched,
    output wire                         finds,
    input  wire                         pick,
    output wire [      NEURON_BITS-1:0] winner,
    output wire                         more,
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

  wire [      NEURON_BITS-1:0] slots;  // The number that have ever held a neuron.
  wire [      NEURON_BITS-1:0] ranked_row;
  wire [          ENGINES-1:0] usable;
  wire [            WIDTH-1:0] query, unused_fetched;
  wire                         takes_query, unused_found;
  wire [PIXELS*PIXEL_BITS-1:0] unused_frame;
  wire [        WORD_BITS-1:0] unused_word;
  wire                         all_used = slots == NEURONS[NEURON_BITS-1:0];

  assign can_search = slots != 0;

  tapline_kept #(.BITS(NEURON_BITS), .PRELOADED(PRELOADED), .LOADED(LOADED_SLOTS)) used (
      .clk(clk), .rst(rst), .write(commit && (EVICTS == 0 || !all_used)), .next(slots + 1'b1), .value(slots));
  tapline_frame #(.BITS(PIXELS * PIXEL_BITS), .WIDTH(WIDTH)) buffer (
      .clk(clk), .load(load), .load_frame(cs), .shift(takes_query), .shift_word(query), .word(query),
      .frame(unused_frame));
  tapline_search #(
      .PIXELS(PIXELS), .PIXEL_BITS(PIXEL_BITS), .WEIGHT_BITS(WEIGHT_BITS), .LANES(WORD_PIXELS), .ENGINES(ENGINES),
      .SLOTS(NEURONS), .SLOT_BITS(NEURON_BITS), .WORD_BITS(WORD_BITS), .SIMILARITY(SIMILARITY),
      .RECALL_THRESHOLD(RECALL_THRESHOLD), .PIPELINE(PIPELINE), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD)
  ) engines (
      .clk(clk), .rst(rst), .word(unused_word), .last_word(written), .takes_query(takes_query), .query(query),
      .search(search), .learning(learning), .top(slots - 1'b1), .ranked_row(ranked_row), .usable(usable),
      .searched(searched), .finds(finds), .found(unused_found), .winner(winner), .pick(pick), .more(more),
      .slot(newest), .write(write), .fetch(1'b0), .fetched_slot(newest), .fetched(unused_fetched));

  genvar number;
  generate
    if (EVICTS != 0 && NEURONS > 0) begin : ring
      localparam integer LAST = NEURONS - 1;
      wire [NEURON_BITS-1:0] living;
      wire                   wraps = living != 0 && newest <= oldest;

      assign has_room = living != NEURONS[NEURON_BITS-1:0];

      tapline_kept #(.BITS(NEURON_BITS), .PRELOADED(PRELOADED), .LOADED(LOADED_NEURONS)) count (
          .clk(clk), .rst(rst), .write(commit || evict), .next(evict ? living - 1'b1 : living + 1'b1), .value(living));
      tapline_kept #(.BITS(NEURON_BITS), .PRELOADED(PRELOADED), .LOADED(LOADED_OLDEST)) tail (
          .clk(clk), .rst(rst), .write(evict), .next(oldest == LAST[NEURON_BITS-1:0] ? {NEURON_BITS{1'b0}} : oldest + 1'b1),
          .value(oldest));
      tapline_kept #(.BITS(NEURON_BITS), .PRELOADED(PRELOADED), .LOADED((LOADED_OLDEST + LOADED_NEURONS) % NEURONS)) head (
          .clk(clk), .rst(rst), .write(commit), .next(newest == LAST[NEURON_BITS-1:0] ? {NEURON_BITS{1'b0}} : newest + 1'b1),
          .value(newest));

      for (number = 0; number < ENGINES; number = number + 1) begin : engine
        wire [31:0] slot = ranked_row * ENGINES + number;
        wire from_oldest = slot[NEURON_BITS-1:0] >= oldest, before_newest = slot[NEURON_BITS-1:0] < newest;
        wire unused = &slot;
        assign usable[number] = wraps ? from_oldest || before_newest : from_oldest && before_newest;
      end
    end else begin : list
      wire unused = &{evict, ranked_row, LOADED_NEURONS, LOADED_OLDEST};
      assign {has_room, newest, oldest, usable} = {!all_used, slots, {NEURON_BITS{1'b0}}, {ENGINES{1'b1}}};
    end
  endgenerate
endmodule
