# The iCEBreaker. Its microphone is on pins 1, 2 and 3 of PMOD 1A.
target: ice40-up5k
package: sg48
clock: 12 MHz
pins: {clock: 35, rx: 6, tx: 9, leds: [11, 37]}
leds_active_low: true
microphone: {sck: 4, ws: 2, sd: 47}
