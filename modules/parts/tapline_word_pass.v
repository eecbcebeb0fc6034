// Reads the WORDS words of an input by their index, and sends them on as the words of an output. It begins in the
// cycle after `start`, and takes WORDS + 1 cycles unless the output makes it wait. `done` is high in the last.
`default_nettype none
module tapline_word_pass #(
    parameter integer WORDS = 2
) (
    input  wire        clk,
    input  wire        rst,
    input  wire        start,
    output wire [31:0] index,
    output reg         word_valid,
    input  wire        word_ready,
    output wire        done
);
  localparam integer WORD_BITS = WORDS > 1 ? $clog2(WORDS) : 1;

  reg                  reading;
  reg  [WORD_BITS-1:0] last_index;
  wire [WORD_BITS-1:0] next_word;
  wire                 last_word;
  wire                 advance = !word_valid || word_ready;

  // A word that must wait is read again.
  assign index = {{32 - WORD_BITS{1'b0}}, advance ? next_word : last_index};
  assign done = word_valid && word_ready && !reading;

  tapline_counter #(.COUNT(WORDS), .BITS(WORD_BITS)) words (
      .clk(clk), .clear(rst), .step(reading && advance), .value(next_word), .last(last_word));

  always @(posedge clk) begin
    last_index <= index[WORD_BITS-1:0];
    reading <= !rst && (start || (reading && !(advance && last_word)));
    word_valid <= !rst && (reading || !advance);
  end
endmodule
`default_nettype wire
