// The codes on a channel's `mode` and `content` wires, and the score of equal frames, which outranks all others.
// Include this file inside each module that uses them.
// verilator lint_save
// verilator lint_off UNUSED
localparam [2:0] CLEAR = 0, PRIME = 1, LEARN = 2, SETTLE = 3, RECALL = 4;
localparam [2:0] BLANK = 0, FRAME = 1, END = 2, UNKNOWN = 3, AMBIGUOUS = 4, ABSENT = 5;
localparam integer IDENTICAL = 2 ** 24 + 1;
// verilator lint_restore
