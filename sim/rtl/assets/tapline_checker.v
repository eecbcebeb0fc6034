// Compares every transfer on one channel with the simulator's: its edge, its mode and content, and every pixel.
// The channel's lines of transfers.hex begin at FIRST, and end with one whose edge never comes.
// A line is the edge, a digit for `last`, and a token as in steps.hex. On a scored channel, a label and its score
// come before those.
`default_nettype none
module tapline_checker #(
    parameter NAME = "channel",
    parameter integer PIXELS = 1,
    parameter integer PIXEL_BITS = 1,
    parameter integer FIRST = 0,
    parameter integer SCORED = 0
) (
    input  wire                         clk,
    input  wire                         rst,
    input  wire                         idle,
    input  wire                         valid,
    input  wire                         ready,
    input  wire                         last,
    input  wire [                  2:0] mode,
    input  wire [                  2:0] content,
    input  wire [                 15:0] label,
    input  wire [                 31:0] score,
    input  wire [PIXELS*PIXEL_BITS-1:0] frame,
    output reg                          differs
);
  `include "tapline_codes.vh"
  localparam [15:0] NO_LABEL = 16'hffff;

  integer        line;
  reg     [63:0] due;

  task show(input is_last, input [2:0] its_mode, input [2:0] its_content);
    begin
      case (its_mode)
        CLEAR: $write("clear");
        PRIME: $write("prime");
        LEARN: $write("learn");
        SETTLE: $write("settle");
        RECALL: $write("recall");
        default: $write("mode %0d", its_mode);
      endcase
      case (its_content)
        BLANK: $write(" blank");
        FRAME: $write(" frame");
        END: $write(" end");
        UNKNOWN: $write(" unknown");
        AMBIGUOUS: $write(" ambiguous");
        ABSENT: $write(" absent");
        default: $write(" content %0d", its_content);
      endcase
      if (is_last !== 1) $write(" with more to follow");
    end
  endtask

  task fail;
    begin
      differs <= 1;
      $write("FAIL at edge %0d, step %0d, channel %0s: ", tapline_bench.now, tapline_bench.step, NAME);
    end
  endtask

  task compare_pixels(input [PIXELS*PIXEL_BITS-1:0] wanted);
    integer place, pixel;
    if (frame !== wanted) begin
      pixel = 0;
      for (place = PIXELS * PIXEL_BITS - 1; place >= 0; place = place - 1)
        if (frame[place] !== wanted[place]) pixel = place / PIXEL_BITS;
      fail;
      $display("pixel %0d is %0d in the Verilog and %0d in the simulator", pixel, frame[pixel*PIXEL_BITS+:PIXEL_BITS],
               wanted[pixel*PIXEL_BITS+:PIXEL_BITS]);
    end
  endtask

  task compare(input [15:0] wanted_label, input [31:0] wanted_score, input [43:0] wanted);
    if ({3'b0, last, 1'b0, mode, 1'b0, content} !== wanted[43:32]) begin
      fail;
      $write("the Verilog transfers ");
      show(last, mode, content);
      $write(", and the simulator ");
      show(wanted[40], wanted[38:36], wanted[34:32]);
      $display;
    end else if (SCORED != 0 && (label !== wanted_label || (label != NO_LABEL && score !== wanted_score))) begin
      fail;
      $display("label %0d scores %0d in the Verilog, and label %0d scores %0d in the simulator", label, $signed(score),
               wanted_label, $signed(wanted_score));
    end else if (content == FRAME) compare_pixels(tapline_bench.frames[wanted[31:0]][PIXELS*PIXEL_BITS-1:0]);
  endtask

  always @(posedge clk)
    if (rst) begin
      differs <= 0;
      line <= FIRST;
      due <= tapline_bench.transfers[FIRST][107:44];
    end else if (!idle && tapline_bench.now == due) begin
      if ((valid && ready) === 1)
        compare(tapline_bench.transfers[line][155:140], tapline_bench.transfers[line][139:108],
                tapline_bench.transfers[line][43:0]);
      else begin
        fail;
        $display("the simulator transfers, and the Verilog does not (valid %b, ready %b)", valid, ready);
      end
      line <= line + 1;
      due  <= tapline_bench.transfers[line+1][107:44];
    end else if (!idle && (valid && ready) !== 0) begin
      fail;
      if (&due) $display("the Verilog transfers, and the simulator has no transfer left");
      else $display("the Verilog transfers, and the simulator not until edge %0d", due);
    end
endmodule
`default_nettype wire
