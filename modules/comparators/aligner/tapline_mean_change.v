// Adds the mean change of NEIGHBOURS places to the cue's last frame, and clips the result. Each place's reply is
// fetched and then its key. Before the cue has a frame, the result is the mean of the replies.
`default_nettype none
module tapline_mean_change #(
    parameter integer LANES = 1,
    parameter integer WORDS = 1,
    parameter integer WORD_BITS = 1,
    parameter integer PIXEL_BITS = 8,
    parameter integer NEIGHBOURS = 1
) (
    input  wire                        clk,
    input  wire                        rst,
    // A frame of the cue comes word by word. It counts as the last one from the `step_done` that follows.
    input  wire                        new_cue,
    input  wire                        cue_word_valid,
    input  wire [LANES*PIXEL_BITS-1:0] cue_word,
    input  wire                        step_done,
    // A `word` is `stored` from the cycle after `fetch`. In the `last_turn`, `forecast` is ready with it.
    input  wire                        start,
    input  wire                        next_turn,
    output wire                        is_key_turn,
    output wire                        last_turn,
    input  wire                        fetch,
    input  wire [       WORD_BITS-1:0] word,
    input  wire                        sum_enable,
    input  wire [LANES*PIXEL_BITS-1:0] stored,
    output wire [LANES*PIXEL_BITS-1:0] forecast
);
  localparam integer HALVINGS = $clog2(NEIGHBOURS), SUM_BITS = PIXEL_BITS + HALVINGS + 1, HALF = NEIGHBOURS / 2;

  reg                         last_row;  // The other row takes the frame of this step.
  reg                         has_last;
  reg                         has_next;
  reg  [       WORD_BITS-1:0] landing_word;
  wire [       WORD_BITS-1:0] written_word;
  wire [          HALVINGS:0] turn;
  wire [LANES*PIXEL_BITS-1:0] last;
  wire [  LANES*SUM_BITS-1:0] old_sums, new_sums;
  wire                        unused_last_word;

  assign is_key_turn = turn[0];

  always @(posedge clk) begin
    has_next <= !rst && !step_done && (has_next || cue_word_valid);
    has_last <= !rst && !new_cue && (has_last || (step_done && has_next));
    last_row <= !rst && last_row != (step_done && has_next);
    landing_word <= word;
  end

  tapline_counter #(.COUNT(WORDS), .BITS(WORD_BITS)) cue_words (
      .clk(clk), .clear(rst), .step(cue_word_valid), .value(written_word), .last(unused_last_word));
  tapline_ram #(.WIDTH(LANES * PIXEL_BITS), .ROWS(2), .WORDS(WORDS), .WORD_BITS(WORD_BITS)) cue (
      .clk(clk), .rst(rst), .write(cue_word_valid), .write_row(!last_row), .write_word(written_word),
      .write_data(cue_word), .read(fetch), .read_row(last_row), .read_word(word), .read_data(last));
  tapline_counter #(.COUNT(2 * NEIGHBOURS), .BITS(HALVINGS + 1)) turns (
      .clk(clk), .clear(start), .step(next_turn), .value(turn), .last(last_turn));
  tapline_ram #(.WIDTH(LANES * SUM_BITS), .WORDS(WORDS), .WORD_BITS(WORD_BITS)) sums (
      .clk(clk), .rst(rst), .write(sum_enable), .write_row(1'b0), .write_word(landing_word), .write_data(new_sums),
      .read(fetch), .read_row(1'b0), .read_word(word), .read_data(old_sums));

  genvar lane;
  generate
    for (lane = 0; lane < LANES; lane = lane + 1) begin : each
      wire [  SUM_BITS-1:0] old_sum = turn == 0 ? HALF[SUM_BITS-1:0] : old_sums[lane*SUM_BITS+:SUM_BITS];
      wire [  SUM_BITS-1:0] pixel = {{HALVINGS + 1{1'b0}}, stored[lane*PIXEL_BITS+:PIXEL_BITS]};
      wire [  SUM_BITS-1:0] sum = !is_key_turn ? old_sum + pixel : has_last ? old_sum - pixel : old_sum;
      wire [PIXEL_BITS-1:0] base = has_last ? last[lane*PIXEL_BITS+:PIXEL_BITS] : 0;
      wire [PIXEL_BITS+1:0] level = {sum[SUM_BITS-1], sum[SUM_BITS-1:HALVINGS]} + {2'b0, base};
      wire                  is_negative = level[PIXEL_BITS+1];

      assign new_sums[lane*SUM_BITS+:SUM_BITS] = sum;
      assign forecast[lane*PIXEL_BITS+:PIXEL_BITS] =
          is_negative ? 0 : level[PIXEL_BITS] ? {PIXEL_BITS{1'b1}} : level[PIXEL_BITS-1:0];
    end
  endgenerate
endmodule
`default_nettype wire
