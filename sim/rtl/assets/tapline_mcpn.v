// The multi-associative counterpropagation network, at a vigilance of 1: a neuron for each new CS, and under it an
// association for each new US. When either RAM is full, it refuses what would need it.
module tapline_mcpn #(
    parameter integer CS_PIXELS = 121,
    parameter integer US_PIXELS = 121,
    parameter integer PIXEL_BITS = 1,
    parameter integer WEIGHT_BITS = 1,
    parameter integer LANES = 16,
    parameter integer ENGINES = 1,
    parameter integer BUS = 16,
    parameter integer PIPELINE = 8,
    parameter integer NEURONS = 32,
    parameter integer ASSOCIATIONS = 32,
    parameter integer SIMILARITY = 0,  // 0: pearson, 1: cosine, 2: euclidean
    parameter integer RECALL_THRESHOLD = 2 ** 22  // As a score.
) (
    input  wire                            clk,
    input  wire                            rst,
    input  wire                            cs_valid,
    output reg                             cs_ready,
    input  wire [                     2:0] cs_mode,
    input  wire [                     2:0] cs_content,
    input  wire [CS_PIXELS*PIXEL_BITS-1:0] cs_frame,
    input  wire                            us_valid,
    output reg                             us_ready,
    input  wire [                     2:0] us_mode,
    input  wire [                     2:0] us_content,
    input  wire [US_PIXELS*PIXEL_BITS-1:0] us_frame,
    output wire                            out_valid,
    input  wire                            out_ready,
    input  wire                            out_fixate,
    output reg                             out_last,
    output reg  [                     2:0] out_mode,
    output reg  [                     2:0] out_content,
    output wire [US_PIXELS*PIXEL_BITS-1:0] out_frame
);
  localparam [2:0] LEARN = 2, RECALL = 4;
  localparam [2:0] BLANK = 0, FRAME = 1, END = 2, UNKNOWN = 3;
  localparam [24:0] IDENTICAL = 2 ** 24 + 1;
  localparam [3:0] START = 0, RECEIVE = 1, DECODE = 2, SEARCH = 3, OPEN = 4, FOLLOW = 5, READ = 6, LAND = 7;
  localparam [3:0] WRITE_NEURON = 8, WRITE_ASSOCIATION = 9, ATTACH = 10, OFFER = 11;

  localparam integer LISTS = (NEURONS + ENGINES - 1) / ENGINES * ENGINES;
  localparam integer NEURON_BITS = LISTS > 0 ? $clog2(LISTS + 1) : 1;

  reg  [            3:0] state;
  reg                    carries;  // The CS is a frame.
  reg                    grows;  // This step makes a neuron.
  reg                    known;  // An association read in this step equals the US.
  wire [NEURON_BITS-1:0] neuron_count, winner;
  wire searched, found, more_winners, last_cs_word, last_us_word, is_end, has_next, equals_us, associations_full;
  wire unused = &cs_mode;

  // Until a recall overwrites them, the output registers hold the US.
  wire recalls = out_mode == RECALL;
  wire learns = out_mode == LEARN && (out_content == FRAME || out_content == END);
  wire searches = carries && (recalls || learns) && neuron_count != 0;
  wire has_room = neuron_count != NEURONS[NEURON_BITS-1:0] && !associations_full;
  wire [3:0] when_unmatched = carries && learns && has_room ? WRITE_NEURON : OFFER;
  wire restart = state == START || (out_valid && out_ready && (out_last || out_fixate));

  assign out_valid = state == OFFER;

  tapline_neurons #(
      .PIXELS(CS_PIXELS), .PIXEL_BITS(PIXEL_BITS), .WEIGHT_BITS(WEIGHT_BITS), .LANES(LANES), .ENGINES(ENGINES),
      .NEURONS(NEURONS), .NEURON_BITS(NEURON_BITS), .SIMILARITY(SIMILARITY), .PIPELINE(PIPELINE)
  ) neurons (
      .clk(clk), .rst(rst), .load(cs_valid && cs_ready), .cs(cs_frame),
      .search(state == DECODE && searches), .threshold(recalls ? RECALL_THRESHOLD[24:0] : IDENTICAL),
      .searched(searched), .found(found), .pick(state == OPEN), .winner(winner), .more(more_winners),
      .write(state == WRITE_NEURON), .last_word(last_cs_word), .commit(state == ATTACH && grows), .count(neuron_count));

  tapline_associations #(
      .PIXELS(US_PIXELS), .PIXEL_BITS(PIXEL_BITS), .WEIGHT_BITS(WEIGHT_BITS), .BUS(BUS),
      .ASSOCIATIONS(ASSOCIATIONS), .LISTS(LISTS), .LIST_BITS(NEURON_BITS)
  ) associations (
      .clk(clk), .rst(rst), .load(us_valid && us_ready), .us(us_frame), .us_is_end(out_content == END),
      .frame(out_frame), .open(state == OPEN), .opened_list(winner), .follow(state == FOLLOW),
      .read(state == READ), .gather(recalls), .last_word(last_us_word), .is_end(is_end), .has_next(has_next),
      .equals_us(equals_us), .write(state == WRITE_ASSOCIATION), .begin_list(state == ATTACH && grows),
      .new_list(neuron_count), .extend_list(state == ATTACH && !grows), .full(associations_full));

  always @(posedge clk)
    if (rst) begin
      state <= START;
      {cs_ready, us_ready} <= 2'b00;
    end else if (restart) begin
      state <= RECEIVE;
      {cs_ready, us_ready} <= 2'b11;
      {grows, known, out_last} <= 3'b001;
    end else
      case (state)
        RECEIVE: begin
          if (cs_valid && cs_ready) {cs_ready, carries} <= {1'b0, cs_content == FRAME};
          if (us_valid && us_ready) {us_ready, out_mode, out_content} <= {1'b0, us_mode, us_content};
          if ((cs_valid || !cs_ready) && (us_valid || !us_ready)) state <= DECODE;
        end
        DECODE: begin
          if (recalls) out_content <= carries ? UNKNOWN : BLANK;
          state <= searches ? SEARCH : when_unmatched;
        end
        SEARCH: if (searched) state <= found ? OPEN : when_unmatched;
        OPEN, FOLLOW: state <= READ;
        READ: if (last_us_word) state <= LAND;
        LAND:
          if (recalls) begin
            out_content <= is_end ? END : FRAME;
            out_last <= !has_next && !more_winners;
            state <= OFFER;
          end else begin
            known <= known || equals_us;
            state <= has_next ? FOLLOW : known || equals_us || associations_full ? OFFER : WRITE_ASSOCIATION;
          end
        WRITE_NEURON: begin
          grows <= 1;
          if (last_cs_word) state <= WRITE_ASSOCIATION;
        end
        WRITE_ASSOCIATION: if (last_us_word) state <= ATTACH;
        ATTACH: state <= OFFER;
        OFFER: if (out_ready) state <= has_next ? FOLLOW : OPEN;
        default: state <= START;
      endcase
endmodule
