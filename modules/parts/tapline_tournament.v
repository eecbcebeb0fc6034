// Finds the highest of a row of scores. Each round compares them in pairs and takes a cycle, so the result comes
// clog2(ENTRANTS) cycles later. It takes a new row in every cycle.
`default_nettype none
module tapline_tournament #(
    parameter integer ENTRANTS = 2,
    parameter integer BITS = 7,
    parameter integer ALL_TIES = 1  // Otherwise only the lowest entrant leads.
) (
    input  wire                     clk,
    input  wire                     rst,
    input  wire                     in_valid,
    input  wire [     ENTRANTS-1:0] entered,
    input  wire [ENTRANTS*BITS-1:0] scores,
    // `best` and `leaders` mean nothing unless `any_entered`.
    output wire                     out_valid,
    output wire                     any_entered,
    output wire [         BITS-1:0] best,
    output wire [     ENTRANTS-1:0] leaders
);
  localparam integer ROUNDS = $clog2(ENTRANTS);

  // After round r, each group of 2^r entrants has one score, and the entrants that reached it are `leading`.
  genvar number, group;
  generate
    for (number = 0; number <= ROUNDS; number = number + 1) begin : round
      localparam integer SIZE = 2 ** number, GROUPS = (ENTRANTS + SIZE - 1) / SIZE;

      wire                   valid;
      wire [     GROUPS-1:0] has_score;
      wire [GROUPS*BITS-1:0] score;
      wire [   ENTRANTS-1:0] leading;

      if (number == 0) begin : start
        wire unused = &{clk, rst, ALL_TIES};
        assign valid = in_valid;
        assign has_score = entered;
        assign score = scores;
        assign leading = {ENTRANTS{1'b1}};
      end else begin : played
        wire [     GROUPS-1:0] next_has_score;
        wire [GROUPS*BITS-1:0] next_score;
        wire [   ENTRANTS-1:0] survivors;

        for (group = 0; group < GROUPS; group = group + 1) begin : pair
          localparam integer FIRST = group * SIZE, HALF = SIZE / 2;
          localparam integer MEMBERS = ENTRANTS - FIRST < SIZE ? ENTRANTS - FIRST : SIZE;

          wire            has_low = round[number-1].has_score[2*group];
          wire [BITS-1:0] low = round[number-1].score[2*group*BITS+:BITS];

          if (MEMBERS <= HALF) begin : unopposed
            assign next_has_score[group] = has_low;
            assign next_score[group*BITS+:BITS] = low;
            assign survivors[FIRST+:MEMBERS] = {MEMBERS{1'b1}};
          end else begin : opposed
            wire            has_high = round[number-1].has_score[2*group+1];
            wire [BITS-1:0] high = round[number-1].score[(2*group+1)*BITS+:BITS];
            wire            low_wins = has_low && (!has_high || low >= high);
            wire            high_wins = !low_wins || (ALL_TIES != 0 && has_high && low == high);

            assign next_has_score[group] = has_low || has_high;
            assign next_score[group*BITS+:BITS] = low_wins ? low : high;
            assign survivors[FIRST+:MEMBERS] = {{MEMBERS - HALF{high_wins}}, {HALF{low_wins}}};
          end
        end

        tapline_stages #(.BITS(GROUPS * (1 + BITS) + ENTRANTS)) results (
            .clk(clk), .rst(rst), .in_valid(round[number-1].valid),
            .in({next_has_score, next_score, round[number-1].leading & survivors}), .out_valid(valid),
            .out({has_score, score, leading}));
      end
    end
  endgenerate

  assign out_valid = round[ROUNDS].valid;
  assign any_entered = round[ROUNDS].has_score;
  assign best = round[ROUNDS].score;
  assign leaders = round[ROUNDS].leading;
endmodule
`default_nettype wire
