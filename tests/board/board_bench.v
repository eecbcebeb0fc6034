// Plays host.hex on tapline_board's serial line and sound.hex on its microphone, and prints what the board does.
// A line of host.hex is a digit and a number: 0 sends a byte, 1 waits so many cycles, 2 waits until the board has been
// silent for so many, 3 prints a mark, 4 holds the line low for so many cycles, and 5 ends.
module board_bench;
  parameter integer HOST_BIT_TIME = 400;  // The clock's period is 100.
  parameter integer ACTIONS = 1;
  parameter integer SAMPLES = 1;

  reg clk = 0;
  reg rx = 1;
  reg sd = 0;
  wire tx, sck, ws;
  wire [1:0] led;
  reg [27:0] actions[0:ACTIONS-1];
  reg [23:0] sound[0:SAMPLES-1];
  time last_heard = 0;
  integer action, sent_bit, heard_bit;

  tapline_board board (
`ifdef MICROPHONE
      .mic_sck(sck), .mic_ws(ws), .mic_sd(sd),
`endif
      .clk(clk), .rx(rx), .tx(tx), .led(led));

  always #50 clk = !clk;

  initial begin
    $readmemh("host.hex", actions);
    $readmemh("sound.hex", sound);
    #7;
    for (action = 0; actions[action][27:24] != 5; action = action + 1)
      case (actions[action][27:24])
        0:
        for (sent_bit = 0; sent_bit < 10; sent_bit = sent_bit + 1) begin
          rx = {1'b1, actions[action][7:0], 1'b0} >> sent_bit;
          #HOST_BIT_TIME;
        end
        1: #(100 * actions[action][23:0]);
        2: begin
          last_heard = $time;
          while ($time - last_heard < 100 * actions[action][23:0]) #1000;
        end
        3: $display("mark 0 %0d", $time / 100);
        default: begin
          rx = 0;
          #(100 * actions[action][23:0]) rx = 1;
        end
      endcase
    $finish;
  end

  reg [9:0] heard;
  always @(negedge tx) begin
    #(HOST_BIT_TIME / 2);
    for (heard_bit = 0; heard_bit < 10; heard_bit = heard_bit + 1) begin
      heard[heard_bit] = tx;
      if (heard_bit < 9) #HOST_BIT_TIME;
    end
    last_heard = $time;
    $display("%0s %0d %0d", heard[0] === 0 && heard[9] === 1 ? "byte" : "framing", heard[8:1], $time / 100);
  end

  always @(led) if (^led !== 1'bx) $display("led %0d %0d", led, $time / 100);

  // A microphone sees `ws` as `sck` rises, and changes its data as `sck` falls. It begins again after a pause.
  integer sample = 0;
  reg ws_before = 0;
  reg [31:0] slot = 0;
  time last_edge = 0;

  always @(posedge sck) begin
    if ($time - last_edge > 20000) begin
      sample = 0;
      ws_before = ws;
    end
    last_edge = $time;
    if (ws_before && !ws) begin
      slot = {sound[sample%SAMPLES], 8'h00};
      sample = sample + 1;
    end
    // The right channel is another microphone's.
    if (!ws_before && ws) slot = 32'h5a5a5a5a;
    ws_before = ws;
  end

  always @(negedge sck) {sd, slot} <= #20 {slot, 1'b0};

`ifdef I2S_EDGES
  always @(sck) if (sck !== 1'bx) $display("sck %0d %0d", sck, $time / 100);
  always @(negedge ws) $display("ws 0 %0d", $time / 100);
`endif
endmodule
