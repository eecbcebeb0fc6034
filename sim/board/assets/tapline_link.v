// The serial link of docs/boards.md. A request's commands reach the stream only once the whole packet has passed its
// checks, and their replies are kept, so that a repeated request is answered without being run.
// With a microphone, a listener borrows the stream and the replies' RAM between requests.
`default_nettype none
module tapline_link #(
    parameter integer BIT_CYCLES = 12,
    parameter [63:0] IDENTITY = 0,  // The highest byte is sent first.
    // The RAM holds the replies, and from REQUEST_AT on, the request. Both are multiples of 256.
    parameter integer RAM_BYTES = 512,
    parameter integer REQUEST_AT = 256,
    parameter HAS_MICROPHONE = 1'b0
) (
    input  wire       clk,
    input  wire       rst,
    input  wire       rx,
    output wire       tx,
    output reg        command_valid,
    input  wire       command_ready,  // While it is high and no reply is on offer, the stream has no work left.
    output wire [7:0] command_data,
    input  wire       reply_valid,
    output wire       reply_ready,
    input  wire [7:0] reply_data,
    // The listener may begin a hop while `is_free` is high, and has the stream while `hop_busy` is. An event's bytes come
    // as a reply, after `event_begins`.
    output reg        listening,
    output wire       is_free,
    input  wire       hop_busy,
    input  wire       event_begins,
    // For the LEDs: the first flips with each request, and the second says that the latest packet was damaged.
    output reg        activity,
    output reg        fault
);
  localparam [3:0] HELLO = 1, COMMANDS = 2, LISTEN = 3, EVENT = 4, DAMAGED = 5;
  localparam [1:0] IDLE = 0, RUN = 1, START = 2, SEND = 3;
  localparam integer ROOM = RAM_BYTES - REQUEST_AT - 1, TRAILER_BYTES = 3, IDENTITY_BYTES = 8;
  localparam integer ADDRESS_BITS = $clog2(RAM_BYTES), LENGTH_BITS = $clog2(REQUEST_AT);
  localparam integer INDEX_BITS = $clog2(ROOM > REQUEST_AT ? ROOM : REQUEST_AT);

  reg  [            1:0] state;
  reg                    has_request;
  reg                    owes_event;
  reg                    owes_complaint;
  reg                    is_greeted;
  reg  [            3:0] answer_kind;
  reg  [            3:0] number;  // Of the latest request that was taken.
  reg  [ INDEX_BITS-1:0] index;  // Into the request while it runs, and then into the answer's payload.
  reg  [LENGTH_BITS-1:0] reply_length;
  wire [            7:0] request_header;
  wire [ INDEX_BITS-1:0] request_count;
  wire [            7:0] request_data;
  wire request_store, request_accepted, request_damaged, answer_advance, answer_done;

  wire [3:0] request_kind = request_header[7:4];
  wire is_commands = is_greeted && request_kind == COMMANDS;
  wire is_listen = is_greeted && request_kind == LISTEN && HAS_MICROPHONE;
  wire is_new_commands = is_commands && request_header[3:0] != number;

  wire may_choose = state == IDLE && !hop_busy;
  wire take_request = may_choose && !owes_event && has_request;
  wire at_request_end = index + TRAILER_BYTES[INDEX_BITS-1:0] == request_count;
  wire fetch = state == RUN && !at_request_end && (!command_valid || command_ready);
  wire run_ends = state == RUN && at_request_end && !command_valid && command_ready && !reply_valid;

  assign is_free = may_choose && !owes_event && !has_request && !owes_complaint;
  assign reply_ready = !request_store;

  tapline_packet_receiver #(.BIT_CYCLES(BIT_CYCLES), .ROOM(ROOM), .COUNT_BITS(INDEX_BITS)) receiver (
      .clk(clk), .rst(rst), .rx(rx), .blocked(has_request), .header(request_header), .count(request_count),
      .store(request_store), .data(request_data), .accepted(request_accepted), .damaged(request_damaged));

  wire [31:0] write_address = request_store ? REQUEST_AT + {{32 - INDEX_BITS{1'b0}}, request_count}
                                            : {{32 - LENGTH_BITS{1'b0}}, reply_length};
  wire [31:0] read_address = (state == RUN ? REQUEST_AT : 0) + {{32 - INDEX_BITS{1'b0}}, index};
  wire        unused = &{write_address, read_address};

  tapline_ram #(.WIDTH(8), .ROWS(RAM_BYTES), .ROW_BITS(ADDRESS_BITS)) ram (
      .clk(clk), .rst(rst), .write(request_store || reply_valid), .write_row(write_address[ADDRESS_BITS-1:0]),
      .write_word(1'b0), .write_data(request_store ? request_data : reply_data), .read(fetch || state != RUN),
      .read_row(read_address[ADDRESS_BITS-1:0]), .read_word(1'b0), .read_data(command_data));

  wire [LENGTH_BITS-1:0] answer_length =
      answer_kind == HELLO ? IDENTITY_BYTES[LENGTH_BITS-1:0] : answer_kind == DAMAGED ? 0 : reply_length;

  tapline_packet_sender #(.BIT_CYCLES(BIT_CYCLES)) sender (
      .clk(clk), .rst(rst), .start(state == START), .header({answer_kind, number}), .index(index[7:0]),
      .data(answer_kind == HELLO ? IDENTITY[{~index[2:0], 3'b0}+:8] : command_data),
      .at_end(index[LENGTH_BITS-1:0] == answer_length), .advance(answer_advance), .done(answer_done), .tx(tx));

  always @(posedge clk) command_valid <= !rst && (fetch || (command_valid && !command_ready));
  always @(posedge clk) is_greeted <= !rst && (is_greeted || (take_request && request_kind == HELLO));
  always @(posedge clk) if (rst || take_request) number <= rst ? 0 : request_header[3:0];
  always @(posedge clk) if (rst || take_request) activity <= rst || !activity;
  always @(posedge clk) if (rst || request_accepted || request_damaged) fault <= !rst && request_damaged;

  always @(posedge clk)
    if (rst || run_ends || (take_request && !is_new_commands)) has_request <= 0;
    else if (request_accepted) has_request <= 1;

  always @(posedge clk)
    if (rst || may_choose) owes_event <= 0;
    else if (event_begins) owes_event <= 1;

  // A good request makes a complaint needless. One complaint also covers the damage while it is sent, so that noise on
  // the line cannot keep the listener waiting.
  always @(posedge clk)
    if (rst || request_accepted || (answer_done && answer_kind == DAMAGED)) owes_complaint <= 0;
    else if (request_damaged) owes_complaint <= 1;

  always @(posedge clk)
    if (rst || (take_request && is_listen)) listening <= HAS_MICROPHONE;
    else if (take_request && is_commands) listening <= 0;

  always @(posedge clk)
    if (may_choose)
      answer_kind <= owes_event ? EVENT : !has_request ? DAMAGED : is_commands ? COMMANDS : is_listen ? LISTEN : HELLO;

  always @(posedge clk)
    if (state == IDLE || state == START) index <= 0;
    else if (fetch || answer_advance) index <= index + 1'b1;

  always @(posedge clk)
    if (rst || event_begins || (take_request && (is_new_commands || (is_listen && !listening)))) reply_length <= 0;
    else if (reply_valid && reply_ready) reply_length <= reply_length + 1'b1;

  always @(posedge clk)
    if (rst) state <= IDLE;
    else
      case (state)
        IDLE: if (may_choose && !is_free) state <= take_request && is_new_commands ? RUN : START;
        RUN: if (run_ends) state <= START;
        START: state <= SEND;
        default: if (answer_done) state <= IDLE;
      endcase
endmodule
`default_nettype wire
