// A register between a channel, which is a whole frame wide, and a RAM port, which is one word wide.
// It loads a frame at once and shows any word of it, or it shifts a frame in, first word first.
// Zeros fill the last word.
module tapline_frame #(
    parameter integer BITS = 1,
    parameter integer WIDTH = 1,
    parameter integer WORD_BITS = 1
) (
    input  wire                 clk,
    input  wire                 load,
    input  wire [     BITS-1:0] load_frame,
    input  wire                 shift,
    input  wire [    WIDTH-1:0] shift_word,
    input  wire [WORD_BITS-1:0] index,
    output wire [    WIDTH-1:0] word,
    output wire [     BITS-1:0] frame
);
  localparam integer PADDED = (BITS + WIDTH - 1) / WIDTH * WIDTH;

  reg [PADDED-1:0] held;

  assign word  = held[index*WIDTH+:WIDTH];
  assign frame = held[BITS-1:0];

  always @(posedge clk)
    if (load) begin
      held[PADDED-1-:WIDTH] <= 0;
      held[BITS-1:0] <= load_frame;
    end else if (shift) begin
      held <= held >> WIDTH;
      held[PADDED-1-:WIDTH] <= shift_word;
    end
endmodule
