// Outputs the frame of the step before. The frame itself waits in the buffers before and after this module, so no
// register is a frame wide.
`default_nettype none
module tapline_word_delay #(
    parameter integer WORDS = 2,
    parameter integer WIDTH = 16
) (
    input  wire             clk,
    input  wire             rst,
    input  wire             in_valid,
    output reg              in_ready,
    input  wire [      2:0] in_mode,
    input  wire [      2:0] in_content,
    output wire [     31:0] in_index,
    input  wire [WIDTH-1:0] in_word,
    output reg              out_valid,
    input  wire             out_ready,
    output reg  [      2:0] out_mode,
    output wire [      2:0] out_content,
    output wire             out_word_valid,
    input  wire             out_word_ready,
    output wire [WIDTH-1:0] out_word
);
  `include "tapline_codes.vh"

  reg  was_reset, is_frame;
  wire passing, passed;
  wire exchanged = (in_ready || out_valid) && (in_valid || !in_ready) && (out_ready || !out_valid);
  wire offer_next = passed || was_reset;

  assign out_content = is_frame ? FRAME : BLANK;
  assign out_word_valid = passing && is_frame;
  assign out_word = in_word;

  tapline_word_pass #(.WORDS(WORDS)) pass (
      .clk(clk), .rst(rst), .start(exchanged), .index(in_index), .word_valid(passing),
      .word_ready(out_word_ready || !is_frame), .done(passed));

  always @(posedge clk) begin
    was_reset <= rst;
    in_ready <= !rst && (offer_next || (in_ready && !in_valid));
    out_valid <= !rst && (offer_next || (out_valid && !out_ready));
    if (rst) begin
      out_mode <= CLEAR;
      is_frame <= 0;
    end else if (exchanged) begin
      out_mode <= in_mode;
      is_frame <= in_content == FRAME && in_mode != CLEAR;
    end
  end
endmodule
`default_nettype wire
