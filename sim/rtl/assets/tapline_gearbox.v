// Turns a frame of BITS bits from words of FROM bits into words of TO bits, lowest bits first. Bits past the end of
// the frame are ignored on the way in, and zero on the way out. It moves one chunk per cycle. A chunk is the
// greatest common divisor of FROM and TO, in bits.
`default_nettype none
module tapline_gearbox #(
    parameter integer BITS = 121,
    parameter integer FROM = 8,
    parameter integer TO = 16,
    parameter integer INDEX_BITS = 3
) (
    input  wire                  clk,
    input  wire                  rst,
    input  wire                  in_valid,
    output wire                  in_ready,
    input  wire [      FROM-1:0] in_word,
    output wire                  out_valid,
    input  wire                  out_ready,
    output wire [        TO-1:0] out_word,
    output wire [INDEX_BITS-1:0] out_index,
    output wire                  out_last
);
  function integer divisor(input integer a, input integer b);
    integer larger, smaller, rest;
    begin
      larger  = a;
      smaller = b;
      while (smaller != 0) begin
        rest = larger % smaller;
        larger = smaller;
        smaller = rest;
      end
      divisor = larger;
    end
  endfunction

  localparam integer CHUNK = divisor(FROM, TO);
  localparam integer INS = FROM / CHUNK, OUTS = TO / CHUNK;
  localparam integer IN_BITS = INS > 1 ? $clog2(INS) : 1, OUT_BITS = OUTS > 1 ? $clog2(OUTS) : 1;
  localparam integer FINAL = (BITS - 1) % TO / CHUNK;  // The frame's last chunk, within the last word out.
  localparam [CHUNK-1:0] FINAL_MASK = {CHUNK{1'b1}} >> (CHUNK - 1 - (BITS - 1) % CHUNK);

  wire [ IN_BITS-1:0] in_phase;
  wire [OUT_BITS-1:0] out_phase;
  wire at_last_in, at_last_out;
  reg  past_final;
  wire is_final = out_last && out_phase == FINAL[OUT_BITS-1:0];
  wire is_padding = FINAL != OUTS - 1 && past_final;
  wire has_room = !at_last_out || out_ready;
  wire chunk_moves = (in_valid || is_padding) && has_room;
  wire [CHUNK-1:0] chunk =
      is_padding ? 0 : in_word[in_phase*CHUNK+:CHUNK] & (is_final ? FINAL_MASK : {CHUNK{1'b1}});

  assign in_ready  = has_room && !is_padding && (at_last_in || is_final);
  assign out_valid = (in_valid || is_padding) && at_last_out;

  always @(posedge clk)
    if (rst) past_final <= 0;
    else if (chunk_moves) past_final <= (is_final || past_final) && !at_last_out;

  tapline_counter #(.COUNT(INS), .BITS(IN_BITS)) ins (
      .clk(clk), .clear(rst || (chunk_moves && is_final)), .step(chunk_moves && !is_padding), .value(in_phase),
      .last(at_last_in));
  tapline_counter #(.COUNT(OUTS), .BITS(OUT_BITS)) outs (
      .clk(clk), .clear(rst), .step(chunk_moves), .value(out_phase), .last(at_last_out));
  tapline_counter #(.COUNT((BITS + TO - 1) / TO), .BITS(INDEX_BITS)) words (
      .clk(clk), .clear(rst), .step(chunk_moves && at_last_out), .value(out_index), .last(out_last));

  generate
    if (OUTS == 1) begin : whole
      assign out_word = chunk;
    end else begin : gathered
      reg [TO-CHUNK-1:0] earlier;
      assign out_word = {chunk, earlier};
      always @(posedge clk) if (chunk_moves) earlier <= out_word[TO-1:CHUNK];
    end
  endgenerate
endmodule
`default_nettype wire
