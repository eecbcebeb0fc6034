// A multiplexer with a one-hot select: field n of `in`, if bit n of `select` is set.
`default_nettype none
module tapline_select #(
    parameter integer FIELDS = 2,
    parameter integer BITS = 1
) (
    input  wire [     FIELDS-1:0] select,
    input  wire [FIELDS*BITS-1:0] in,
    output reg  [       BITS-1:0] out
);
  integer field;

  always @* begin
    out = 0;
    for (field = 0; field < FIELDS; field = field + 1)
      out = out | (FIELDS == 1 || select[field] ? in[field*BITS+:BITS] : 0);
  end
endmodule
`default_nettype wire
