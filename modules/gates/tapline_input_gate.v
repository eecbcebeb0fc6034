// Passes the outside token, unless it is `absent`, and otherwise the feedback.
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
  localparam [2:0] ABSENT = 5;

  reg  running;
  reg  holds_external;
  wire unused = &feedback_mode;

  wire takes_external = external_valid && external_ready;
  wire takes_feedback = feedback_valid && feedback_ready;
  wire restart = !running || (out_valid && out_ready);

  always @(posedge clk) begin
    running <= !rst;
    if (rst) begin
      {external_ready, feedback_ready, out_valid} <= 3'b000;
    end else if (restart) begin
      {external_ready, feedback_ready, out_valid} <= 3'b110;
    end else begin
      if (external_valid) external_ready <= 0;
      if (feedback_valid) feedback_ready <= 0;
      out_valid <= (external_valid || !external_ready) && (feedback_valid || !feedback_ready);
    end
  end

  // Whichever comes first goes straight into the output register, and an outside token overwrites the feedback.
  always @(posedge clk) begin
    if (restart) holds_external <= 0;
    if (takes_external) out_mode <= external_mode;
    if (takes_external && external_content != ABSENT) begin
      holds_external <= 1;
      out_content <= external_content;
      out_frame <= external_frame;
    end else if (takes_feedback && !holds_external) begin
      out_content <= feedback_content;
      out_frame <= feedback_frame;
    end
  end
endmodule
