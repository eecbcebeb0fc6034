// A RAM of ROWS rows of WORDS words, with one write port and one read port. A read takes one cycle, and its data
// holds until the next read. No module reads a word on the edge that writes it.
module tapline_ram #(
    parameter integer WIDTH = 1,
    parameter integer ROWS = 1,
    parameter integer WORDS = 1,
    parameter integer ROW_BITS = 1,
    parameter integer WORD_BITS = 1
) (
    input  wire                 clk,
    input  wire                 write,
    input  wire [ ROW_BITS-1:0] write_row,
    input  wire [WORD_BITS-1:0] write_word,
    input  wire [    WIDTH-1:0] write_data,
    input  wire                 read,
    input  wire [ ROW_BITS-1:0] read_row,
    input  wire [WORD_BITS-1:0] read_word,
    output wire [    WIDTH-1:0] read_data
);
  generate
    if (ROWS == 0) begin : empty
      wire unused = &{clk, write, write_row, write_word, write_data, read, read_row, read_word};
      assign read_data = 0;
    end else begin : array
      (* no_rw_check *) reg [WIDTH-1:0] words[0:ROWS*WORDS-1];
      reg [WIDTH-1:0] latest;
      always @(posedge clk) begin
        if (write) words[write_row*WORDS+{{32 - WORD_BITS{1'b0}}, write_word}] <= write_data;
        if (read) latest <= words[read_row*WORDS+{{32 - WORD_BITS{1'b0}}, read_word}];
      end
      assign read_data = latest;
    end
  endgenerate
endmodule
