// The cost of every place, by the rule in docs/aligner.md. A row has one place of each network. While the networks
// measure a frame, this renews the costs in step with them, from row 0 up. That is a sweep.
`default_nettype none
module tapline_alignment #(
    parameter integer LANES = 1,
    parameter integer ROWS = 32,
    parameter integer ROW_BITS = 5,
    parameter integer COST_BITS = 28,
    parameter integer FREE_START = 0,  // A place without a key costs nothing, rather than the ceiling.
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
    output reg                        has_cue,  // The costs are those of this cue.
    // These are as in tapline_distance_network.
    input  wire                       due,
    input  wire [          LANES-1:0] keyless,
    input  wire [                1:0] held,
    input  wire [       LANES*28-1:0] distances,
    // `is_first` says which places of `row` begin a sequence, in the cycle after `peek`.
    input  wire [       ROW_BITS-1:0] top_row,
    output wire                       peek,
    output reg  [       ROW_BITS-1:0] row,
    input  wire [          LANES-1:0] is_first,
    input  wire [      COST_BITS-1:0] wrap,  // The least old cost of a sequence's last place.
    // Each row of new costs, as it is written.
    output wire                       is_renewed,
    output reg  [       ROW_BITS-1:0] renewed_row,
    output reg  [          LANES-1:0] renewed_keyless,
    output wire [LANES*COST_BITS-1:0] renewed,
    // Between sweeps, learning may add a row, and `costs` are those of `read_row` from the cycle after `read`.
    input  wire                       add_row,
    input  wire [       ROW_BITS-1:0] next_row,
    input  wire                       read,
    input  wire [       ROW_BITS-1:0] read_row,
    output wire [LANES*COST_BITS-1:0] costs,
    output reg  [      COST_BITS-1:0] allowance  // What the cue may cost, apart from a share of a rival's cost.
);
  localparam [COST_BITS-1:0] CEILING = {COST_BITS{1'b1}};
  // The stages of a row: its old costs land, its ways in are chosen, its distances land, and it is written.
  localparam integer OLD = 0, CHOSEN = 1, MEASURED = 2, WRITTEN = 3;

  function [COST_BITS-1:0] plus(input [COST_BITS-1:0] a, input [COST_BITS-1:0] b);
    reg [COST_BITS:0] sum;
    begin
      sum  = {1'b0, a} + {1'b0, b};
      plus = sum[COST_BITS] ? CEILING : sum[COST_BITS-1:0];
    end
  endfunction

  function [COST_BITS-1:0] kept(input [COST_BITS-1:0] cost);
    kept = FORGET == 0 ? cost : cost - (cost >> FORGET);
  endfunction

  function [COST_BITS-1:0] halved_if(input halve, input [COST_BITS-1:0] cost);
    halved_if = COST_BITS == 28 && FREE_START == 0 && halve ? {&cost, cost[COST_BITS-1:1]} : cost;
  endfunction

  reg              in_sweep;
  reg  [WRITTEN:0] has_row;     // By stage.
  reg  [WRITTEN:0] has_motion;  // The same stages, for the cue's own motion.
  reg              all_high;    // Each cost written so far has its top bit set,
  reg              halve;       // and so had all those of the sweep before.
  wire             sweep_start = due && !in_sweep;

  assign peek = due && in_sweep;
  assign is_renewed = has_row[WRITTEN];

  // A place takes the costs of the two below it, which for the lowest lanes were in the row before.
  reg  [        2*COST_BITS-1:0] earlier_costs;
  reg                            earlier_is_first;
  reg                            earlier_keyless;
  reg  [              LANES-1:0] old_keyless, chosen_keyless, measured_keyless, is_head;
  reg                            had_cue;
  wire [(LANES+2)*COST_BITS-1:0] old_costs;
  wire [                LANES:0] all_first = {is_first, earlier_is_first};
  wire [                LANES:0] all_keyless = {old_keyless, earlier_keyless};
  wire [    LANES*COST_BITS-1:0] heads;
  wire [              LANES-1:0] is_high;

  assign old_costs[2*COST_BITS-1:0] = earlier_costs;

  tapline_edge_costs #(.LANES(LANES), .COST_BITS(COST_BITS), .EDGE(EDGE)) edges_before (
      .clk(clk), .step(has_row[CHOSEN]), .restart(is_head), .costs(heads));
  tapline_ram #(.WIDTH(LANES * COST_BITS), .ROWS(ROWS), .ROW_BITS(ROW_BITS)) ram (
      .clk(clk), .rst(rst), .write(is_renewed || add_row), .write_row(add_row ? next_row : renewed_row),
      .write_word(1'b0), .write_data(renewed), .read(peek || read), .read_row(read ? read_row : row), .read_word(1'b0),
      .read_data(costs));

  genvar lane;
  generate
    for (lane = 0; lane < LANES; lane = lane + 1) begin : each
      reg  [COST_BITS-1:0] advanced, unwarped, way_in, new_cost;
      wire [COST_BITS-1:0] here = halved_if(halve, costs[lane*COST_BITS+:COST_BITS]);
      wire [COST_BITS-1:0] below = is_first[lane] ? halved_if(halve, wrap) : old_costs[(lane+1)*COST_BITS+:COST_BITS];
      wire [COST_BITS-1:0] two_below = old_costs[lane*COST_BITS+:COST_BITS];
      wire                 may_skip = !is_first[lane] && !all_first[lane];
      wire [  COST_BITS:0] warped = {1'b0, unwarped} + WARP[COST_BITS:0];

      assign old_costs[(lane+2)*COST_BITS+:COST_BITS] = here;
      assign renewed[lane*COST_BITS+:COST_BITS] = new_cost;
      assign is_high[lane] = new_cost[COST_BITS-1];

      always @(posedge clk) begin
        advanced <= below;
        unwarped <= may_skip && two_below < here ? two_below : here;
        if (!had_cue) way_in <= heads[lane*COST_BITS+:COST_BITS];
        else way_in <= warped < {1'b0, advanced} ? warped[COST_BITS-1:0] : advanced;
      end

      // Between sweeps it is the ceiling, at which a new row starts.
      always @(posedge clk)
        if (!has_row[MEASURED] || measured_keyless[lane]) new_cost <= FREE_START != 0 ? 0 : CEILING;
        else new_cost <= plus(kept(way_in), distances[lane*28+:COST_BITS]);
    end
  endgenerate

  always @(posedge clk) begin
    in_sweep <= !rst && (sweep_start || (in_sweep && !(due && row == top_row)));
    has_cue <= !rst && !new_cue && (has_cue || (has_row[OLD] && !in_sweep));
    has_row <= rst ? 0 : {has_row[WRITTEN-1:0], peek};
    has_motion <= rst ? 0 : {has_motion[WRITTEN-1:0], sweep_start};
    if (due) row <= in_sweep ? row + 1'b1 : 0;
    if (sweep_start || is_renewed) renewed_row <= sweep_start ? 0 : renewed_row + 1'b1;
    all_high <= sweep_start || (all_high && &is_high);
    if (sweep_start) halve <= has_cue && all_high;

    had_cue <= has_cue;
    is_head <= is_first | all_keyless[LANES-1:0];
    old_keyless <= keyless;
    chosen_keyless <= old_keyless;
    measured_keyless <= chosen_keyless;
    renewed_keyless <= measured_keyless;
    if (has_row[OLD]) begin
      earlier_costs <= old_costs[LANES*COST_BITS+:2*COST_BITS];
      earlier_is_first <= all_first[LANES];
      earlier_keyless <= all_keyless[LANES];
    end
  end

  // Each frame earns LIMIT, and in a series a share of its motion. The second frame's motion counts twice.
  reg  [COST_BITS-1:0] earned;
  wire [COST_BITS+5:0] shared = {6'b0, distances[COST_BITS-1:0]} * SHARE[4:0];
  wire [COST_BITS+1:0] doubled = held == 2 ? shared[COST_BITS+4:3] : shared[COST_BITS+5:4];
  wire [COST_BITS-1:0] for_motion = LABELLED != 0 ? 0 : doubled[COST_BITS+:2] != 0 ? CEILING : doubled[COST_BITS-1:0];
  wire unused = &{shared[2:0], distances};

  always @(posedge clk) earned <= held == 0 ? 0 : plus(LIMIT[COST_BITS-1:0], for_motion);

  always @(posedge clk)
    if (sweep_start && !has_cue) allowance <= 0;
    else if (has_motion[WRITTEN]) allowance <= plus(kept(halved_if(halve, allowance)), earned);
endmodule
`default_nettype wire
