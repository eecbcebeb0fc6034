// Reads a stored frame out of a search's RAMs. The ports are as in tapline_search.
// With several engines, a word passes three registers: its address, its RAM's output, and the choice among the RAMs.
// A skid buffer behind them keeps `fetched_ready` from having to reach every RAM within a cycle.
`default_nettype none
module tapline_fetch #(
    parameter integer ENGINES = 1,
    parameter integer WIDTH = 16,
    parameter integer SLOT_BITS = 6,
    parameter integer ROW_BITS = 5
) (
    input  wire                     clk,
    input  wire                     rst,
    input  wire                     fetch,
    input  wire [    SLOT_BITS-1:0] fetch_slot,
    output wire                     fetch_ready,
    // The RAMs. While `stall` is high, they and the register of their address must hold.
    output wire [     ROW_BITS-1:0] row,
    output wire                     stall,
    input  wire [ENGINES*WIDTH-1:0] ram_words,
    output wire                     fetched_valid,
    input  wire                     fetched_ready,
    output wire                     fetched_last,
    output wire [        WIDTH-1:0] fetched
);
  generate
    if (ENGINES == 1) begin : direct
      reg  ram_valid;
      wire unused = &fetch_slot;

      assign fetch_ready = !ram_valid || fetched_ready;
      assign row = fetch_slot[ROW_BITS-1:0];
      assign stall = 0;
      assign fetched_valid = ram_valid;
      assign fetched_last = 1;
      assign fetched = ram_words;

      always @(posedge clk)
        if (rst) ram_valid <= 0;
        else if (fetch_ready) ram_valid <= fetch;
    end else begin : pipelined
      localparam [ENGINES-1:0] FIRST_ENGINE = 1;

      wire                       is_located, unused_tag;
      wire [$clog2(ENGINES)-1:0] engine;
      reg  [        ENGINES-1:0] engine_select;
      wire [          WIDTH-1:0] selected;
      reg  [          WIDTH-1:0] chosen, skid;
      reg  [                2:0] valids;  // Of the address, the RAM's output and `chosen`.
      reg                        skid_valid;

      tapline_locate #(.LANES(ENGINES), .SLOT_BITS(SLOT_BITS), .ROW_BITS(ROW_BITS)) locate (
          .clk(clk), .rst(!fetch), .in_valid(1'b1), .in_tag(1'b0), .slot(fetch_slot), .out_valid(is_located),
          .out_tag(unused_tag), .row(row), .lane(engine));
      tapline_select #(.FIELDS(ENGINES), .BITS(WIDTH)) choice (.select(engine_select), .in(ram_words), .out(selected));

      assign fetch_ready = is_located && !skid_valid;
      assign stall = skid_valid;
      assign fetched_valid = skid_valid || valids[2];
      assign fetched_last = valids[1:0] == 0 && !(skid_valid && valids[2]);
      assign fetched = skid_valid ? skid : chosen;

      always @(posedge clk) engine_select <= FIRST_ENGINE << engine;
      always @(posedge clk) if (!stall) chosen <= selected;
      always @(posedge clk) if (!stall) skid <= chosen;
      always @(posedge clk) skid_valid <= !rst && fetched_valid && !fetched_ready;

      always @(posedge clk)
        if (rst) valids <= 0;
        else if (!stall) valids <= {valids[1:0], fetch && is_located};
    end
  endgenerate
endmodule
`default_nettype wire
