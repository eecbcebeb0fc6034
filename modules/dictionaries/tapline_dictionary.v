// Holds each frame once. In every step it turns the CS and US into codes, and then the two codes that come back
// into frames. The code FRAMES stands for any frame that it does not hold.
//
// No register is a frame wide. Until the step ends, an input must hold its mode and content, and its `word` must be
// the one that its `index` named in the cycle before. An output's words come before its token.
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
    output wire [       CODE_BITS-1:0] us_code_frame,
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
  localparam [2:0] PRIME = 1, LEARN = 2;
  localparam [2:0] FRAME = 1, UNKNOWN = 3;
  localparam [3:0] RECEIVE = 0, BEGIN = 1, SEARCH = 2, JUDGE = 3, STORE = 4, COMMIT = 5, EXCHANGE = 6, CHOOSE = 7;
  localparam [3:0] READ = 8, LAND = 9, OFFER = 10;
  localparam [CODE_BITS-1:0] FOREIGN = FRAMES[CODE_BITS-1:0];
  localparam integer LAST = FRAMES - 1;
  localparam integer WORDS = (PIXELS + LANES - 1) / LANES;
  localparam integer WORD_BITS = WORDS > 1 ? $clog2(WORDS) : 1;

  reg  [          3:0] state;
  reg                  learns;
  wire [CODE_BITS-1:0] top, winner, unused_row;  // `top` is the newest code, or all ones.
  wire                 empty;
  wire [WORD_BITS-1:0] word;
  wire last_word, takes_query, searched, found, unused_finds, unused_more;
  wire unused = &{cs_mode, out_code_mode, answer_code_mode};

  // Encoding: the CS, and then the US unless it is the same frame.
  reg  on_us, cs_is_frame, us_is_frame, differs, cs_refused, us_refused;
  wire needs_code = on_us ? differs : cs_is_frame;
  wire stores = !found && learns && top != LAST[CODE_BITS-1:0];
  wire encoded = (state == BEGIN && !needs_code) || (state == JUDGE && !stores) || state == COMMIT;
  wire us_follows = us_is_frame && !on_us;
  wire exchanges = encoded && !us_follows;

  // Decoding: the answer, and then `out` unless it is the same frame.
  reg  [CODE_BITS-1:0] out_code, answer_code;
  reg                  to_out, to_answer, out_follows, landing;
  wire out_is_frame = out_content == FRAME, answer_is_frame = answer_content == FRAME;
  wire out_takes = !to_out || out_word_ready, answer_takes = !to_answer || answer_word_ready;
  wire moves = !landing || (out_takes && answer_takes);
  wire offers = (state == CHOOSE && !out_is_frame && !answer_is_frame) || (state == LAND && moves && !out_follows);

  wire exchanged = (cs_code_ready || !cs_code_valid) && (us_code_ready || !us_code_valid) &&
      (out_code_valid || !out_code_ready) && (answer_code_valid || !answer_code_ready);
  wire delivered = (out_ready || !out_valid) && (answer_ready || !answer_valid);
  wire restart = state == OFFER && delivered;

  assign {cs_index, us_index} = {2{{32 - WORD_BITS{1'b0}}, word}};
  assign {cs_code_mode, us_code_mode, out_mode, answer_mode} = {4{us_mode}};
  assign us_code_frame = found ? winner : learns ? top : FOREIGN;
  // A frame that did not fit has no code, so the core must not learn it.
  assign cs_code_content = cs_refused ? cs_content & ~FRAME : cs_content;
  assign us_code_content = us_refused ? us_content | UNKNOWN : us_content;
  assign out_word_valid = landing && to_out && answer_takes;
  assign answer_word_valid = landing && to_answer && out_takes;
  assign answer_word = out_word;
  assign full = state == JUDGE && !found && learns && !stores;

  tapline_kept #(.BITS(CODE_BITS), .PRELOADED(PRELOADED), .LOADED(LOADED - 1)) newest (
      .clk(clk), .rst(rst), .write(state == JUDGE && stores), .next(top + 1'b1), .value(top));
  tapline_kept #(.BITS(1), .PRELOADED(PRELOADED), .LOADED(LOADED == 0 ? 1 : 0)) none (
      .clk(clk), .rst(rst), .write(state == COMMIT), .next(1'b0), .value(empty));
  tapline_search #(
      .PIXELS(PIXELS), .PIXEL_BITS(PIXEL_BITS), .WEIGHT_BITS(WEIGHT_BITS), .LANES(LANES), .ENGINES(ENGINES),
      .SLOTS(FRAMES), .SLOT_BITS(CODE_BITS), .WORD_BITS(WORD_BITS), .SIMILARITY(SIMILARITY),
      .LEARN_THRESHOLD(LEARN_THRESHOLD), .RECALL_THRESHOLD(RECALL_THRESHOLD), .PIPELINE(PIPELINE), .ALL_TIES(0),
      .PRELOADED(PRELOADED), .PRELOAD(PRELOAD)
  ) engines (
      .clk(clk), .rst(rst), .word(word), .last_word(last_word), .takes_query(takes_query),
      .query(on_us ? us_word : cs_word), .search(state == BEGIN && needs_code && !empty), .learning(learns), .top(top),
      .ranked_row(unused_row), .usable({ENGINES{1'b1}}), .searched(searched), .finds(unused_finds), .found(found),
      .winner(winner), .pick(1'b0), .more(unused_more), .slot(top), .write(state == STORE),
      .fetch(state == READ && moves), .fetched_slot(answer_code), .fetched(out_word));

  always @(posedge clk) begin
    {cs_is_frame, us_is_frame} <= {cs_content == FRAME, us_content == FRAME};
    learns <= us_mode == LEARN || us_mode == PRIME;
    if (state == RECEIVE) {on_us, differs} <= 0;
    else if (encoded) on_us <= 1;
    if ((takes_query && cs_word != us_word) || (state == BEGIN && !cs_is_frame)) differs <= 1;
    if (!on_us) cs_code_frame <= us_code_frame;
    if (state == RECEIVE) {cs_refused, us_refused} <= 0;
    else begin
      if (full && !on_us) cs_refused <= 1;
      if (on_us && (full || (state == BEGIN && !differs && cs_refused))) us_refused <= 1;
    end
  end

  always @(posedge clk) begin
    if (out_code_ready) begin
      out_code <= out_code_frame;
      out_content <= out_code_content == FRAME && out_code_frame == FOREIGN ? UNKNOWN : out_code_content;
    end
    if (answer_code_ready) begin
      answer_code <= answer_code_frame;
      answer_content <= answer_code_content == FRAME && answer_code_frame == FOREIGN ? UNKNOWN : answer_code_content;
    end
    if (state == CHOOSE) begin
      to_answer <= answer_is_frame;
      to_out <= out_is_frame && (!answer_is_frame || out_code == answer_code);
      out_follows <= out_is_frame && answer_is_frame && out_code != answer_code;
      if (!answer_is_frame) answer_code <= out_code;
    end
    if (state == LAND && moves) {to_answer, to_out, out_follows, answer_code} <= {3'b010, out_code};
    if (rst) landing <= 0;
    else if (moves) landing <= state == READ;
  end

  always @(posedge clk)
    if (rst) begin
      {cs_ready, us_ready, out_valid, answer_valid} <= 0;
      {cs_code_valid, us_code_valid, out_code_ready, answer_code_ready} <= 0;
    end else begin
      cs_ready <= restart || (cs_ready && !cs_valid);
      us_ready <= restart || (us_ready && !us_valid);
      cs_code_valid <= exchanges || (cs_code_valid && !cs_code_ready);
      us_code_valid <= exchanges || (us_code_valid && !us_code_ready);
      out_code_ready <= exchanges || (out_code_ready && !out_code_valid);
      answer_code_ready <= exchanges || (answer_code_ready && !answer_code_valid);
      out_valid <= offers || (out_valid && !out_ready);
      answer_valid <= offers || (answer_valid && !answer_ready);
    end

  always @(posedge clk)
    if (rst) state <= OFFER;
    else
      case (state)
        RECEIVE: if ((cs_valid || !cs_ready) && (us_valid || !us_ready)) state <= BEGIN;
        BEGIN: state <= !needs_code ? (us_follows ? BEGIN : EXCHANGE) : empty ? JUDGE : SEARCH;
        SEARCH: if (searched) state <= JUDGE;
        JUDGE: state <= stores ? STORE : us_follows ? BEGIN : EXCHANGE;
        STORE: if (last_word) state <= COMMIT;
        COMMIT: state <= us_follows ? BEGIN : EXCHANGE;
        EXCHANGE: if (exchanged) state <= CHOOSE;
        CHOOSE: state <= out_is_frame || answer_is_frame ? READ : OFFER;
        READ: if (last_word && moves) state <= LAND;
        LAND: if (moves) state <= out_follows ? READ : OFFER;
        default: if (delivered) state <= RECEIVE;
      endcase
endmodule
