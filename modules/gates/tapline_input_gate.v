// Passes the outside token, unless it is `absent`, and otherwise the feedback.
`default_nettype none
module tapline_input_gate #(
    parameter integer PIXELS = 121,
    parameter integer PIXEL_BITS = 1
) (
    input  wire                         clk,
    input  wire                         rst,
    input  wire                         external_valid,
    output reg                          external_ready,
    input  wire [                  2:0] external_mode,
    input  wire [                  2:0] external_content,
    input  wire [PIXELS*PIXEL_BITS-1:0] external_frame,
    input  wire                         feedback_valid,
    output reg                          feedback_ready,
    input  wire [                  2:0] feedback_mode,
    input  wire [                  2:0] feedback_content,
    input  wire [PIXELS*PIXEL_BITS-1:0] feedback_frame,
    output reg                          out_valid,
    input  wire                         out_ready,
    output reg  [                  2:0] out_mode,
    output reg  [                  2:0] out_content,
    output reg  [PIXELS*PIXEL_BITS-1:0] out_frame
);
  `include "tapline_codes.vh"

  reg  running;
  reg  has_external;
  wire unused = &feedback_mode;

  wire external_transfer = external_valid && external_ready;
  wire feedback_transfer = feedback_valid && feedback_ready;
  wire restart = !running || (out_valid && out_ready);

  always @(posedge clk) begin
    running <= !rst;
    external_ready <= !rst && (restart || (external_ready && !external_valid));
    feedback_ready <= !rst && (restart || (feedback_ready && !feedback_valid));
    out_valid <= !rst && !restart && (external_valid || !external_ready) && (feedback_valid || !feedback_ready);
  end

  // Whichever comes first goes straight into the output register, and an outside token overwrites the feedback.
  always @(posedge clk) begin
    if (restart) has_external <= 0;
    if (external_transfer) out_mode <= external_mode;
    if (external_transfer && external_content != ABSENT) begin
      has_external <= 1;
      out_content <= external_content;
      out_frame <= external_frame;
    end else if (feedback_transfer && !has_external) begin
      out_content <= feedback_content;
      out_frame <= feedback_frame;
    end
  end
endmodule
`default_nettype wire
