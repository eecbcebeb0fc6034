// Stands before a sink whose driver moves frames in another way, or also by words. It takes no cycles.
// FROM and TO are the bits in a word of the driver and of the sink, or 0 for one that moves whole frames.
// A driver sends its words before its token. A sink of words reads them after the token, until it is ready again:
// `out_data` is the word that `out_index` named in the cycle before, and the mode and content are held as long.
`default_nettype none
module tapline_word_buffer #(
    parameter integer BITS = 24,
    parameter integer FROM = 8,
    parameter integer TO = 8
) (
    input  wire                               clk,
    input  wire                               rst,
    input  wire                               sink_ready,
    input  wire                               transfer,
    input  wire [                        2:0] in_mode,
    input  wire [                        2:0] in_content,
    input  wire                               in_write,
    input  wire [(FROM > 0 ? FROM : BITS)-1:0] in_data,
    output wire [                        2:0] out_mode,
    output wire [                        2:0] out_content,
    input  wire [                       31:0] out_index,
    output wire [    (TO > 0 ? TO : BITS)-1:0] out_data
);
  localparam integer WIDTH = TO > 0 ? TO : BITS;
  localparam integer WORDS = (BITS + WIDTH - 1) / WIDTH;
  localparam integer WORD_BITS = WORDS > 1 ? $clog2(WORDS) : 1;

  reg  [2:0] held_mode;
  reg  [2:0] held_content;
  wire       unused = &{rst, transfer, in_write, out_index};

  assign out_mode = TO == 0 || sink_ready ? in_mode : held_mode;
  assign out_content = TO == 0 || sink_ready ? in_content : held_content;

  always @(posedge clk) begin
    held_mode <= out_mode;
    held_content <= out_content;
  end

  generate
    if (FROM == TO && WORDS > 1) begin : in_ram
      // The driver fills one bank while the sink reads the other.
      reg                  write_bank;
      wire [WORD_BITS-1:0] write_index;
      wire                 unused_last;

      always @(posedge clk)
        if (rst) write_bank <= 0;
        else if (transfer) write_bank <= !write_bank;

      tapline_counter #(.COUNT(WORDS), .BITS(WORD_BITS)) words (
          .clk(clk), .clear(rst), .step(in_write), .value(write_index), .last(unused_last));
      tapline_ram #(.WIDTH(WIDTH), .ROWS(WORDS), .WORDS(2), .ROW_BITS(WORD_BITS)) banks (
          .clk(clk), .rst(rst), .write(in_write), .write_row(write_index), .write_word(write_bank),
          .write_data(in_data), .read(1'b1), .read_row(out_index[WORD_BITS-1:0]),
          .read_word(sink_ready ? write_bank : !write_bank), .read_data(out_data));
    end else begin : in_registers
      wire [BITS-1:0] frame;

      if (FROM == 0) begin : given_whole
        assign frame = in_data;
      end else begin : gathered
        wire [FROM-1:0] unused_word;
        tapline_frame #(.BITS(BITS), .WIDTH(FROM)) words (
            .clk(clk), .load(1'b0), .load_frame(frame), .shift(in_write), .shift_word(in_data), .word(unused_word),
            .frame(frame));
      end

      if (TO == 0) begin : taken_whole
        assign out_data = frame;
      end else begin : held
        reg  [       BITS-1:0] held_frame;
        reg  [  WORD_BITS-1:0] index;
        wire [WORDS*WIDTH-1:0] padded = {{WORDS * WIDTH - BITS{1'b0}}, held_frame};

        always @(posedge clk) begin
          if (sink_ready) held_frame <= frame;
          index <= WORDS > 1 ? out_index[WORD_BITS-1:0] : 0;
        end
        assign out_data = padded[index*WIDTH+:WIDTH];
      end
    end
  endgenerate
endmodule
`default_nettype wire
