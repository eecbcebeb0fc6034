// Stored frames, and the engines that find the best match among them. Slot n is row n / ENGINES of engine
// n % ENGINES. A search streams every row in use past the query.
module tapline_search #(
    parameter integer PIXELS = 121,
    parameter integer PIXEL_BITS = 1,
    parameter integer WEIGHT_BITS = 1,
    parameter integer LANES = 16,  // At most PIXELS.
    parameter integer ENGINES = 1,
    parameter integer SLOTS = 32,
    parameter integer SLOT_BITS = 6,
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
    // `query` must be the word that `word` named in the cycle before, whenever `takes_query` is high.
    output wire [       WORD_BITS-1:0] word,
    output wire                        last_word,
    output wire                        takes_query,
    input  wire [LANES*PIXEL_BITS-1:0] query,
    // `search` is high for one cycle, which reads the first word. It covers the slots up to `top`, and of the row
    // `ranked_row` only those that are `usable`. `finds` holds in the cycle of `searched`, and `found` after it.
    input  wire                        search,
    input  wire                        learning,
    input  wire [       SLOT_BITS-1:0] top,
    output wire [       SLOT_BITS-1:0] ranked_row,
    input  wire [         ENGINES-1:0] usable,
    output wire                        searched,
    output wire                        finds,
    output reg                         found,
    // `winner` is the lowest slot that ties for best. `pick` moves on to the next, if there are `more`.
    output wire [       SLOT_BITS-1:0] winner,
    input  wire                        pick,
    output wire                        more,
    // Each cycle of `write` stores a word of the query in `slot`, one cycle later. Each cycle of `fetch` reads a
    // word of `slot`, which is `fetched` from the next.
    input  wire [       SLOT_BITS-1:0] slot,
    input  wire                        write,
    input  wire                        fetch,
    input  wire [       SLOT_BITS-1:0] fetched_slot,
    output wire [LANES*PIXEL_BITS-1:0] fetched
);
  localparam integer MANHATTAN = 3, IDENTICAL = 2 ** 24 + 1;
  localparam integer WIDTH = LANES * PIXEL_BITS;
  localparam integer WEIGHTS = LANES * WEIGHT_BITS;
  localparam integer WORDS = (PIXELS + LANES - 1) / LANES;
  localparam integer ROWS = (SLOTS + ENGINES - 1) / ENGINES;
  localparam integer ROW_BITS = ROWS > 1 ? $clog2(ROWS) : 1;
  localparam EQUALITY = LEARN_THRESHOLD == IDENTICAL && RECALL_THRESHOLD == IDENTICAL;
  localparam integer SCORE_BITS =
      EQUALITY ? 1 : SIMILARITY == MANHATTAN ? $clog2(PIXELS * (2 ** PIXEL_BITS - 1) + 1) : 25;

  // Synthesis does not narrow a division, so these are only as wide as their numbers.
  localparam integer DIVISOR = ENGINES < 2 ** SLOT_BITS ? ENGINES : 2 ** SLOT_BITS;
  function [63:0] row_and_engine(input [SLOT_BITS:0] number);
    row_and_engine = {{31 - SLOT_BITS{1'b0}}, number / DIVISOR[SLOT_BITS:0],
                      {31 - SLOT_BITS{1'b0}}, number % DIVISOR[SLOT_BITS:0]};
  endfunction

  wire [31:0] top_row, top_engine, slot_row, slot_engine, fetched_row, fetched_engine;
  assign {top_row, top_engine} = row_and_engine({1'b0, top});
  assign {slot_row, slot_engine} = row_and_engine({1'b0, slot});
  assign {fetched_row, fetched_engine} = row_and_engine({1'b0, fetched_slot});

  // Reading. A word lands in the cycle after its address.
  reg                  scanning;
  wire                 scans = search || scanning;
  reg  [ ROW_BITS-1:0] row;
  reg                  landing, landing_first, landing_last, storing;
  reg  [WORD_BITS-1:0] landing_word;
  wire                 scan_ends = last_word && row == top_row[ROW_BITS-1:0];

  assign takes_query = landing || storing;

  tapline_counter #(.COUNT(WORDS), .BITS(WORD_BITS)) words (
      .clk(clk), .clear(rst), .step(scans || write || fetch), .value(word), .last(last_word));

  always @(posedge clk) begin
    scanning <= !rst && scans && !scan_ends;
    {landing, storing} <= rst ? 2'b00 : {scans, write};
    {landing_first, landing_last, landing_word} <= {word == 0, last_word, word};
    if (rst || scan_ends) row <= 0;
    else if (scans && last_word) row <= row + 1'b1;
  end

  // The query is rounded as a weight would be.
  wire [WEIGHTS-1:0] query_weights;
  wire [  WIDTH-1:0] rounded;
  tapline_shades #(.PIXELS(LANES), .FROM(PIXEL_BITS), .TO(WEIGHT_BITS)) narrow (.in(query), .out(query_weights));
  tapline_shades #(.PIXELS(LANES), .FROM(WEIGHT_BITS), .TO(PIXEL_BITS)) widen (.in(query_weights), .out(rounded));

  wire [             WIDTH-1:0] stored[0:ENGINES-1];
  wire [           ENGINES-1:0] scored, meets, present;
  wire [SCORE_BITS*ENGINES-1:0] scores;
  reg  [          ROW_BITS-1:0] ranked;
  wire                          at_top = ranked == top_row[ROW_BITS-1:0];

  assign fetched = stored[ENGINES == 1 ? 0 : fetched_engine];

  genvar number;
  generate
    for (number = 0; number < ENGINES; number = number + 1) begin : engine
      wire [   WEIGHTS-1:0] weights;
      wire [SCORE_BITS-1:0] score;

      tapline_ram #(
          .WIDTH(WEIGHTS), .ROWS(ROWS), .WORDS(WORDS), .ROW_BITS(ROW_BITS), .WORD_BITS(WORD_BITS),
          .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .NAME("frames"), .COPY(number)
      ) ram (
          .clk(clk), .rst(rst), .write(storing && slot_engine == number), .write_row(slot_row[ROW_BITS-1:0]),
          .write_word(landing_word), .write_data(query_weights), .read(scans || fetch),
          .read_row(fetch ? fetched_row[ROW_BITS-1:0] : row), .read_word(word), .read_data(weights));
      tapline_shades #(.PIXELS(LANES), .FROM(WEIGHT_BITS), .TO(PIXEL_BITS)) widen (.in(weights), .out(stored[number]));

      if (EQUALITY) begin : equality
        reg  equal, compared;
        wire unused = learning;
        always @(posedge clk) begin
          equal <= (landing_first || equal) && weights == query_weights;
          compared <= !rst && landing && landing_last;
        end
        tapline_stages #(.STAGES(PIPELINE - 1)) stages (
            .clk(clk), .rst(rst), .in_valid(compared), .in(equal), .out_valid(scored[number]), .out(meets[number]));
        assign score = 0;
      end else if (SIMILARITY == MANHATTAN) begin : manhattan
        wire [SCORE_BITS-1:0] distance;
        tapline_distance #(
            .PIXELS(PIXELS), .PIXEL_BITS(PIXEL_BITS), .LANES(LANES), .PIPELINE(PIPELINE), .DISTANCE_BITS(SCORE_BITS),
            .LEARN_THRESHOLD(LEARN_THRESHOLD), .RECALL_THRESHOLD(RECALL_THRESHOLD)
        ) scorer (
            .clk(clk), .rst(rst), .learning(learning), .valid(landing), .first(landing_first), .last(landing_last),
            .x(rounded), .y(stored[number]), .done(scored[number]), .meets(meets[number]), .distance(distance));
        assign score = ~distance;
      end else begin : ratio
        tapline_score #(
            .PIXELS(PIXELS), .PIXEL_BITS(PIXEL_BITS), .LANES(LANES), .SIMILARITY(SIMILARITY), .PIPELINE(PIPELINE)
        ) scorer (
            .clk(clk), .rst(rst), .valid(landing), .first(landing_first), .last(landing_last), .x(rounded),
            .y(stored[number]), .done(scored[number]), .score(score));
        assign meets[number] = score >= (learning ? LEARN_THRESHOLD[24:0] : RECALL_THRESHOLD[24:0]);
      end

      assign scores[SCORE_BITS*number+:SCORE_BITS] = score;
      assign present[number] = usable[number] && (number == 0 || !at_top || top_engine >= number);
    end
  endgenerate

  // Ranking, the pipeline's last stage: a row's scores against the best so far.
  wire                  rank = &scored;
  reg  [SCORE_BITS-1:0] best, row_best;
  reg  [   ENGINES-1:0] leaders;  // Those of this row that score `row_best`.
  reg                   any;
  integer               each;

  always @* begin
    {any, row_best} = {1'b0, scores[SCORE_BITS-1:0]};
    for (each = 0; each < ENGINES; each = each + 1)
      if (present[each] && meets[each] && (!any || scores[SCORE_BITS*each+:SCORE_BITS] > row_best))
        {any, row_best} = {1'b1, scores[SCORE_BITS*each+:SCORE_BITS]};
    for (each = 0; each < ENGINES; each = each + 1)
      leaders[each] = ENGINES == 1 || (present[each] && meets[each] && scores[SCORE_BITS*each+:SCORE_BITS] == row_best);
  end

  wire beats = rank && any && (!found || row_best > best);

  assign searched = rank && at_top;
  assign finds = found || any;

  always @(posedge clk) begin
    if (search || rst) {ranked, found} <= 0;
    else if (rank) {ranked, found} <= {ranked + 1'b1, finds};
    if (beats) best <= row_best;
  end

  // The winners: those of one row in registers, and those of later rows in a list.
  reg  [ROW_BITS-1:0] winning_row;
  reg  [ ENGINES-1:0] winning;
  reg  [        31:0] winning_slot;
  wire [        31:0] ranked_whole = {{32 - ROW_BITS{1'b0}}, ranked};
  wire                refills;
  wire [ROW_BITS-1:0] listed_row;
  wire [ ENGINES-1:0] listed;
  integer             lowest;

  always @* begin
    winning_slot = 0;
    for (lowest = ENGINES - 1; lowest >= 0; lowest = lowest - 1) if (winning[lowest]) winning_slot = lowest;
    winning_slot = winning_slot + winning_row * ENGINES;
  end
  assign winner = winning_slot[SLOT_BITS-1:0];
  assign ranked_row = ranked_whole[SLOT_BITS-1:0];

  always @(posedge clk)
    if (beats) {winning_row, winning} <= {ranked, leaders};
    else if (refills) {winning_row, winning} <= {listed_row, listed};
    else if (pick && ALL_TIES != 0) winning <= winning & (winning - 1'b1);

  generate
    if (ALL_TIES != 0 && !EQUALITY && ROWS > 1) begin : ties
      reg [ROW_BITS-1:0] written, taken;
      wire               joins = rank && any && !beats && row_best == best;

      assign refills = winning == 0 && taken != written;
      assign more = winning != 0 || taken != written;

      always @(posedge clk)
        if (beats) {written, taken} <= 0;
        else if (joins) written <= written + 1'b1;
        else if (refills) taken <= taken + 1'b1;

      tapline_ram #(.WIDTH(ROW_BITS + ENGINES), .ROWS(ROWS - 1), .ROW_BITS(ROW_BITS)) list (
          .clk(clk), .rst(rst), .write(joins), .write_row(written), .write_word(1'b0), .write_data({ranked, leaders}),
          .read(pick), .read_row(taken), .read_word(1'b0), .read_data({listed_row, listed}));
    end else begin : one_row
      assign {refills, listed_row, listed} = 0;
      assign more = ALL_TIES != 0 && winning != 0;
    end
  endgenerate

  wire unused = &{top_row, slot_row, fetched_row, fetched_engine, winning_slot, ranked_whole, rounded};
endmodule
