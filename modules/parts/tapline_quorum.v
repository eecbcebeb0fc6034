// Whether `votes` are at least NUMERATOR / DENOMINATOR of `voters`, and not 0.
`default_nettype none
module tapline_quorum #(
    parameter integer BITS = 2,
    parameter integer NUMERATOR = 2,
    parameter integer DENOMINATOR = 3
) (
    input  wire [BITS-1:0] votes,
    input  wire [BITS-1:0] voters,
    output wire            met
);
  generate
    if (BITS <= 3) begin : few
      // A table is smaller and quicker than two products.
      wire [4**BITS-1:0] answers;
      genvar entry;
      for (entry = 0; entry < 4 ** BITS; entry = entry + 1) begin : answer
        localparam [63:0] VOTES = entry / 2 ** BITS * 64'd1, VOTERS = entry % 2 ** BITS * 64'd1;
        assign answers[entry] = VOTES != 0 && VOTES * DENOMINATOR + 1 > VOTERS * NUMERATOR;
      end
      assign met = answers[{votes, voters}];
    end else begin : many
      localparam integer WIDE = BITS + $clog2(DENOMINATOR + 1);
      wire [63:0] share = votes * DENOMINATOR[31:0], needed = voters * NUMERATOR[31:0];
      wire [WIDE:0] margin = {1'b0, share[WIDE-1:0]} - {1'b0, needed[WIDE-1:0]};
      wire unused = &{share, needed, margin};
      assign met = votes != 0 && !margin[WIDE];
    end
  endgenerate
endmodule
`default_nettype wire
