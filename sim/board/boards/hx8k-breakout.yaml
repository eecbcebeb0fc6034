# Lattice's iCE40-HX8K breakout board. Its microphone is on pins 4, 5 and 6 of J2.
target: ice40-hx8k
package: ct256
clock: 12 MHz
pins: {clock: J3, rx: B10, tx: B12, leds: [C3, B3, C4, C5, A1, A2, B4, B5]}
microphone: {sck: R15, ws: P16, sd: P15}
