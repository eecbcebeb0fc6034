// A registered link: it offers each token LATENCY cycles after it took it.
`default_nettype none
module long_wire #(
    parameter integer BITS = 121,
    parameter integer LATENCY = 4
) (
    input  wire            clk,
    input  wire            rst,
    input  wire            in_valid,
    output reg             in_ready,
    input  wire [     2:0] in_mode,
    input  wire [     2:0] in_content,
    input  wire [BITS-1:0] in_frame,
    output reg             out_valid,
    input  wire            out_ready,
    output reg  [     2:0] out_mode,
    output reg  [     2:0] out_content,
    output reg  [BITS-1:0] out_frame
);
  reg        holding;
  reg  [9:0] waited;
  wire       has_token = holding || (in_valid && in_ready);
  wire       is_due = has_token && waited == LATENCY[9:0];

  always @(posedge clk) begin
    if (in_ready) begin
      out_mode <= in_mode;
      out_content <= in_content;
      out_frame <= in_frame;
    end
    waited <= has_token && !is_due && !rst ? waited + 1'b1 : 0;
    in_ready <= !rst && !has_token && (!out_valid || out_ready);
    holding <= !rst && has_token && !is_due;
    out_valid <= !rst && (is_due || (out_valid && !out_ready));
  end
endmodule
`default_nettype wire
