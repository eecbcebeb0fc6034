// An MCPN's outgoing weights: for each neuron, a linked list of US frames, oldest first.
// The register that takes the US also gathers a fetched association, and is the network's output.
`default_nettype none
module tapline_associations #(
    parameter integer PIXELS = 121,
    parameter integer PIXEL_BITS = 1,
    parameter integer WEIGHT_BITS = 1,
    parameter integer BUS = 16,
    parameter integer ASSOCIATIONS = 32,
    parameter integer LINK = 6,
    parameter integer LISTS = 32,
    parameter integer LIST_BITS = 6,
    parameter integer EVICTS = 0,
    parameter integer PRELOADED = 0,
    parameter PRELOAD = "",
    parameter integer LOADED = 0
) (
    input  wire                         clk,
    input  wire                         rst,
    input  wire                         load,
    input  wire [PIXELS*PIXEL_BITS-1:0] us,
    input  wire                         us_is_end,
    output wire [PIXELS*PIXEL_BITS-1:0] frame,
    // One cycle of either moves to an association, `current`: the first of a list, or the one after this.
    input  wire                         open,
    input  wire [        LIST_BITS-1:0] opened_list,
    input  wire                         follow,
    output wire [             LINK-1:0] current,
    // `read` is high up to `last_word`. The three outputs hold in the cycle after, when that word lands.
    input  wire                         read,
    input  wire                         gather,
    output wire                         last_word,
    output wire                         is_end,
    output wire                         has_next,
    output wire                         equals_us,
    // `write` stores the US at `fresh`, up to `last_word`. One cycle then links it: as `new_list`, or after the one
    // last read.
    input  wire                         write,
    output wire [             LINK-1:0] fresh,
    input  wire                         begin_list,
    input  wire [        LIST_BITS-1:0] new_list,
    input  wire                         extend_list,
    output wire                         full,
    // Frees `current`, and reads its link.
    input  wire                         free
);
  localparam integer WORD_PIXELS = BUS < PIXELS ? BUS : PIXELS;
  localparam integer WIDTH = WORD_PIXELS * PIXEL_BITS;
  localparam integer WEIGHTS = WORD_PIXELS * WEIGHT_BITS;
  localparam integer WORDS = (PIXELS + BUS - 1) / BUS;
  localparam integer WORD_BITS = WORDS > 1 ? $clog2(WORDS) : 1;
  localparam [LINK-1:0] NO_LINK = {LINK{1'b1}};

  reg  [     LINK-1:0] followed;
  wire [     LINK-1:0] used, head, next, tail;
  reg                  at_head;
  wire [WORD_BITS-1:0] word;
  reg                  word_valid, word_is_first;
  wire [    WIDTH-1:0] us_word, pixels;
  wire [  WEIGHTS-1:0] us_weights, weights;
  reg                  equal_before;
  wire                 equal = (WORDS == 1 || word_is_first || equal_before) && weights == us_weights;
  wire                 attach = begin_list || extend_list;
  wire                 has_freed;

  assign current = at_head ? head : followed;
  assign full = used == ASSOCIATIONS[LINK-1:0] && !has_freed;
  assign has_next = next != NO_LINK;
  assign equals_us = is_end ? us_is_end : !us_is_end && equal;

  always @(posedge clk) begin
    word_valid <= read;
    word_is_first <= word == 0;
    equal_before <= equal;
    if (open || follow) at_head <= open;
    if (follow) followed <= next;
  end

  tapline_kept #(.BITS(LINK), .PRELOADED(PRELOADED), .LOADED(LOADED)) count (
      .clk(clk), .rst(rst), .write(attach && !has_freed), .next(used + 1'b1), .value(used));
  tapline_counter #(.COUNT(WORDS), .BITS(WORD_BITS)) words (
      .clk(clk), .clear(rst), .step(read || write), .value(word), .last(last_word));
  tapline_frame #(.BITS(PIXELS * PIXEL_BITS), .WIDTH(WIDTH)) buffer (
      .clk(clk), .load(load), .load_frame(us), .shift(WORDS == 1 ? word_valid && gather : word_valid || write),
      .shift_word(WORDS == 1 || gather ? pixels : us_word), .word(us_word), .frame(frame));
  tapline_shades #(.PIXELS(WORD_PIXELS), .FROM(PIXEL_BITS), .TO(WEIGHT_BITS)) narrow (.in(us_word), .out(us_weights));
  tapline_shades #(.PIXELS(WORD_PIXELS), .FROM(WEIGHT_BITS), .TO(PIXEL_BITS)) widen (.in(weights), .out(pixels));

  tapline_ram #(
      .WIDTH(LINK), .ROWS(LISTS), .ROW_BITS(LIST_BITS), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .NAME("heads")
  ) heads (
      .clk(clk), .rst(rst), .write(begin_list), .write_row(new_list), .write_word(1'b0),
      .write_data(fresh), .read(open), .read_row(opened_list), .read_word(1'b0), .read_data(head));
  tapline_ram #(
      .WIDTH(LINK), .ROWS(ASSOCIATIONS), .ROW_BITS(LINK), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .NAME("links")
  ) links (
      .clk(clk), .rst(rst), .write(write || extend_list), .write_row(extend_list ? tail : fresh), .write_word(1'b0),
      .write_data(extend_list ? fresh : NO_LINK), .read(read || free), .read_row(current), .read_word(1'b0),
      .read_data(next));

  generate
    // The flag of the end marker shares the word of a short frame, which saves a RAM.
    if (WORDS == 1) begin : short_frames
      tapline_ram #(
          .WIDTH(WEIGHTS + 1), .ROWS(ASSOCIATIONS), .ROW_BITS(LINK), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD),
          .NAME("associations")
      ) frames (
          .clk(clk), .rst(rst), .write(write), .write_row(fresh), .write_word(1'b0),
          .write_data({us_is_end, us_weights}), .read(read), .read_row(current), .read_word(1'b0),
          .read_data({is_end, weights}));
    end else begin : long_frames
      tapline_ram #(
          .WIDTH(WEIGHTS), .ROWS(ASSOCIATIONS), .WORDS(WORDS), .ROW_BITS(LINK), .WORD_BITS(WORD_BITS),
          .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .NAME("associations")
      ) frames (
          .clk(clk), .rst(rst), .write(write), .write_row(fresh), .write_word(word), .write_data(us_weights),
          .read(read), .read_row(current), .read_word(word), .read_data(weights));
      tapline_ram #(
          .ROWS(ASSOCIATIONS), .ROW_BITS(LINK), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .NAME("ends")
      ) ends (
          .clk(clk), .rst(rst), .write(write), .write_row(fresh), .write_word(1'b0), .write_data(us_is_end),
          .read(read), .read_row(current), .read_word(1'b0), .read_data(is_end));
    end

    if (EVICTS != 0) begin : recycled
      // Freed rows wait on a stack. An eviction moves `current`, so the end of the winner's list is kept apart.
      reg  [LINK-1:0] last_read;
      wire [LINK-1:0] depth, freed;

      assign has_freed = depth != 0;
      assign tail = last_read;
      assign fresh = has_freed ? freed : used;
      always @(posedge clk) if (read) last_read <= current;

      tapline_kept #(.BITS(LINK), .PRELOADED(PRELOADED)) height (
          .clk(clk), .rst(rst), .write(free || (attach && has_freed)), .next(free ? depth + 1'b1 : depth - 1'b1),
          .value(depth));
      tapline_ram #(.WIDTH(LINK), .ROWS(ASSOCIATIONS), .ROW_BITS(LINK)) stack (
          .clk(clk), .rst(rst), .write(free), .write_row(depth), .write_word(1'b0), .write_data(current),
          .read(has_freed), .read_row(depth - 1'b1), .read_word(1'b0), .read_data(freed));
    end else begin : appended
      assign has_freed = 0;
      assign tail = current;
      assign fresh = used;
    end
  endgenerate
endmodule
`default_nettype wire
