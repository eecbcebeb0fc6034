// A comparator's inputs. It takes the answers of input 0, then those of input 1, and so on.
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
    // While `listen` is high, `frame` is the frame on offer. After `takes`, `mode`, `content` and `last` are its flags.
    input  wire                   listen,
    output wire                   takes,
    output wire [       BITS-1:0] frame,
    output reg  [            2:0] mode,
    output reg  [            2:0] content,
    output reg                    last,
    // `done` says that the comparator has finished with the current answer. `source` is the input that it came from.
    input  wire                   done,
    output wire [ INPUT_BITS-1:0] source,
    output wire                   last_source
);
  localparam [INPUTS-1:0] FIRST_INPUT = 1;

  // Indexing the flat port by a product would make a shifter as wide as all the frames.
  wire [BITS+6:0] offers[0:INPUTS-1];
  wire [     6:0] flags;

  genvar number;
  generate
    for (number = 0; number < INPUTS; number = number + 1) begin : each
      assign offers[number] = {in_mode[3*number+:3], in_content[3*number+:3], in_last[number], in_frame[BITS*number+:BITS]};
    end
  endgenerate

  assign {flags, frame} = offers[source];
  assign in_ready = listen ? FIRST_INPUT << source : 0;
  assign takes = listen && in_valid[source];

  always @(posedge clk) if (listen) {mode, content, last} <= flags;

  tapline_counter #(.COUNT(INPUTS), .BITS(INPUT_BITS)) sources (
      .clk(clk), .clear(rst), .step(done && last), .value(source), .last(last_source));
endmodule
