// quotient = floor(2^24 part / whole), for part <= whole. Restoring division: the 25 bits are spread evenly over
// STAGES stages, from 1 to 25. It takes a new pair in every cycle, and two bits of `tag` travel with it.
`default_nettype none
module tapline_divider #(
    parameter integer BITS   = 8,
    parameter integer STAGES = 5
) (
    input  wire            clk,
    input  wire            rst,
    input  wire            start,
    input  wire [BITS-1:0] part,
    input  wire [BITS-1:0] whole,
    input  wire [     1:0] start_tag,
    output wire            done,
    output wire [    24:0] quotient,
    output wire [     1:0] done_tag
);
  // Finds `rounds` more bits. A state is the quotient so far, above the remainder.
  function [BITS+25:0] divide(input [BITS+25:0] so_far, input [BITS-1:0] by, input integer rounds);
    reg     [    24:0] digits;
    reg     [  BITS:0] remainder;
    reg     [BITS+1:0] difference;
    integer            round;
    begin
      digits = so_far[BITS+25:BITS+1];
      remainder = so_far[BITS:0];
      for (round = 0; round < rounds; round = round + 1) begin
        difference = {1'b0, remainder} - {2'b00, by};
        digits = {digits[23:0], !difference[BITS+1]};
        remainder = (difference[BITS+1] ? remainder : difference[BITS:0]) << 1;
      end
      divide = {digits, remainder};
    end
  endfunction

  genvar number;
  generate
    for (number = 0; number < STAGES; number = number + 1) begin : stage
      localparam integer COUNT = 25 * (number + 1) / STAGES - 25 * number / STAGES;

      reg             valid;
      reg [BITS+25:0] state;
      reg [ BITS-1:0] divisor;
      reg [      1:0] tag;

      if (number == 0) begin : first
        always @(posedge clk) begin
          valid <= !rst && start;
          if (start) begin
            state <= divide({26'd0, part}, whole, COUNT);
            divisor <= whole;
            tag <= start_tag;
          end
        end
      end else begin : later
        always @(posedge clk) begin
          valid <= !rst && stage[number-1].valid;
          if (stage[number-1].valid) begin
            state <= divide(stage[number-1].state, stage[number-1].divisor, COUNT);
            divisor <= stage[number-1].divisor;
            tag <= stage[number-1].tag;
          end
        end
      end
    end
  endgenerate

  wire unused = &{stage[STAGES-1].state[BITS:0], stage[STAGES-1].divisor};
  assign done = stage[STAGES-1].valid;
  assign quotient = stage[STAGES-1].state[BITS+25:BITS+1];
  assign done_tag = stage[STAGES-1].tag;
endmodule
`default_nettype wire
