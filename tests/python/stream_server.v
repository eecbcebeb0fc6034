// Runs `tapline_stream` for fake_board.py. It reads a count and so many bytes, and prints their replies as a line.
`default_nettype none
module stream_server;
  localparam [31:0] STDIN = 32'h8000_0000;

  reg clk = 0, valid = 0;
  reg [7:0] data = 0;
  wire ready, reply_valid;
  wire [7:0] reply;
  integer count, scanned;

  tapline_stream #(.START_CYCLES(2)) stream (
      .clk(clk), .rst(1'b0), .s_axis_tvalid(valid), .s_axis_tready(ready), .s_axis_tdata(data), .s_axis_tlast(1'b0),
      .m_axis_tvalid(reply_valid), .m_axis_tready(1'b1), .m_axis_tdata(reply), .m_axis_tlast(), .full(), .overflow());

  task tick;
    begin
      if (reply_valid) $write("%h", reply);
      clk = 1;
      #1 clk = 0;
      #1;
    end
  endtask

  initial begin
    #1;
    while ($fscanf(STDIN, "%d", count) == 1) begin
      repeat (count) begin
        scanned = $fscanf(STDIN, "%h", data);
        valid = 1;
        #1 while (ready !== 1) tick;
        tick;
      end
      valid = 0;
      #1 while (!ready || reply_valid) tick;
      $display;
      $fflush;
    end
    $finish;
  end
endmodule
`default_nettype wire
