// An MCPN's outgoing weights: for each neuron, a linked list of US frames, oldest first.
// The register that takes the US also gathers a fetched association, and is the network's output.
module tapline_associations #(
    parameter integer PIXELS = 121,
    parameter integer PIXEL_BITS = 1,
    parameter integer WEIGHT_BITS = 1,
    parameter integer BUS = 16,
    parameter integer ASSOCIATIONS = 32,
    parameter integer LISTS = 32,
    parameter integer LIST_BITS = 6
) (
    input  wire                         clk,
    input  wire                         rst,
    input  wire                         load,
    input  wire [PIXELS*PIXEL_BITS-1:0] us,
    input  wire                         us_is_end,
    output wire [PIXELS*PIXEL_BITS-1:0] frame,
    // One cycle of either moves to an association: the first of a list, or the one after this.
    input  wire                         open,
    input  wire [        LIST_BITS-1:0] opened_list,
    input  wire                         follow,
    // `read` is high up to `last_word`. The three outputs hold in the cycle after, when that word lands.
    input  wire                         read,
    input  wire                         gather,
    output wire                         last_word,
    output wire                         is_end,
    output wire                         has_next,
    output wire                         equals_us,
    // `write` stores the US, up to `last_word`. One cycle then links it: as a new list, or after the one last read.
    input  wire                         write,
    input  wire                         begin_list,
    input  wire [        LIST_BITS-1:0] new_list,
    input  wire                         extend_list,
    output wire                         full
);
  localparam integer WORD_PIXELS = BUS < PIXELS ? BUS : PIXELS;
  localparam integer WIDTH = WORD_PIXELS * PIXEL_BITS;
  localparam integer WEIGHTS = WORD_PIXELS * WEIGHT_BITS;
  localparam integer WORDS = (PIXELS + BUS - 1) / BUS;
  localparam integer WORD_BITS = WORDS > 1 ? $clog2(WORDS) : 1;
  localparam integer LINK = ASSOCIATIONS > 0 ? $clog2(ASSOCIATIONS + 1) : 1;
  localparam [LINK-1:0] NO_LINK = ASSOCIATIONS[LINK-1:0];

  reg  [     LINK-1:0] count, followed;
  wire [     LINK-1:0] head, next;
  reg                  at_head;
  wire [     LINK-1:0] current = at_head ? head : followed;
  wire [WORD_BITS-1:0] word;
  reg                  landing;
  reg  [WORD_BITS-1:0] landing_word;
  wire [    WIDTH-1:0] us_word, pixels;
  wire [  WEIGHTS-1:0] us_weights, weights;
  reg                  equal_before;
  wire                 equal = (landing_word == 0 || equal_before) && weights == us_weights;

  assign full = count == NO_LINK;
  assign has_next = next != NO_LINK;
  assign equals_us = is_end ? us_is_end : !us_is_end && equal;

  always @(posedge clk) begin
    landing <= read;
    landing_word <= word;
    equal_before <= equal;
    if (open || follow) at_head <= open;
    if (follow) followed <= next;
    if (rst) count <= 0;
    else if (begin_list || extend_list) count <= count + 1'b1;
  end

  tapline_counter #(.COUNT(WORDS), .BITS(WORD_BITS)) words (
      .clk(clk), .clear(rst), .step(read || write), .value(word), .last(last_word));
  tapline_frame #(.BITS(PIXELS * PIXEL_BITS), .WIDTH(WIDTH), .WORD_BITS(WORD_BITS)) buffer (
      .clk(clk), .load(load), .load_frame(us), .shift(landing && gather), .shift_word(pixels),
      .index(write ? word : landing_word), .word(us_word), .frame(frame));
  tapline_shades #(.PIXELS(WORD_PIXELS), .FROM(PIXEL_BITS), .TO(WEIGHT_BITS)) narrow (.in(us_word), .out(us_weights));
  tapline_shades #(.PIXELS(WORD_PIXELS), .FROM(WEIGHT_BITS), .TO(PIXEL_BITS)) widen (.in(weights), .out(pixels));

  tapline_ram #(.WIDTH(LINK), .ROWS(LISTS), .ROW_BITS(LIST_BITS)) heads (
      .clk(clk), .write(begin_list), .write_row(new_list), .write_word(1'b0), .write_data(count),
      .read(open), .read_row(opened_list), .read_word(1'b0), .read_data(head));
  tapline_ram #(.WIDTH(WEIGHTS), .ROWS(ASSOCIATIONS), .WORDS(WORDS), .ROW_BITS(LINK), .WORD_BITS(WORD_BITS)) frames (
      .clk(clk), .write(write), .write_row(count), .write_word(word), .write_data(us_weights),
      .read(read), .read_row(current), .read_word(word), .read_data(weights));
  tapline_ram #(.ROWS(ASSOCIATIONS), .ROW_BITS(LINK)) ends (
      .clk(clk), .write(write && last_word), .write_row(count), .write_word(1'b0), .write_data(us_is_end),
      .read(read && last_word), .read_row(current), .read_word(1'b0), .read_data(is_end));
  tapline_ram #(.WIDTH(LINK), .ROWS(ASSOCIATIONS), .ROW_BITS(LINK)) links (
      .clk(clk), .write((write && last_word) || extend_list), .write_row(extend_list ? current : count),
      .write_word(1'b0), .write_data(extend_list ? count : NO_LINK),
      .read(read && last_word), .read_row(current), .read_word(1'b0), .read_data(next));
endmodule
