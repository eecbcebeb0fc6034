// Stands in for tapline_stream, with stalls on both sides. Its replies show every byte that it has taken, in order.
// 00 clears the hash, 94 is followed by a hop of sound, and any other header by as many bytes as its low four bits say.
// Each byte makes the hash 31 times itself, plus the byte. A reply is a brief one, with the hash as its score. A hop whose
// hash is odd is an event, and its label is bit 1 of the hash.
module tapline_stream #(
    parameter integer WORD_BITS = 8,
    parameter integer START_CYCLES = 1
) (
    input  wire       clk,
    input  wire       rst,
    input  wire       s_axis_tvalid,
    output reg        s_axis_tready,
    input  wire [7:0] s_axis_tdata,
    input  wire       s_axis_tlast,
    output reg        m_axis_tvalid,
    input  wire       m_axis_tready,
    output reg  [7:0] m_axis_tdata,
    output reg        m_axis_tlast,
    output wire       full,
    output wire       overflow
);
  reg [31:0] hash = 0;
  reg [ 7:0] header;
  reg [55:0] reply;
  integer seed = 1, left;

  task take;
    begin
      s_axis_tready <= 1;
      @(posedge clk);
      while (!s_axis_tvalid) begin
        wait (s_axis_tvalid);
        @(posedge clk);
      end
      hash = 31 * hash + s_axis_tdata;
      s_axis_tready <= 0;
    end
  endtask

  initial begin
    s_axis_tready = 0;
    m_axis_tvalid = 0;
    @(negedge rst);
    forever begin
      take;
      header = s_axis_tdata;
      if (header == 0) hash = 0;
      for (left = header == 8'h94 ? 640 : header[3:0]; left > 0; left = left - 1) begin
        repeat ($random(seed) & 1) @(posedge clk);
        take;
      end
      repeat (header == 8'h94 ? 20000 : 30) @(posedge clk);
      reply = {hash, 15'b0, hash[1], 7'h20, header == 8'h94 && hash[0]};
      for (left = 7; left > 0; left = left - 1) begin
        repeat ($random(seed) & 1) @(posedge clk);
        m_axis_tvalid <= 1;
        m_axis_tlast <= left == 1;
        m_axis_tdata <= reply[7:0];
        reply = reply >> 8;
        @(posedge clk);
        while (!m_axis_tready) @(posedge clk);
        m_axis_tvalid <= 0;
      end
    end
  end
endmodule
