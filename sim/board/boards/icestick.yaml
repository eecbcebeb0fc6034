# Lattice's iCEstick. Its microphone is on pins 1, 2 and 3 of the PMOD.
target: ice40-hx1k
package: tq144
clock: 12 MHz
pins: {clock: 21, rx: 9, tx: 8, leds: [99, 98, 97, 96, 95]}
microphone: {sck: 78, ws: 79, sd: 80}
