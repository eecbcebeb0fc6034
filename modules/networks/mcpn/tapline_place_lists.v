// The places where each association occurred: a linked list, newest first. A place is used as the address of its link.
`default_nettype none
module tapline_place_lists #(
    parameter integer PLACES = 32,
    parameter integer ASSOCIATIONS = 32,
    parameter integer LINK = 6,
    parameter integer PRELOADED = 0,
    parameter PRELOAD = "",
    parameter integer LOADED = 0
) (
    input  wire            clk,
    input  wire            rst,
    input  wire            advance,  // A learning step ends.
    output wire            full,
    // `read` fetches the newest place of `current`. `keep` chooses the association just read, and `make` a new one.
    input  wire            read,
    input  wire [LINK-1:0] current,
    input  wire            keep,
    input  wire            make,
    input  wire [LINK-1:0] fresh,
    // Adds this step's place to the association that was chosen.
    input  wire            tag,
    // From the cycle after `walk`, the places of the association last read appear, one in each cycle.
    input  wire            walk,
    output wire            place_valid,
    output wire [    31:0] place
);
  localparam integer BITS = PLACES > 0 ? $clog2(PLACES + 1) : 1;
  localparam [BITS-1:0] NO_PLACE = {BITS{1'b1}};

  wire [BITS-1:0] this_place, newest, earlier;
  reg  [LINK-1:0] last_read, chosen;
  reg  [BITS-1:0] newest_held;
  reg             at_newest, walking;

  assign full = this_place == PLACES[BITS-1:0];
  assign place_valid = at_newest || (walking && earlier != NO_PLACE);
  assign place = {{32 - BITS{1'b0}}, at_newest ? newest_held : earlier};

  always @(posedge clk) begin
    at_newest <= !rst && walk;
    walking <= !rst && place_valid;
    if (read) last_read <= current;
    if (keep || make) chosen <= make ? fresh : last_read;
    if (keep || make || walk) newest_held <= make ? NO_PLACE : newest;
  end

  tapline_kept #(.BITS(BITS), .PRELOADED(PRELOADED), .LOADED(LOADED)) count (
      .clk(clk), .rst(rst), .write(advance && !full), .next(this_place + 1'b1), .value(this_place));
  tapline_ram #(
      .WIDTH(BITS), .ROWS(ASSOCIATIONS), .ROW_BITS(LINK), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD),
      .NAME("newest_places")
  ) heads (
      .clk(clk), .rst(rst), .write(tag), .write_row(chosen), .write_word(1'b0), .write_data(this_place), .read(read),
      .read_row(current), .read_word(1'b0), .read_data(newest));
  tapline_ram #(
      .WIDTH(BITS), .ROWS(PLACES), .ROW_BITS(BITS), .PRELOADED(PRELOADED), .PRELOAD(PRELOAD), .NAME("earlier_places")
  ) links (
      .clk(clk), .rst(rst), .write(tag), .write_row(this_place), .write_word(1'b0), .write_data(newest_held),
      .read(place_valid), .read_row(place[BITS-1:0]), .read_word(1'b0), .read_data(earlier));
endmodule
`default_nettype wire
