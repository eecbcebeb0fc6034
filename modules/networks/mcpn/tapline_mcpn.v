// The multi-associative counterpropagation network, at a vigilance of 1: a neuron for each new CS, and under it an
// association for each new US. When a RAM is full, it refuses what would need it, or EVICTS its oldest neuron.
// BY_ADDRESS, the CS is a code below NEURONS and is its own neuron, and the US is a code too.
`default_nettype none
module tapline_mcpn #(
    parameter integer CS_PIXELS = 121,
    parameter integer CS_PIXEL_BITS = 1,
    parameter integer CS_WEIGHT_BITS = 1,
    parameter integer US_PIXELS = 121,
    parameter integer US_PIXEL_BITS = 1,
    parameter integer US_WEIGHT_BITS = 1,
    parameter integer BY_ADDRESS = 0,
    parameter integer LANES = 16,
    parameter integer ENGINES = 1,
    parameter integer BUS = 16,
    parameter integer PIPELINE = 8,
    parameter integer NEURONS = 32,
    parameter integer ASSOCIATIONS = 32,
    parameter integer TAGS_PLACES = 0,
    parameter integer PLACES = 0,
    parameter integer EVICTS = 0,
    parameter integer SIMILARITY = 0,  // 0: pearson, 1: cosine, 2: euclidean, 3: manhattan
    parameter integer RECALL_THRESHOLD = 2 ** 22,  // As a score.
    parameter integer PRELOADED = 0,
    parameter PRELOAD = "",
    parameter integer LOADED_SLOTS = 0,
    parameter integer LOADED_NEURONS = 0,
    parameter integer LOADED_OLDEST = 0,
    parameter integer LOADED_ASSOCIATIONS = 0,
    parameter integer LOADED_PLACES = 0
) (
    input  wire                               clk,
    input  wire                               rst,
    input  wire                               cs_valid,
    output reg                                cs_ready,
    input  wire [                        2:0] cs_mode,
    input  wire [                        2:0] cs_content,
    input  wire [CS_PIXELS*CS_PIXEL_BITS-1:0] cs_frame,
    input  wire                               us_valid,
    output reg                                us_ready,
    input  wire [                        2:0] us_mode,
    input  wire [                        2:0] us_content,
    input  wire [US_PIXELS*US_PIXEL_BITS-1:0] us_frame,
    output wire                               out_valid,
    input  wire                               out_ready,
    input  wire                               out_fixate,
    output reg                                out_last,
    output reg  [                        2:0] out_mode,
    output reg  [                        2:0] out_content,
    output wire [US_PIXELS*US_PIXEL_BITS-1:0] out_frame,
    output wire                               out_place_valid,
    output wire [                       31:0] out_place,
    output reg                                full
);
  `include "tapline_codes.vh"
  localparam [3:0] RECEIVE = 0, DECODE = 1, SEARCH = 2, OPEN = 3, FOLLOW = 4, READ = 5, LAND = 6, WRITE_NEURON = 7;
  localparam [3:0] WRITE_ASSOCIATION = 8, ATTACH = 9, OFFER = 10, TAG = 11, EVICT = 12, FREE = 13, FREED = 14;
  localparam [3:0] RETRY = 15;
  // A code is read or written in one cycle, so several states are skipped.
  localparam [3:0] FIRST = BY_ADDRESS != 0 ? READ : OPEN, NEXT = BY_ADDRESS != 0 ? READ : FOLLOW;
  localparam [3:0] GROW = BY_ADDRESS != 0 ? ATTACH : WRITE_NEURON;
  localparam [3:0] EXTEND = BY_ADDRESS != 0 ? ATTACH : WRITE_ASSOCIATION;

  localparam integer LINK = ASSOCIATIONS > 0 ? $clog2(ASSOCIATIONS + 1) : 1;
  localparam MAY_EVICT = EVICTS != 0 && NEURONS > 0 && ASSOCIATIONS > 0;

  reg  [     3:0] state;
  reg             running;
  reg             cs_is_frame;
  reg             us_is_lesson;
  reg             us_is_known;  // An association read in this step equals the US.
  wire [LINK-1:0] current, fresh;
  wire needs_neuron;
  wire can_search, neuron_room, search_done, has_match, more_winners, neuron_written;
  wire last_us_word, is_end, has_next, equals_us, associations_full, places_full;
  wire unused = &cs_mode;

  // Fewer bits are enough to tell these from the other modes and contents.
  wire is_recall = out_mode[2];
  wire us_is_end = out_content[1:0] == END[1:0];
  wire must_learn = cs_is_frame && us_is_lesson && !places_full;
  wire must_search = (must_learn || (cs_is_frame && is_recall)) && can_search;
  wire restart = !running || (out_valid && out_ready && (out_last || out_fixate));

  // The next state in learning: to make a neuron and an association, to make only an association, and after that.
  wire [3:0] when_full = MAY_EVICT ? EVICT : OFFER;
  wire [3:0] to_grow = neuron_room && !associations_full ? GROW : when_full;
  wire [3:0] to_extend = associations_full ? when_full : EXTEND;
  wire [3:0] to_finish = TAGS_PLACES != 0 ? TAG : OFFER;
  wire unmatched = (state == DECODE && !must_search) || (state == SEARCH && search_done && !has_match);
  wire list_compared = state == LAND && !is_recall && !has_next;

  assign out_valid = state == OFFER;
  // A foreign code has no neuron, whatever the room.
  wire lacks_room = BY_ADDRESS != 0 ? neuron_room && associations_full : !neuron_room || associations_full;
  wire refusal = (unmatched && must_learn && lacks_room) ||
      (list_compared && !us_is_known && !equals_us && associations_full) ||
      (state == DECODE && cs_is_frame && us_is_lesson && places_full);

  generate
    if (BY_ADDRESS != 0) begin : addressed
      wire is_foreign, list_is_empty;
      wire unused_here = &{CS_WEIGHT_BITS, US_WEIGHT_BITS, LANES, ENGINES, BUS, PIPELINE, SIMILARITY, RECALL_THRESHOLD,
                           LOADED_SLOTS, LOADED_NEURONS, LOADED_OLDEST};

      assign can_search = 1;
      assign search_done = 1;
      assign has_match = !list_is_empty;
      assign more_winners = 0;
      assign needs_neuron = 0;
      assign neuron_room = !is_foreign;
      assign neuron_written = 1;
      assign last_us_word = 1;

      tapline_code_lists #(
          .CODES(NEURONS), .CS_BITS(CS_PIXELS), .US_BITS(US_PIXELS), .ASSOCIATIONS(ASSOCIATIONS), .LINK(LINK),
          .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .LOADED(LOADED_ASSOCIATIONS)
      ) lists (
          .clk(clk), .rst(rst), .load_cs(cs_ready), .cs(cs_frame), .is_foreign(is_foreign), .load_us(us_ready),
          .us(us_frame), .us_is_end(us_is_end), .frame(out_frame), .open(state == DECODE),
          .list_is_empty(list_is_empty), .read(state == READ), .current(current), .gather(state == LAND && is_recall),
          .is_end(is_end), .has_next(has_next), .equals_us(equals_us), .attach(state == ATTACH), .fresh(fresh),
          .full(associations_full));
    end else begin : competing
      localparam integer LISTS = (NEURONS + ENGINES - 1) / ENGINES * ENGINES;
      localparam integer NEURON_BITS = LISTS > 0 ? $clog2(LISTS + 1) : 1;

      wire [NEURON_BITS-1:0] winner, newest, oldest;
      wire                   evict = MAY_EVICT && state == EVICT;
      reg                    has_neuron;

      assign needs_neuron = !has_neuron;
      always @(posedge clk)
        if (us_ready || (evict && oldest == winner)) has_neuron <= 0;
        else if (state == LAND) has_neuron <= 1;

      tapline_neurons #(
          .PIXELS(CS_PIXELS), .PIXEL_BITS(CS_PIXEL_BITS), .WEIGHT_BITS(CS_WEIGHT_BITS), .LANES(LANES),
          .ENGINES(ENGINES), .NEURONS(NEURONS), .NEURON_BITS(NEURON_BITS), .SIMILARITY(SIMILARITY),
          .RECALL_THRESHOLD(RECALL_THRESHOLD), .PIPELINE(PIPELINE), .EVICTS(EVICTS), .PRELOADED(PRELOADED),
          .PRELOAD(PRELOAD), .LOADED_SLOTS(LOADED_SLOTS), .LOADED_NEURONS(LOADED_NEURONS), .LOADED_OLDEST(LOADED_OLDEST)
      ) neurons (
          .clk(clk), .rst(rst), .load(cs_ready), .cs(cs_frame), .can_search(can_search), .has_room(neuron_room),
          .search(state == DECODE && must_search), .learning(!is_recall), .search_done(search_done),
          .has_match(has_match), .winner(winner), .next_winner(state == OPEN && is_recall),
          .more_winners(more_winners), .write(state == WRITE_NEURON), .written(neuron_written),
          .commit(state == ATTACH && needs_neuron), .newest(newest), .evict(evict), .oldest(oldest));
      tapline_associations #(
          .PIXELS(US_PIXELS), .PIXEL_BITS(US_PIXEL_BITS), .WEIGHT_BITS(US_WEIGHT_BITS), .BUS(BUS),
          .ASSOCIATIONS(ASSOCIATIONS), .LINK(LINK), .LISTS(LISTS), .LIST_BITS(NEURON_BITS), .EVICTS(EVICTS),
          .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .LOADED(LOADED_ASSOCIATIONS)
      ) associations (
          .clk(clk), .rst(rst), .load(us_ready), .us(us_frame), .us_is_end(us_is_end), .frame(out_frame),
          .open(state == OPEN || evict), .opened_list(evict ? oldest : winner),
          .follow(state == FOLLOW || (MAY_EVICT && state == FREED)), .current(current), .read(state == READ),
          .gather(is_recall), .last_word(last_us_word), .is_end(is_end), .has_next(has_next), .equals_us(equals_us),
          .write(state == WRITE_ASSOCIATION), .fresh(fresh), .begin_list(state == ATTACH && needs_neuron),
          .new_list(newest), .extend_list(state == ATTACH && !needs_neuron), .full(associations_full),
          .free(MAY_EVICT && state == FREE));
    end

    if (TAGS_PLACES != 0) begin : tagging
      tapline_place_lists #(
          .PLACES(PLACES), .ASSOCIATIONS(ASSOCIATIONS), .LINK(LINK), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD),
          .LOADED(LOADED_PLACES)
      ) places (
          .clk(clk), .rst(rst), .advance(out_valid && out_ready && out_mode == LEARN), .full(places_full),
          .read(state == READ), .current(current), .keep(state == LAND && !is_recall && equals_us),
          .make(state == ATTACH), .fresh(fresh), .tag(state == TAG),
          .walk(out_valid && out_ready && is_recall && (out_content == FRAME || out_content == END)),
          .place_valid(out_place_valid), .place(out_place));
    end else begin : plain
      wire unused_here = &{current, fresh, PLACES, LOADED_PLACES};
      assign places_full = 0;
      assign out_place_valid = 0;
      assign out_place = 0;
    end
  endgenerate

  // Until a recall overwrites them, the output registers hold the US.
  always @(posedge clk) begin
    if (cs_ready) cs_is_frame <= cs_content == FRAME;
    if (us_ready) begin
      out_mode <= us_mode;
      out_content <= us_content;
      out_last <= 1;
      us_is_lesson <= us_mode == LEARN && (us_content == FRAME || us_content == END);
      us_is_known <= 0;
    end
    if (state == DECODE && is_recall) out_content <= cs_is_frame ? UNKNOWN : BLANK;
    if (state == LAND && is_recall) begin
      out_content <= is_end ? END : FRAME;
      out_last <= !has_next && !more_winners;
    end
    if (state == LAND && equals_us) us_is_known <= 1;
  end

  always @(posedge clk) begin
    running <= !rst;
    cs_ready <= !rst && (restart || (cs_ready && !cs_valid));
    us_ready <= !rst && (restart || (us_ready && !us_valid));
    full <= !rst && refusal;
  end

  always @(posedge clk)
    if (rst) state <= RECEIVE;
    else
      case (state)
        RECEIVE: if (running && (cs_valid || !cs_ready) && (us_valid || !us_ready)) state <= DECODE;
        DECODE: state <= must_search ? SEARCH : must_learn ? to_grow : OFFER;
        SEARCH: if (search_done) state <= has_match ? FIRST : must_learn ? to_grow : OFFER;
        OPEN, FOLLOW: state <= READ;
        READ: if (last_us_word) state <= LAND;
        LAND: state <= is_recall ? OFFER : has_next ? NEXT : us_is_known || equals_us ? to_finish : to_extend;
        WRITE_NEURON: if (BY_ADDRESS != 0 || neuron_written) state <= WRITE_ASSOCIATION;
        WRITE_ASSOCIATION: if (BY_ADDRESS != 0 || last_us_word) state <= ATTACH;
        ATTACH: state <= to_finish;
        TAG: state <= OFFER;
        EVICT: state <= FREE;
        FREE: state <= FREED;
        FREED: state <= MAY_EVICT && has_next ? FREE : RETRY;
        RETRY: state <= needs_neuron ? to_grow : to_extend;
        OFFER: if (out_ready) state <= out_last || out_fixate ? RECEIVE : has_next ? NEXT : FIRST;
      endcase
endmodule
`default_nettype wire
