// Holds each frame once. In every step it turns the CS and US into codes, and then the two codes that come back
// into frames. The code FRAMES stands for any frame that it does not hold.
//
// No register is a frame wide. Until the step ends, an input must hold its mode and content, and its `word` must be
// the one that its `index` named in the cycle before. An output's words come before its token.
`default_nettype none
module tapline_dictionary #(
    parameter integer PIXELS = 121,
    parameter integer PIXEL_BITS = 1,
    parameter integer WEIGHT_BITS = 1,
    parameter integer LANES = 16,  // At most PIXELS.
    parameter integer ENGINES = 1,
    parameter integer PIPELINE = 4,
    parameter integer FRAMES = 31,
    parameter integer CODE_BITS = 5,
    parameter integer SIMILARITY = 3,
    parameter integer LEARN_THRESHOLD = 2 ** 24 + 1,  // As scores.
    parameter integer RECALL_THRESHOLD = 2 ** 23,
    parameter integer PRELOADED = 0,
    parameter PRELOAD = "",
    parameter integer LOADED = 0
) (
    input  wire                        clk,
    input  wire                        rst,
    input  wire                        cs_valid,
    output reg                         cs_ready,
    input  wire [                 2:0] cs_mode,
    input  wire [                 2:0] cs_content,
    output wire [                31:0] cs_index,
    input  wire [LANES*PIXEL_BITS-1:0] cs_word,
    input  wire                        us_valid,
    output reg                         us_ready,
    input  wire [                 2:0] us_mode,
    input  wire [                 2:0] us_content,
    output wire [                31:0] us_index,
    input  wire [LANES*PIXEL_BITS-1:0] us_word,
    output reg                         cs_code_valid,
    input  wire                        cs_code_ready,
    output wire [                 2:0] cs_code_mode,
    output wire [                 2:0] cs_code_content,
    output reg  [       CODE_BITS-1:0] cs_code_frame,
    output reg                         us_code_valid,
    input  wire                        us_code_ready,
    output wire [                 2:0] us_code_mode,
    output wire [                 2:0] us_code_content,
    output reg  [       CODE_BITS-1:0] us_code_frame,
    input  wire                        out_code_valid,
    output reg                         out_code_ready,
    input  wire [                 2:0] out_code_mode,
    input  wire [                 2:0] out_code_content,
    input  wire [       CODE_BITS-1:0] out_code_frame,
    input  wire                        answer_code_valid,
    output reg                         answer_code_ready,
    input  wire [                 2:0] answer_code_mode,
    input  wire [                 2:0] answer_code_content,
    input  wire [       CODE_BITS-1:0] answer_code_frame,
    output reg                         out_valid,
    input  wire                        out_ready,
    output wire [                 2:0] out_mode,
    output reg  [                 2:0] out_content,
    output wire                        out_word_valid,
    input  wire                        out_word_ready,
    output wire [LANES*PIXEL_BITS-1:0] out_word,
    output reg                         answer_valid,
    input  wire                        answer_ready,
    output wire [                 2:0] answer_mode,
    output reg  [                 2:0] answer_content,
    output wire                        answer_word_valid,
    input  wire                        answer_word_ready,
    output wire [LANES*PIXEL_BITS-1:0] answer_word,
    output wire                        full
);
  `include "tapline_codes.vh"
  localparam [3:0] RECEIVE = 0, BEGIN = 1, SEARCH = 2, JUDGE = 3, STORE = 4, COMMIT = 5, EXCHANGE = 6, CHOOSE = 7;
  localparam [3:0] READ = 8, LAND = 9, OFFER = 10;
  localparam [CODE_BITS-1:0] FOREIGN = FRAMES[CODE_BITS-1:0];
  localparam integer WORDS = (PIXELS + LANES - 1) / LANES;
  localparam integer WORD_BITS = WORDS > 1 ? $clog2(WORDS) : 1;
  localparam integer ROWS = (FRAMES + ENGINES - 1) / ENGINES;
  localparam integer ROW_BITS = ROWS > 1 ? $clog2(ROWS) : 1;

  reg  [          3:0] state;
  wire [CODE_BITS-1:0] next_code, winner;
  wire [ ROW_BITS-1:0] next_row, top_row, unused_row;
  wire [  ENGINES-1:0] next_lane, top_lanes;
  wire [WORD_BITS-1:0] word;
  wire is_empty, is_full, last_word, query_ready, search_done, found, fetch_ready, fetched_valid, fetched_last;
  wire unused_match, unused_more;
  wire unused = &{cs_mode, out_code_mode, answer_code_mode};

  // Encoding: the CS, and then the US unless it is the same frame.
  reg                  learning, on_us, cs_is_frame, us_is_frame, us_differs, cs_refused, us_refused;
  wire [CODE_BITS-1:0] code = found ? winner : learning ? next_code : FOREIGN;
  wire needs_code = on_us ? us_differs : cs_is_frame;
  wire must_store = !found && learning && !is_full;
  wire frame_encoded = (state == BEGIN && !needs_code) || (state == JUDGE && !must_store) || state == COMMIT;
  wire us_is_next = us_is_frame && !on_us;
  wire encode_done = frame_encoded && !us_is_next;

  // Decoding: the answer, and then `out` unless it is the same frame.
  reg  [CODE_BITS-1:0] out_code, fetch_code;
  reg                  to_out, to_answer, out_is_next;
  wire out_is_frame = out_content == FRAME, answer_is_frame = answer_content == FRAME;
  wire out_has_room = !to_out || out_word_ready, answer_has_room = !to_answer || answer_word_ready;
  wire frame_decoded = state == LAND && fetched_last && out_has_room && answer_has_room;
  wire decode_done = (state == CHOOSE && !out_is_frame && !answer_is_frame) || (frame_decoded && !out_is_next);

  wire exchanged = (cs_code_ready || !cs_code_valid) && (us_code_ready || !us_code_valid) &&
      (out_code_valid || !out_code_ready) && (answer_code_valid || !answer_code_ready);
  wire delivered = (out_ready || !out_valid) && (answer_ready || !answer_valid);
  wire restart = state == OFFER && delivered;

  assign cs_index = {{32 - WORD_BITS{1'b0}}, word};
  assign us_index = cs_index;
  assign cs_code_mode = us_mode;
  assign us_code_mode = us_mode;
  assign out_mode = us_mode;
  assign answer_mode = us_mode;
  // A frame that did not fit has no code, so the core must not learn it.
  assign cs_code_content = cs_refused ? cs_content & ~FRAME : cs_content;
  assign us_code_content = us_refused ? us_content | UNKNOWN : us_content;
  assign out_word_valid = fetched_valid && to_out && answer_has_room;
  assign answer_word_valid = fetched_valid && to_answer && out_has_room;
  assign answer_word = out_word;
  assign full = state == JUDGE && !found && learning && is_full;

  tapline_slots #(
      .SLOTS(FRAMES), .LANES(ENGINES), .SLOT_BITS(CODE_BITS), .ROW_BITS(ROW_BITS), .PRELOADED(PRELOADED),
      .LOADED(LOADED)
  ) slots (
      .clk(clk), .rst(rst), .add(state == COMMIT), .count(next_code), .empty(is_empty), .full(is_full),
      .next_row(next_row), .next_lane(next_lane), .top_row(top_row), .top_lanes(top_lanes));
  tapline_search #(
      .PIXELS(PIXELS), .PIXEL_BITS(PIXEL_BITS), .WEIGHT_BITS(WEIGHT_BITS), .LANES(LANES), .ENGINES(ENGINES),
      .SLOTS(FRAMES), .SLOT_BITS(CODE_BITS), .ROW_BITS(ROW_BITS), .WORD_BITS(WORD_BITS), .SIMILARITY(SIMILARITY),
      .LEARN_THRESHOLD(LEARN_THRESHOLD), .RECALL_THRESHOLD(RECALL_THRESHOLD), .PIPELINE(PIPELINE), .ALL_TIES(0),
      .PRELOADED(PRELOADED), .PRELOAD(PRELOAD)
  ) engines (
      .clk(clk), .rst(rst), .word(word), .last_word(last_word), .query_ready(query_ready),
      .query(on_us ? us_word : cs_word), .search(state == BEGIN && needs_code && !is_empty), .learning(learning),
      .top_row(top_row), .top_lanes(top_lanes), .masked_row(unused_row), .usable_lanes({ENGINES{1'b1}}),
      .search_done(search_done), .has_match(unused_match), .found(found), .winner(winner), .next_winner(1'b0),
      .more_winners(unused_more), .write(state == STORE), .write_row(next_row), .write_lane(next_lane),
      .fetch(state == READ), .fetch_slot(fetch_code), .fetch_ready(fetch_ready), .fetched_valid(fetched_valid),
      .fetched_ready(out_has_room && answer_has_room), .fetched_last(fetched_last), .fetched(out_word));

  always @(posedge clk) begin
    cs_is_frame <= cs_content == FRAME;
    us_is_frame <= us_content == FRAME;
    learning <= us_mode == LEARN || us_mode == PRIME;
    if (state == JUDGE) us_code_frame <= code;
    if (state == JUDGE && !on_us) cs_code_frame <= code;
  end

  always @(posedge clk)
    if (state == RECEIVE) begin
      on_us <= 0;
      us_differs <= 0;
      cs_refused <= 0;
      us_refused <= 0;
    end else begin
      if (frame_encoded) on_us <= 1;
      if ((query_ready && cs_word != us_word) || (state == BEGIN && !cs_is_frame)) us_differs <= 1;
      if (full && !on_us) cs_refused <= 1;
      if (on_us && (full || (state == BEGIN && !us_differs && cs_refused))) us_refused <= 1;
    end

  always @(posedge clk) begin
    if (out_code_ready) begin
      out_code <= out_code_frame;
      out_content <= out_code_content == FRAME && out_code_frame == FOREIGN ? UNKNOWN : out_code_content;
    end
    if (answer_code_ready)
      answer_content <= answer_code_content == FRAME && answer_code_frame == FOREIGN ? UNKNOWN : answer_code_content;
  end

  always @(posedge clk)
    if (frame_decoded || (state == CHOOSE && !answer_is_frame)) fetch_code <= out_code;
    else if (answer_code_ready) fetch_code <= answer_code_frame;

  always @(posedge clk)
    if (frame_decoded) begin
      to_answer <= 0;
      to_out <= 1;
      out_is_next <= 0;
    end else if (state == CHOOSE) begin
      to_answer <= answer_is_frame;
      to_out <= out_is_frame && (!answer_is_frame || out_code == fetch_code);
      out_is_next <= out_is_frame && answer_is_frame && out_code != fetch_code;
    end

  always @(posedge clk) begin
    cs_ready <= !rst && (restart || (cs_ready && !cs_valid));
    us_ready <= !rst && (restart || (us_ready && !us_valid));
    cs_code_valid <= !rst && (encode_done || (cs_code_valid && !cs_code_ready));
    us_code_valid <= !rst && (encode_done || (us_code_valid && !us_code_ready));
    out_code_ready <= !rst && (encode_done || (out_code_ready && !out_code_valid));
    answer_code_ready <= !rst && (encode_done || (answer_code_ready && !answer_code_valid));
    out_valid <= !rst && (decode_done || (out_valid && !out_ready));
    answer_valid <= !rst && (decode_done || (answer_valid && !answer_ready));
  end

  always @(posedge clk)
    if (rst) state <= OFFER;
    else
      case (state)
        RECEIVE: if ((cs_valid || !cs_ready) && (us_valid || !us_ready)) state <= BEGIN;
        BEGIN: state <= !needs_code ? (us_is_next ? BEGIN : EXCHANGE) : is_empty ? JUDGE : SEARCH;
        SEARCH: if (search_done) state <= JUDGE;
        JUDGE: state <= must_store ? STORE : us_is_next ? BEGIN : EXCHANGE;
        STORE: if (last_word) state <= COMMIT;
        COMMIT: state <= us_is_next ? BEGIN : EXCHANGE;
        EXCHANGE: if (exchanged) state <= CHOOSE;
        CHOOSE: state <= out_is_frame || answer_is_frame ? READ : OFFER;
        READ: if (last_word && fetch_ready) state <= LAND;
        LAND: if (frame_decoded) state <= out_is_next ? READ : OFFER;
        default: if (delivered) state <= RECEIVE;
      endcase
endmodule
`default_nettype wire
