// Holds each frame once. The slot FRAMES stands for a frame that it had no room for.
`default_nettype none
module tapline_frame_bank #(
    parameter integer PIXELS = 24,
    parameter integer PIXEL_BITS = 8,
    parameter integer WEIGHT_BITS = 8,
    parameter integer LANES = 16,
    parameter integer FRAMES = 31,
    parameter integer SLOT_BITS = 5,
    parameter integer WORD_BITS = 1,
    parameter integer VIGILANCE = 2 ** 24 + 1,  // As a score.
    parameter integer PRELOADED = 0,
    parameter PRELOAD = "",
    parameter integer LOADED = 0
) (
    input  wire                        clk,
    input  wire                        rst,
    // `query` must be the word that `word` named in the cycle before.
    output wire [       WORD_BITS-1:0] word,
    output wire                        last_word,
    input  wire [LANES*PIXEL_BITS-1:0] query,
    // `learn` stays high until `done`. In that cycle `slot` is the query's, and `adds` says that it is new.
    input  wire                        learn,
    output wire                        done,
    output wire [       SLOT_BITS-1:0] slot,
    output wire                        adds,
    output wire                        refuses,
    // Each cycle of `fetch` reads a word of `fetched_slot`, which is `fetched` from the next.
    input  wire                        fetch,
    input  wire [       SLOT_BITS-1:0] fetched_slot,
    output wire [LANES*PIXEL_BITS-1:0] fetched,
    output wire [LANES*WEIGHT_BITS-1:0] fetched_levels  // The same pixels, with WEIGHT_BITS each.
);
  localparam [2:0] IDLE = 0, SEARCH = 1, JUDGE = 2, STORE = 3, COMMIT = 4;

  reg  [          2:0] state;
  wire [SLOT_BITS-1:0] count, next_row, top_row, winner, unused_row;
  wire is_empty, is_full, next_lane, top_lane, search_done, has_winner;
  wire unused_query, unused_match, unused_more, unused_ready, unused_valid, unused_last;
  wire found = FRAMES != 0 && has_winner;
  wire must_store = FRAMES != 0 && !found && !is_full;

  assign adds = FRAMES != 0 && state == COMMIT;
  assign refuses = state == JUDGE && !found && !must_store;
  assign done = adds || (state == JUDGE && !must_store);
  assign slot = found ? winner : count;

  tapline_slots #(
      .SLOTS(FRAMES), .LANES(1), .SLOT_BITS(SLOT_BITS), .ROW_BITS(SLOT_BITS), .PRELOADED(PRELOADED), .LOADED(LOADED)
  ) slots (
      .clk(clk), .rst(rst), .add(adds), .count(count), .empty(is_empty), .full(is_full), .next_row(next_row),
      .next_lane(next_lane), .top_row(top_row), .top_lanes(top_lane));
  tapline_search #(
      .PIXELS(PIXELS), .PIXEL_BITS(PIXEL_BITS), .WEIGHT_BITS(WEIGHT_BITS), .LANES(LANES), .SLOTS(FRAMES),
      .SLOT_BITS(SLOT_BITS), .ROW_BITS(SLOT_BITS), .WORD_BITS(WORD_BITS), .SIMILARITY(3), .LEARN_THRESHOLD(VIGILANCE),
      .RECALL_THRESHOLD(VIGILANCE), .PIPELINE(4), .ALL_TIES(0), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD)
  ) engine (
      .clk(clk), .rst(rst), .word(word), .last_word(last_word), .query_ready(unused_query), .query(query),
      .search(state == IDLE && learn && FRAMES != 0 && !is_empty), .learning(1'b1), .top_row(top_row),
      .top_lanes(top_lane), .masked_row(unused_row), .usable_lanes(1'b1), .search_done(search_done),
      .has_match(unused_match), .found(has_winner), .winner(winner), .next_winner(1'b0), .more_winners(unused_more),
      .write(state == STORE), .write_row(next_row), .write_lane(next_lane), .fetch(fetch), .fetch_slot(fetched_slot),
      .fetch_ready(unused_ready), .fetched_valid(unused_valid), .fetched_ready(1'b1), .fetched_last(unused_last),
      .fetched(fetched));

  // The high bits of a stored pixel are its rounded value.
  genvar pixel;
  generate
    for (pixel = 0; pixel < LANES; pixel = pixel + 1) begin : lane
      assign fetched_levels[pixel*WEIGHT_BITS+:WEIGHT_BITS] = fetched[(pixel+1)*PIXEL_BITS-1-:WEIGHT_BITS];
    end
  endgenerate

  always @(posedge clk)
    if (rst) state <= IDLE;
    else
      case (state)
        IDLE: if (learn) state <= FRAMES == 0 || is_empty ? JUDGE : SEARCH;
        SEARCH: if (search_done) state <= JUDGE;
        JUDGE: state <= must_store ? STORE : IDLE;
        STORE: if (last_word) state <= COMMIT;
        default: state <= IDLE;
      endcase
endmodule
`default_nettype wire
