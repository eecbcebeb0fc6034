// A RAM of ROWS rows of WORDS words, with one write port and one read port. A read takes one cycle, and its data
// holds until the next read. No module uses a word that it read on the edge which wrote it.
// A word has FIELDS parts of WIDTH bits, each with its own bit of `write`.
// If PRELOADED, it starts with the words in the file {PRELOAD, NAME, "_", COPY in four digits, ".hex"}.
`default_nettype none
module tapline_ram #(
    parameter integer WIDTH = 1,
    parameter integer FIELDS = 1,
    parameter integer ROWS = 1,
    parameter integer WORDS = 1,
    parameter integer ROW_BITS = 1,
    parameter integer WORD_BITS = 1,
    parameter integer PRELOADED = 0,
    parameter PRELOAD = "",
    parameter NAME = "",
    parameter integer COPY = 0
) (
    input  wire                    clk,
    input  wire                    rst,
    input  wire [      FIELDS-1:0] write,
    input  wire [    ROW_BITS-1:0] write_row,
    input  wire [   WORD_BITS-1:0] write_word,
    input  wire [       WIDTH-1:0] write_data,
    input  wire                    read,
    input  wire [    ROW_BITS-1:0] read_row,
    input  wire [   WORD_BITS-1:0] read_word,
    output wire [FIELDS*WIDTH-1:0] read_data
);
  localparam [31:0] DIGITS = "0000" + COPY % 10 + COPY / 10 % 10 * 2 ** 8 + COPY / 100 % 10 * 2 ** 16 +
      COPY / 1000 * 2 ** 24;

  // Where rows are a power of two long, an address needs no adder.
  function [31:0] address(input [ROW_BITS-1:0] at_row, input [WORD_BITS-1:0] at_word);
    if (WORDS == 1) address = {{32 - ROW_BITS{1'b0}}, at_row};
    else if (WORDS == 2 ** WORD_BITS) address = at_row * WORDS | {{32 - WORD_BITS{1'b0}}, at_word};
    else address = at_row * WORDS + {{32 - WORD_BITS{1'b0}}, at_word};
  endfunction

  genvar number;
  generate
    if (ROWS == 0) begin : empty
      wire unused = &{clk, rst, write, write_data, read, address(write_row, write_word), address(read_row, read_word),
                      PRELOADED, PRELOAD, NAME, DIGITS};
      assign read_data = 0;
    end else begin : array
      (* no_rw_check *) reg [FIELDS*WIDTH-1:0] words[0:ROWS*WORDS-1];
      reg [FIELDS*WIDTH-1:0] read_register;
      // Before the first edge of a reset, `write` may hold anything.
      wire write_blocked = PRELOADED != 0 && rst;

      for (number = 0; number < FIELDS; number = number + 1) begin : field
        always @(posedge clk)
          if (write[number] && !write_blocked) words[address(write_row, write_word)][number*WIDTH+:WIDTH] <= write_data;
      end
      always @(posedge clk) if (read) read_register <= words[address(read_row, read_word)];
      assign read_data = read_register;

      if (PRELOADED != 0) begin : preloaded
        initial $readmemh({PRELOAD, NAME, "_", DIGITS, ".hex"}, words);
      end else begin : blank
        wire unused = &{PRELOAD, NAME, DIGITS};
      end
    end
  endgenerate
endmodule
`default_nettype wire
