// A register between a channel, which is a whole frame wide, and a RAM port, which is one word wide.
// It loads a frame at once, and shows the first word. Each `shift` drops that word and appends `shift_word`, so a
// pass that appends `word` itself leaves the frame as it was. Zeros fill the last word.
`default_nettype none
module tapline_frame #(
    parameter integer BITS = 1,
    parameter integer WIDTH = 1
) (
    input  wire             clk,
    input  wire             load,
    input  wire [ BITS-1:0] load_frame,
    input  wire             shift,
    input  wire [WIDTH-1:0] shift_word,
    output wire [WIDTH-1:0] word,
    output wire [ BITS-1:0] frame
);
  localparam integer PADDED = (BITS + WIDTH - 1) / WIDTH * WIDTH;

  reg [PADDED-1:0] held;

  assign word  = held[WIDTH-1:0];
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
`default_nettype wire
