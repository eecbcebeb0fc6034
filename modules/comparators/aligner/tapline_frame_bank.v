// Holds each frame once. The slot FRAMES stands for a frame that it had no room for.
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
  localparam [SLOT_BITS-1:0] NO_SLOT = FRAMES[SLOT_BITS-1:0];

  reg  [          2:0] state;
  wire [SLOT_BITS-1:0] count, top, winner, unused_row;
  wire searched, found, unused_takes, unused_finds, unused_more;
  wire empty = FRAMES == 0 || count == 0;
  wire found_one = found && !empty;
  wire stores = FRAMES != 0 && !found_one && count != NO_SLOT;

  assign adds = FRAMES != 0 && state == COMMIT;
  assign refuses = state == JUDGE && !found_one && !stores;
  assign done = adds || (state == JUDGE && !stores);
  assign slot = found_one ? winner : count;

  tapline_kept #(.BITS(SLOT_BITS), .PRELOADED(PRELOADED), .LOADED(LOADED)) frames (
      .clk(clk), .rst(rst), .write(adds), .next(count + 1'b1), .value(count));
  tapline_kept #(.BITS(SLOT_BITS), .PRELOADED(PRELOADED), .LOADED(LOADED == 0 ? 0 : LOADED - 1)) newest (
      .clk(clk), .rst(rst), .write(adds), .next(count), .value(top));
  tapline_search #(
      .PIXELS(PIXELS), .PIXEL_BITS(PIXEL_BITS), .WEIGHT_BITS(WEIGHT_BITS), .LANES(LANES), .SLOTS(FRAMES),
      .SLOT_BITS(SLOT_BITS), .WORD_BITS(WORD_BITS), .SIMILARITY(3), .LEARN_THRESHOLD(VIGILANCE),
      .RECALL_THRESHOLD(VIGILANCE), .PIPELINE(4), .ALL_TIES(0), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD)
  ) engine (
      .clk(clk), .rst(rst), .word(word), .last_word(last_word), .takes_query(unused_takes), .query(query),
      .search(state == IDLE && learn && !empty), .learning(1'b1), .top(top), .ranked_row(unused_row), .usable(1'b1),
      .searched(searched), .finds(unused_finds), .found(found), .winner(winner), .pick(1'b0), .more(unused_more),
      .slot(count), .write(state == STORE), .fetch(fetch), .fetched_slot(fetched_slot), .fetched(fetched));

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
        IDLE: if (learn) state <= empty ? JUDGE : SEARCH;
        SEARCH: if (searched) state <= JUDGE;
        JUDGE: state <= stores ? STORE : IDLE;
        STORE: if (last_word) state <= COMMIT;
        default: state <= IDLE;
      endcase
endmodule
