// A comparator's inputs. It takes the answers of input 0, then those of input 1, and so on.
`default_nettype none
module tapline_answers #(
    parameter integer BITS = 121,
    parameter integer INPUTS = 3,
    parameter integer INPUT_BITS = 2
) (
    input  wire                   clk,
    input  wire                   rst,
    input  wire [     INPUTS-1:0] in_valid,
    output wire [     INPUTS-1:0] in_ready,
    input  wire [     INPUTS-1:0] in_last,
    input  wire [   3*INPUTS-1:0] in_mode,
    input  wire [   3*INPUTS-1:0] in_content,
    input  wire [BITS*INPUTS-1:0] in_frame,
    // While `listen` is high, `frame` is the frame on offer. It must fall for a cycle or more after `transfer`.
    input  wire                   listen,
    output wire                   transfer,
    output wire [       BITS-1:0] frame,
    // These then describe that answer. `source` is the input that it came from, and `turn` is the same, one-hot.
    output reg  [            2:0] mode,
    output reg  [            2:0] content,
    output reg                    last,
    output reg  [ INPUT_BITS-1:0] source,
    output reg  [     INPUTS-1:0] turn,
    output wire                   last_source
);
  localparam [INPUTS-1:0] FIRST_INPUT = 1;

  // The ring moves on while the comparator is still at work, so the end of that work need not reach it.
  reg  [         INPUTS-1:0] ring;
  reg                        was_listening;
  wire                       step = was_listening && !listen && last;
  wire [         INPUTS-1:0] next_turn = INPUTS == 1 ? FIRST_INPUT : ring;
  wire [     INPUT_BITS-1:0] next_source;
  wire [INPUTS*(BITS+7)-1:0] offers;
  wire [                2:0] offered_mode, offered_content;
  wire                       offered_last, unused_last;

  genvar number;
  generate
    for (number = 0; number < INPUTS; number = number + 1) begin : each
      assign offers[number*(BITS+7)+:BITS+7] =
          {in_mode[3*number+:3], in_content[3*number+:3], in_last[number], in_frame[BITS*number+:BITS]};
    end
  endgenerate

  assign last_source = turn[INPUTS-1];
  assign in_ready = listen ? next_turn : 0;
  assign transfer = listen && (in_valid & next_turn) != 0;

  tapline_select #(.FIELDS(INPUTS), .BITS(BITS + 7)) choice (
      .select(next_turn), .in(offers), .out({offered_mode, offered_content, offered_last, frame}));
  tapline_counter #(.COUNT(INPUTS), .BITS(INPUT_BITS)) sources (
      .clk(clk), .clear(rst), .step(step), .value(next_source), .last(unused_last));

  always @(posedge clk)
    if (listen) begin
      mode <= offered_mode;
      content <= offered_content;
      last <= offered_last;
      source <= next_source;
      turn <= next_turn;
    end

  always @(posedge clk) was_listening <= !rst && listen;

  always @(posedge clk)
    if (rst) ring <= FIRST_INPUT;
    else if (step) ring <= ring << 1 | ring >> INPUTS - 1;
endmodule
`default_nettype wire
