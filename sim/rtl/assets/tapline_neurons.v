// An MCPN's competitive layer. Neuron n sits in row n / ENGINES of engine n % ENGINES. A search streams every row
// past the CS, and marks each neuron that ties for the best score at or above the threshold.
module tapline_neurons #(
    parameter integer PIXELS = 121,
    parameter integer PIXEL_BITS = 1,
    parameter integer WEIGHT_BITS = 1,
    parameter integer LANES = 16,
    parameter integer ENGINES = 1,
    parameter integer NEURONS = 32,
    parameter integer NEURON_BITS = 6,
    parameter integer SIMILARITY = 0,
    parameter integer PIPELINE = 8
) (
    input  wire                         clk,
    input  wire                         rst,
    input  wire                         load,
    input  wire [PIXELS*PIXEL_BITS-1:0] cs,
    // `search` is high for one cycle, which reads the first word. `found` holds in the cycle of `searched`.
    input  wire                         search,
    input  wire [                 24:0] threshold,
    output wire                         searched,
    output wire                         found,
    // `pick` shows the oldest marked neuron and unmarks it. From the next cycle, `more` says if any is left.
    input  wire                         pick,
    output reg  [      NEURON_BITS-1:0] winner,
    output reg                          more,
    // `write` stores a word of the CS in each cycle, up to `last_word`. `commit` then makes it neuron `count`.
    input  wire                         write,
    output wire                         last_word,
    input  wire                         commit,
    output reg  [      NEURON_BITS-1:0] count
);
  localparam integer WORD_PIXELS = LANES < PIXELS ? LANES : PIXELS;
  localparam integer WIDTH = WORD_PIXELS * PIXEL_BITS;
  localparam integer WEIGHTS = WORD_PIXELS * WEIGHT_BITS;
  localparam integer WORDS = (PIXELS + LANES - 1) / LANES;
  localparam integer WORD_BITS = WORDS > 1 ? $clog2(WORDS) : 1;
  localparam integer ROWS = (NEURONS + ENGINES - 1) / ENGINES;
  localparam integer ROW_BITS = ROWS > 1 ? $clog2(ROWS) : 1;
  localparam integer MARKS = ROWS > 0 ? ROWS * ENGINES : ENGINES;

  // The last row in use, and the engines that have a neuron in it; then the same with one neuron more.
  reg  [ROW_BITS-1:0] top_row;
  reg  [ ENGINES-1:0] top_used;
  wire [ROW_BITS-1:0] next_row = &top_used ? top_row + 1'b1 : top_row;
  wire [ ENGINES-1:0] next_used = &top_used ? 1 : ~(~top_used << 1);
  wire [ ENGINES-1:0] next_engine = next_used ^ (next_used >> 1);

  always @(posedge clk)
    if (rst) {count, top_row, top_used} <= 0;
    else if (commit) {count, top_row, top_used} <= {count + 1'b1, next_row, next_used};

  // Reading. A word lands in the cycle after its address.
  reg                  scanning;
  wire                 read = search || scanning;
  reg  [ ROW_BITS-1:0] row;
  wire [WORD_BITS-1:0] word;
  reg                  landing, landing_last;
  reg  [WORD_BITS-1:0] landing_word;
  wire                 scan_ends = last_word && row == top_row;

  tapline_counter #(.COUNT(WORDS), .BITS(WORD_BITS)) words (
      .clk(clk), .clear(rst), .step(read || write), .value(word), .last(last_word));

  always @(posedge clk) begin
    scanning <= !rst && read && !scan_ends;
    landing <= !rst && read;
    landing_last <= last_word;
    landing_word <= word;
    if (rst || scan_ends) row <= 0;
    else if (read && last_word) row <= row + 1'b1;
  end

  // The CS, a word at a time, rounded as a weight would be.
  wire [            WIDTH-1:0] cs_word, query;
  wire [          WEIGHTS-1:0] cs_weights;
  wire [PIXELS*PIXEL_BITS-1:0] unused_frame;

  tapline_frame #(.BITS(PIXELS * PIXEL_BITS), .WIDTH(WIDTH), .WORD_BITS(WORD_BITS)) buffer (
      .clk(clk), .load(load), .load_frame(cs), .shift(1'b0), .shift_word(query),
      .index(write ? word : landing_word), .word(cs_word), .frame(unused_frame));
  tapline_shades #(.PIXELS(WORD_PIXELS), .FROM(PIXEL_BITS), .TO(WEIGHT_BITS)) narrow (.in(cs_word), .out(cs_weights));
  tapline_shades #(.PIXELS(WORD_PIXELS), .FROM(WEIGHT_BITS), .TO(PIXEL_BITS)) widen (.in(cs_weights), .out(query));

  wire [   ENGINES-1:0] scored;
  wire [25*ENGINES-1:0] scores;
  genvar number;
  generate
    for (number = 0; number < ENGINES; number = number + 1) begin : engine
      wire [WEIGHTS-1:0] weights;
      wire [  WIDTH-1:0] pixels;

      tapline_ram #(.WIDTH(WEIGHTS), .ROWS(ROWS), .WORDS(WORDS), .ROW_BITS(ROW_BITS), .WORD_BITS(WORD_BITS)) ram (
          .clk(clk), .write(write && next_engine[number]), .write_row(next_row), .write_word(word),
          .write_data(cs_weights), .read(read), .read_row(row), .read_word(word), .read_data(weights));
      tapline_shades #(.PIXELS(WORD_PIXELS), .FROM(WEIGHT_BITS), .TO(PIXEL_BITS)) widen (.in(weights), .out(pixels));
      tapline_score #(
          .PIXELS(PIXELS), .PIXEL_BITS(PIXEL_BITS), .LANES(WORD_PIXELS), .SIMILARITY(SIMILARITY), .PIPELINE(PIPELINE)
      ) scorer (
          .clk(clk), .rst(rst), .valid(landing), .first(landing_word == 0), .last(landing_last), .x(query), .y(pixels),
          .done(scored[number]), .score(scores[25*number+:25]));
    end
  endgenerate

  // Ranking, the pipeline's last stage: a row's scores against the best so far.
  reg  [ROW_BITS-1:0] ranked_row;
  reg  [        24:0] best, row_best;
  reg  [ ENGINES-1:0] ties;
  reg  [   MARKS-1:0] marks;
  reg                 marked;
  wire                rank = &scored;
  wire                at_top = ranked_row == top_row;
  integer each, neuron;

  always @* begin
    row_best = best;
    for (each = 0; each < ENGINES; each = each + 1)
      if ((!at_top || top_used[each]) && scores[25*each+:25] > row_best) row_best = scores[25*each+:25];
    for (each = 0; each < ENGINES; each = each + 1)
      ties[each] = (!at_top || top_used[each]) && scores[25*each+:25] == row_best;
  end

  assign searched = rank && at_top;
  assign found = marked || |ties;

  always @* begin
    winner = 0;
    neuron = 0;
    if (pick)
      for (neuron = MARKS - 1; neuron >= 0; neuron = neuron - 1) if (marks[neuron]) winner = neuron[NEURON_BITS-1:0];
  end

  always @(posedge clk)
    if (search) begin
      {ranked_row, marked} <= 0;
      marks <= 0;
      best <= threshold;
    end else if (rank) begin
      if (row_best != best) marks <= 0;
      marks[ranked_row*ENGINES+:ENGINES] <= ties;
      ranked_row <= ranked_row + 1'b1;
      marked <= found;
      best <= row_best;
    end else if (pick) begin
      marks <= marks & (marks - 1'b1);
      more <= |(marks & (marks - 1'b1));
    end
endmodule
