// Knows only what docs/verilog.md says. It sends the words of commands.hex and prints every word of the replies, while
// both sides stall at random. Each line has the cycle, `tlast` and the word.
module stream_bench;
  parameter WORD_BITS = 8, WORDS = 1, STALLS = 1, RESETS_FIRST = 1, RESET_AT = -1;
  localparam PATIENCE = 5000;

  reg [WORD_BITS-1:0] commands[0:WORDS-1];
  reg clk = 0, rst = RESETS_FIRST, s_valid = 0, m_ready = 0, was_stalled = 0;
  reg [WORD_BITS:0] stalled_word;
  integer seed = 1, sent = 0, cycle = 0, quiet = 0;
  reg has_reset = 0;
  wire s_ready, m_valid, m_last, full, overflow;
  wire [WORD_BITS-1:0] m_data;
  wire crosses = s_valid && s_ready;
  wire [31:0] next = sent + crosses;
  wire awaits_reset = next == RESET_AT && !has_reset;

  tapline_stream dut (
      .clk(clk), .rst(rst), .s_axis_tvalid(s_valid), .s_axis_tready(s_ready),
      .s_axis_tdata(s_valid ? commands[sent] : {WORD_BITS{1'bx}}), .s_axis_tlast(1'b0), .m_axis_tvalid(m_valid),
      .m_axis_tready(m_ready), .m_axis_tdata(m_data), .m_axis_tlast(m_last), .full(full), .overflow(overflow));

  initial $readmemh("commands.hex", commands);
  always #1 clk = !clk;

  always @(posedge clk) begin
    rst <= 0;
    cycle <= cycle + 1;
    quiet <= !rst && (crosses || m_valid) ? 0 : quiet + 1;
    if (quiet == PATIENCE && awaits_reset) {rst, has_reset, quiet} <= {2'b11, 32'd0};
    else if (quiet == PATIENCE) $finish;
    if (!rst) begin
      sent <= next;
      if (!s_valid || s_ready) s_valid <= next < WORDS && !awaits_reset && (!STALLS || $random(seed) % 3 != 0);
      m_ready <= !STALLS || $random(seed) % 2 != 0;
      if (m_valid && m_ready) $display("%0d %0d %h", cycle, m_last, m_data);
      if (was_stalled && !(m_valid && {m_last, m_data} === stalled_word)) $display("a word on offer was changed");
      {was_stalled, stalled_word} <= {m_valid && !m_ready, m_last, m_data};
    end
  end
endmodule
