// Converts each pixel of a word from FROM bits to the nearest shade of TO bits. Both span black to white evenly.
`default_nettype none
module tapline_shades #(
    parameter integer PIXELS = 1,
    parameter integer FROM = 8,
    parameter integer TO = 8
) (
    input  wire [PIXELS*FROM-1:0] in,
    output wire [  PIXELS*TO-1:0] out
);
  generate
    if (FROM == TO) begin : same
      assign out = in;
    end else begin : rounded
      localparam integer FROM_TOP = 2 ** FROM - 1;
      localparam integer TO_TOP = 2 ** TO - 1;

      wire [(FROM_TOP+1)*TO-1:0] shades;
      genvar value;
      for (value = 0; value <= FROM_TOP; value = value + 1) begin : entry
        localparam integer SHADE = (2 * value * TO_TOP + FROM_TOP) / (2 * FROM_TOP);
        assign shades[value*TO+:TO] = SHADE[TO-1:0];
      end

      reg [PIXELS*TO-1:0] word;
      integer pixel;
      always @*
        for (pixel = 0; pixel < PIXELS; pixel = pixel + 1)
          word[pixel*TO+:TO] = shades[in[pixel*FROM+:FROM]*TO+:TO];
      assign out = word;
    end
  endgenerate
endmodule
`default_nettype wire
