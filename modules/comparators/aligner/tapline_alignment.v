// The cost of every place, by the rule in docs/aligner.md. A row has one place of each network. While the networks
// measure a frame, this renews the costs in step with them, from row 0 up. That is a sweep.
`default_nettype none
module tapline_alignment #(
    parameter integer LANES = 1,
    parameter integer ROWS = 32,
    parameter integer ROW_BITS = 5,
    parameter integer COST_BITS = 28,
    parameter integer LABELLED = 0,
    parameter integer WARP = 1,
    parameter integer EDGE = 0,
    parameter integer FORGET = 4,
    parameter integer SHARE = 8,
    parameter integer LIMIT = 0
) (
    input  wire                       clk,
    input  wire                       rst,
    input  wire                       new_cue,
    output reg                        swept,  // The costs are those of this cue.
    // These are as in tapline_distance_network.
    input  wire                       due,
    input  wire [          LANES-1:0] keyless,
    input  wire [                1:0] held,
    input  wire [LANES*COST_BITS-1:0] distances,
    // `begins` says which places of `row` begin a sequence, in the cycle after `peek`.
    input  wire [       ROW_BITS-1:0] top_row,
    output wire                       peek,
    output reg  [       ROW_BITS-1:0] row,
    input  wire [          LANES-1:0] begins,
    input  wire [      COST_BITS-1:0] wrap,  // The least old cost of a sequence's last place.
    // Between sweeps, learning may add a row, and `costs` are those of `read_row` from the cycle after `read`.
    input  wire                       adds_row,
    input  wire [       ROW_BITS-1:0] next_row,
    input  wire                       read,
    input  wire [       ROW_BITS-1:0] read_row,
    output wire [LANES*COST_BITS-1:0] costs,
    output reg  [      COST_BITS-1:0] allowance  // What the cue may cost, apart from a share of a rival's cost.
);
  localparam [COST_BITS-1:0] CEILING = {COST_BITS{1'b1}};

  function [COST_BITS-1:0] plus(input [COST_BITS-1:0] a, input [COST_BITS-1:0] b);
    reg [COST_BITS:0] sum;
    begin
      sum  = {1'b0, a} + {1'b0, b};
      plus = sum[COST_BITS] ? CEILING : sum[COST_BITS-1:0];
    end
  endfunction

  function [COST_BITS-1:0] least(input [COST_BITS-1:0] a, input [COST_BITS-1:0] b);
    least = a < b ? a : b;
  endfunction

  function [COST_BITS-1:0] kept(input [COST_BITS-1:0] cost);
    kept = FORGET == 0 ? cost : cost - (cost >> FORGET);
  endfunction

  function [COST_BITS-1:0] halved_if(input halve, input [COST_BITS-1:0] cost);
    halved_if = COST_BITS == 28 && halve ? {&cost, cost[COST_BITS-1:1]} : cost;
  endfunction

  reg                in_sweep;
  reg [         2:0] renews;   // Bit 0: the old costs arrive. Bit 1: the distances do. Bit 2: write.
  reg [         2:0] motions;  // The same stages, for the cue's own motion.
  reg [ROW_BITS-1:0] written_row;
  reg                all_high;  // Each cost written so far has its top bit set,
  reg                halves;    // and so had all those of the sweep before.
  wire               sweep_begins = due && !in_sweep;

  assign peek = due && in_sweep;

  // A place takes the costs of the two below it, which for the lowest lanes were in the row before.
  reg  [        2*COST_BITS-1:0] earlier_costs;
  reg                            earlier_begins;
  reg                            earlier_keyless;
  reg  [              LANES-1:0] landed_keyless, measured_keyless;
  wire [(LANES+2)*COST_BITS-1:0] old_costs;
  wire [                LANES:0] all_begins = {begins, earlier_begins};
  wire [                LANES:0] all_keyless = {landed_keyless, earlier_keyless};
  wire [    LANES*COST_BITS-1:0] heads, new_costs;
  wire [              LANES-1:0] is_high;

  assign old_costs[2*COST_BITS-1:0] = earlier_costs;

  tapline_edge_costs #(.LANES(LANES), .COST_BITS(COST_BITS), .EDGE(EDGE)) edges_before (
      .clk(clk), .step(renews[0]), .restarts(begins | all_keyless[LANES-1:0]), .costs(heads));
  tapline_ram #(.WIDTH(LANES * COST_BITS), .ROWS(ROWS), .ROW_BITS(ROW_BITS)) ram (
      .clk(clk), .rst(rst), .write(renews[2] || adds_row), .write_row(renews[2] ? written_row : next_row),
      .write_word(1'b0), .write_data(new_costs), .read(peek || read), .read_row(peek ? row : read_row),
      .read_word(1'b0), .read_data(costs));

  genvar lane;
  generate
    for (lane = 0; lane < LANES; lane = lane + 1) begin : each
      wire [COST_BITS-1:0] here = halved_if(halves, costs[lane*COST_BITS+:COST_BITS]);
      wire [COST_BITS-1:0] below = begins[lane] ? halved_if(halves, wrap) : old_costs[(lane+1)*COST_BITS+:COST_BITS];
      wire [COST_BITS-1:0] two_below = old_costs[lane*COST_BITS+:COST_BITS];
      wire                 may_skip = !begins[lane] && !all_begins[lane];
      wire [COST_BITS-1:0] warped = plus(may_skip ? least(here, two_below) : here, WARP[COST_BITS-1:0]);
      reg  [COST_BITS-1:0] way_in, renewed;

      assign old_costs[(lane+2)*COST_BITS+:COST_BITS] = here;
      assign new_costs[lane*COST_BITS+:COST_BITS] = renewed;
      assign is_high[lane] = renewed[COST_BITS-1];

      // Between sweeps `renewed` is the ceiling, at which a new row starts.
      always @(posedge clk) begin
        way_in <= swept ? least(below, warped) : heads[lane*COST_BITS+:COST_BITS];
        renewed <= !renews[1] || measured_keyless[lane] ? CEILING : plus(kept(way_in), distances[lane*COST_BITS+:COST_BITS]);
      end
    end
  endgenerate

  always @(posedge clk) begin
    in_sweep <= !rst && (sweep_begins || (in_sweep && !(due && row == top_row)));
    swept <= !rst && !new_cue && (swept || (renews[0] && !in_sweep));
    renews <= rst ? 0 : {renews[1:0], peek};
    motions <= rst ? 0 : {motions[1:0], sweep_begins};
    row <= sweep_begins ? 0 : row + {{ROW_BITS - 1{1'b0}}, peek};
    written_row <= sweep_begins ? 0 : written_row + {{ROW_BITS - 1{1'b0}}, renews[2]};
    all_high <= sweep_begins || (all_high && &is_high);
    if (sweep_begins) halves <= swept && all_high;

    landed_keyless <= keyless;
    measured_keyless <= landed_keyless;
    if (renews[0]) begin
      earlier_costs <= old_costs[LANES*COST_BITS+:2*COST_BITS];
      earlier_begins <= all_begins[LANES];
      earlier_keyless <= all_keyless[LANES];
    end
  end

  // Each frame earns LIMIT, and in a series a share of its motion. The second frame's motion counts twice.
  reg  [COST_BITS-1:0] earned;
  wire [COST_BITS+5:0] shared = {6'b0, distances[COST_BITS-1:0]} * SHARE[4:0];
  wire [COST_BITS+1:0] doubled = held == 2 ? shared[COST_BITS+4:3] : shared[COST_BITS+5:4];
  wire [COST_BITS-1:0] for_motion = LABELLED != 0 ? 0 : doubled[COST_BITS+:2] != 0 ? CEILING : doubled[COST_BITS-1:0];
  wire unused = &shared[2:0];

  always @(posedge clk) begin
    earned <= held == 0 ? 0 : plus(LIMIT[COST_BITS-1:0], for_motion);
    if (sweep_begins && !swept) allowance <= 0;
    else if (motions[2]) allowance <= plus(kept(halved_if(halves, allowance)), earned);
  end
endmodule
`default_nettype wire
