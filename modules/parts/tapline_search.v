// Stored frames, and the engines that find the best match among them. Slot n is row n / ENGINES of engine
// n % ENGINES. A search streams every row in use past the query.
// Several engines lie far apart, so all that goes to them or comes from them then passes a register.
`default_nettype none
module tapline_search #(
    parameter integer PIXELS = 121,
    parameter integer PIXEL_BITS = 1,
    parameter integer WEIGHT_BITS = 1,
    parameter integer LANES = 16,  // At most PIXELS.
    parameter integer ENGINES = 1,
    parameter integer SLOTS = 32,
    parameter integer SLOT_BITS = 6,
    parameter integer ROW_BITS = 5,
    parameter integer WORD_BITS = 3,
    parameter integer SIMILARITY = 0,  // 0: pearson, 1: cosine, 2: euclidean, 3: manhattan
    parameter integer LEARN_THRESHOLD = 2 ** 24 + 1,  // As scores. This one asks for equality.
    parameter integer RECALL_THRESHOLD = 2 ** 22,
    parameter integer PIPELINE = 8,
    parameter integer ALL_TIES = 1,  // Otherwise only the lowest slot wins.
    parameter integer PRELOADED = 0,
    parameter PRELOAD = ""
) (
    input  wire                        clk,
    input  wire                        rst,
    // `query` must be the word that `word` named in the cycle before, whenever `query_ready` is high.
    output wire [       WORD_BITS-1:0] word,
    output wire                        last_word,
    output wire                        query_ready,
    input  wire [LANES*PIXEL_BITS-1:0] query,
    // `search` is high for one cycle, which reads the first word. It covers the slots up to the top, as
    // tapline_slots gives it, and of `masked_row` only the `usable_lanes`.
    input  wire                        search,
    input  wire                        learning,
    input  wire [        ROW_BITS-1:0] top_row,
    input  wire [         ENGINES-1:0] top_lanes,
    output reg  [        ROW_BITS-1:0] masked_row,
    input  wire [         ENGINES-1:0] usable_lanes,
    // `has_match` holds in the cycle of `search_done`, and `found` and `winner` after it. The winner is the lowest
    // slot that ties for best. `next_winner` moves on, and `more_winners` then holds from two cycles later, and
    // `winner` from four.
    output wire                        search_done,
    output wire                        has_match,
    output wire                        found,
    output wire [       SLOT_BITS-1:0] winner,
    input  wire                        next_winner,
    output wire                        more_winners,
    // Each cycle of `write` stores a word of the query, in the slot that is given one cycle later.
    input  wire                        write,
    input  wire [        ROW_BITS-1:0] write_row,
    input  wire [         ENGINES-1:0] write_lane,
    // Each cycle of `fetch` and `fetch_ready` asks for a word of `fetch_slot`, which must hold until all have come.
    // Once all have been asked for, `fetched_last` marks the last. With one engine, a word comes in the next cycle.
    input  wire                        fetch,
    input  wire [       SLOT_BITS-1:0] fetch_slot,
    output wire                        fetch_ready,
    output wire                        fetched_valid,
    input  wire                        fetched_ready,
    output wire                        fetched_last,
    output wire [LANES*PIXEL_BITS-1:0] fetched
);
  `include "tapline_codes.vh"
  localparam integer MANHATTAN = 3;
  localparam integer WIDTH = LANES * PIXEL_BITS;
  localparam integer WEIGHTS = LANES * WEIGHT_BITS;
  localparam integer WORDS = (PIXELS + LANES - 1) / LANES;
  localparam integer ROWS = (SLOTS + ENGINES - 1) / ENGINES;
  localparam integer STAGES = ENGINES > 1 ? 1 : 0;
  localparam EQUALITY = LEARN_THRESHOLD == IDENTICAL && RECALL_THRESHOLD == IDENTICAL;
  localparam integer SCORE_BITS =
      EQUALITY ? 1 : SIMILARITY == MANHATTAN ? $clog2(PIXELS * (2 ** PIXEL_BITS - 1) + 1) : 25;

  // Addresses. The word of the query comes one cycle after its address.
  reg                  scan_continues;
  reg  [ ROW_BITS-1:0] scan_row;
  wire                 scan = search || scan_continues;
  wire                 scan_ends = last_word && scan_row == top_row;
  wire                 fetch_word = fetch && fetch_ready;
  wire [ ROW_BITS-1:0] fetch_row;
  wire                 stall;
  reg                  query_compared, query_stored, query_first, query_last;
  reg  [WORD_BITS-1:0] query_index;
  wire [  WEIGHTS-1:0] query_weights;

  assign query_ready = query_compared || query_stored;

  tapline_counter #(.COUNT(WORDS), .BITS(WORD_BITS)) words (
      .clk(clk), .clear(rst), .step(scan || write || fetch_word), .value(word), .last(last_word));
  tapline_shades #(.PIXELS(LANES), .FROM(PIXEL_BITS), .TO(WEIGHT_BITS)) narrow (.in(query), .out(query_weights));

  always @(posedge clk) begin
    scan_continues <= !rst && scan && !scan_ends;
    query_compared <= !rst && scan;
    query_stored <= !rst && write;
    query_first <= word == 0;
    query_last <= last_word;
    query_index <= word;
  end

  always @(posedge clk)
    if (rst || scan_ends) scan_row <= 0;
    else if (scan && last_word) scan_row <= scan_row + 1'b1;

  // What all the engines get. `x` is the query, rounded as a weight would be.
  wire                 ram_read, ram_write;
  wire [ ROW_BITS-1:0] ram_read_row, ram_write_row;
  wire [WORD_BITS-1:0] ram_read_word, ram_write_word;
  wire [  ENGINES-1:0] ram_write_lane;
  wire                 x_valid, x_first, x_last;
  wire [  WEIGHTS-1:0] x_weights;
  wire [    WIDTH-1:0] x;

  tapline_stages #(.BITS(2 + WEIGHTS), .STAGES(STAGES)) query_stage (
      .clk(clk), .rst(rst), .in_valid(query_compared), .in({query_first, query_last, query_weights}),
      .out_valid(x_valid), .out({x_first, x_last, x_weights}));
  tapline_stages #(.BITS(ROW_BITS + WORD_BITS + ENGINES), .STAGES(STAGES)) write_stage (
      .clk(clk), .rst(rst), .in_valid(query_stored), .in({write_row, query_index, write_lane}), .out_valid(ram_write),
      .out({ram_write_row, ram_write_word, ram_write_lane}));
  tapline_shades #(.PIXELS(LANES), .FROM(WEIGHT_BITS), .TO(PIXEL_BITS)) widen_query (.in(x_weights), .out(x));

  generate
    if (STAGES == 0) begin : direct_read
      wire unused = stall;
      assign ram_read = scan || fetch_word;
      assign ram_read_row = fetch ? fetch_row : scan_row;
      assign ram_read_word = word;
    end else begin : read_stage
      reg                 read;
      reg [ ROW_BITS-1:0] row;
      reg [WORD_BITS-1:0] index;

      assign ram_read = read && !stall;
      assign ram_read_row = row;
      assign ram_read_word = index;

      always @(posedge clk)
        if (!stall) begin
          read <= scan || fetch_word;
          row <= fetch ? fetch_row : scan_row;
          index <= word;
        end
    end
  endgenerate

  wire [   ENGINES*WEIGHTS-1:0] ram_words;
  wire [           ENGINES-1:0] score_valid, meets_threshold;
  wire [ENGINES*SCORE_BITS-1:0] scores;

  genvar number;
  generate
    for (number = 0; number < ENGINES; number = number + 1) begin : engine
      wire [   WEIGHTS-1:0] weights;
      wire [     WIDTH-1:0] y;
      wire [SCORE_BITS-1:0] score;

      assign ram_words[number*WEIGHTS+:WEIGHTS] = weights;
      assign scores[number*SCORE_BITS+:SCORE_BITS] = score;

      tapline_ram #(
          .WIDTH(WEIGHTS), .ROWS(ROWS), .WORDS(WORDS), .ROW_BITS(ROW_BITS), .WORD_BITS(WORD_BITS),
          .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .NAME("frames"), .COPY(number)
      ) ram (
          .clk(clk), .rst(rst), .write(ram_write && ram_write_lane[number]), .write_row(ram_write_row),
          .write_word(ram_write_word), .write_data(x_weights), .read(ram_read), .read_row(ram_read_row),
          .read_word(ram_read_word), .read_data(weights));
      tapline_shades #(.PIXELS(LANES), .FROM(WEIGHT_BITS), .TO(PIXEL_BITS)) widen (.in(weights), .out(y));

      if (EQUALITY) begin : equality
        reg  is_equal, is_compared;
        wire unused = &{learning, x, y};

        always @(posedge clk) is_equal <= (x_first || is_equal) && weights == x_weights;
        always @(posedge clk) is_compared <= !rst && x_valid && x_last;

        tapline_stages #(.STAGES(PIPELINE - 1)) stages (
            .clk(clk), .rst(rst), .in_valid(is_compared), .in(is_equal), .out_valid(score_valid[number]),
            .out(meets_threshold[number]));
        assign score = 0;
      end else if (SIMILARITY == MANHATTAN) begin : manhattan
        wire [SCORE_BITS-1:0] distance;
        tapline_distance #(
            .PIXELS(PIXELS), .PIXEL_BITS(PIXEL_BITS), .LANES(LANES), .PIPELINE(PIPELINE), .DISTANCE_BITS(SCORE_BITS),
            .LEARN_THRESHOLD(LEARN_THRESHOLD), .RECALL_THRESHOLD(RECALL_THRESHOLD)
        ) scorer (
            .clk(clk), .rst(rst), .learning(learning), .valid(x_valid), .first(x_first), .last(x_last), .x(x), .y(y),
            .done(score_valid[number]), .meets_threshold(meets_threshold[number]), .distance(distance));
        assign score = ~distance;
      end else begin : ratio
        tapline_score #(
            .PIXELS(PIXELS), .PIXEL_BITS(PIXEL_BITS), .LANES(LANES), .SIMILARITY(SIMILARITY), .PIPELINE(PIPELINE)
        ) scorer (
            .clk(clk), .rst(rst), .valid(x_valid), .first(x_first), .last(x_last), .x(x), .y(y),
            .done(score_valid[number]), .score(score));
        assign meets_threshold[number] = score >= (learning ? LEARN_THRESHOLD[24:0] : RECALL_THRESHOLD[24:0]);
      end
    end
  endgenerate

  // The slots in use in a row are worked out before its scores come. All engines keep step with the first.
  reg  [ENGINES-1:0] lanes_in_use;
  reg                search_began;
  wire               next_mask = search_began || score_valid[0];
  wire               unused_valids = &score_valid;

  always @(posedge clk) search_began <= search;
  always @(posedge clk)
    if (next_mask) lanes_in_use <= usable_lanes & (masked_row == top_row ? top_lanes : {ENGINES{1'b1}});

  always @(posedge clk)
    if (search) masked_row <= 0;
    else if (next_mask) masked_row <= masked_row + 1'b1;

  // No two stored frames are equal, so a test of equality has no ties.
  tapline_winners #(
      .ENGINES(ENGINES), .ROWS(ROWS), .ROW_BITS(ROW_BITS), .SLOT_BITS(SLOT_BITS), .SCORE_BITS(SCORE_BITS),
      .ALL_TIES(EQUALITY ? 0 : ALL_TIES)
  ) winners (
      .clk(clk), .rst(rst), .search(search), .top_row(top_row), .scores_valid(score_valid[0]),
      .matched(lanes_in_use & meets_threshold), .scores(scores), .search_done(search_done), .has_match(has_match),
      .found(found), .winner(winner), .next_winner(next_winner), .more_winners(more_winners));

  wire [WEIGHTS-1:0] fetched_weights;

  tapline_fetch #(.ENGINES(ENGINES), .WIDTH(WEIGHTS), .SLOT_BITS(SLOT_BITS), .ROW_BITS(ROW_BITS)) fetcher (
      .clk(clk), .rst(rst), .fetch(fetch), .fetch_slot(fetch_slot), .fetch_ready(fetch_ready), .row(fetch_row),
      .stall(stall), .ram_words(ram_words), .fetched_valid(fetched_valid), .fetched_ready(fetched_ready),
      .fetched_last(fetched_last), .fetched(fetched_weights));
  tapline_shades #(.PIXELS(LANES), .FROM(WEIGHT_BITS), .TO(PIXEL_BITS)) widen_fetched (
      .in(fetched_weights), .out(fetched));
endmodule
`default_nettype wire
