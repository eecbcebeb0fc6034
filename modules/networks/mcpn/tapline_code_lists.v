// An MCPN's memory when both its inputs are codes. The CS is the address of a linked list of US codes, newest first,
// so nothing is searched. The ports are as in tapline_associations.
`default_nettype none
module tapline_code_lists #(
    parameter integer CODES = 30,
    parameter integer CS_BITS = 5,
    parameter integer US_BITS = 5,
    parameter integer ASSOCIATIONS = 30,
    parameter integer LINK = 5,
    parameter integer PRELOADED = 0,
    parameter PRELOAD = "",
    parameter integer LOADED = 0
) (
    input  wire               clk,
    input  wire               rst,
    input  wire               load_cs,
    input  wire [CS_BITS-1:0] cs,
    output wire               is_foreign,  // The dictionary does not hold the CS, so it has no list.
    input  wire               load_us,
    input  wire [US_BITS-1:0] us,
    input  wire               us_is_end,
    output reg  [US_BITS-1:0] frame,
    input  wire               open,
    output wire               list_is_empty,
    // Reads `current`: the first of the list, or the one after the last read.
    input  wire               read,
    output wire [   LINK-1:0] current,
    input  wire               gather,
    output wire               is_end,
    output wire               has_next,
    output wire               equals_us,
    // Puts the US at the head of the list.
    input  wire               attach,
    output wire [   LINK-1:0] fresh,
    output wire               full
);
  localparam [LINK-1:0] NO_LINK = {LINK{1'b1}};

  reg  [CS_BITS-1:0] code;
  reg                at_head;
  wire [   LINK-1:0] head, next;
  wire [US_BITS-1:0] stored;

  // A RAM cannot be reset, so the lists are emptied one in each cycle after a reset. That stays ahead of the
  // dictionary, which takes several cycles to make a code.
  reg  [CS_BITS-1:0] wipe_row;
  wire               wipe = PRELOADED == 0 && wipe_row != CODES[CS_BITS-1:0] && !attach;

  assign is_foreign = code == CODES[CS_BITS-1:0];
  assign list_is_empty = is_foreign || head == NO_LINK;
  assign current = at_head ? head : next;
  assign has_next = next != NO_LINK;
  assign equals_us = is_end ? us_is_end : !us_is_end && stored == frame;
  assign full = fresh == ASSOCIATIONS[LINK-1:0];

  always @(posedge clk) begin
    if (load_cs) code <= cs;
    if (load_us || gather) frame <= load_us ? us : stored;
    if (open || read) at_head <= open;
    if (rst) wipe_row <= 0;
    else if (wipe) wipe_row <= wipe_row + 1'b1;
  end

  tapline_kept #(.BITS(LINK), .PRELOADED(PRELOADED), .LOADED(LOADED)) count (
      .clk(clk), .rst(rst), .write(attach), .next(fresh + 1'b1), .value(fresh));
  tapline_ram #(
      .WIDTH(LINK), .ROWS(CODES), .ROW_BITS(CS_BITS), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .NAME("heads")
  ) heads (
      .clk(clk), .rst(rst), .write(attach || wipe), .write_row(attach ? code : wipe_row), .write_word(1'b0),
      .write_data(attach ? fresh : NO_LINK), .read(open), .read_row(code), .read_word(1'b0), .read_data(head));
  tapline_ram #(
      .WIDTH(US_BITS + 1 + LINK), .ROWS(ASSOCIATIONS), .ROW_BITS(LINK), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD),
      .NAME("associations")
  ) rows (
      .clk(clk), .rst(rst), .write(attach), .write_row(fresh), .write_word(1'b0), .write_data({head, us_is_end, frame}),
      .read(read), .read_row(current), .read_word(1'b0), .read_data({next, is_end, stored}));
endmodule
`default_nettype wire
