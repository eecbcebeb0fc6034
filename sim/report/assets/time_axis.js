// The charts are drawn over steps. This gives each step the data's own time.
"use strict";

const ROUND_SECONDS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30]
  .concat([1, 2, 5, 10, 20, 30].map((minutes) => minutes * 60))
  .concat([1, 2, 3, 6, 12].map((hours) => hours * 3600))
  .concat([1, 2, 7, 14, 28, 91, 182, 364].map((days) => days * 86400));

/** Reads between the knots, which are pairs that rise in both numbers, from column `from` to the other. */
function interpolated(knots, from, value) {
  let [low, high] = [0, knots.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    [low, high] = knots[middle][from] <= value ? [middle, high] : [low, middle];
  }
  const [a, b] = [knots[low], knots[high]];
  const share = a[from] === b[from] ? 0 : (value - a[from]) / (b[from] - a[from]);
  return a[1 - from] + share * (b[1 - from] - a[1 - from]);
}

class TimeAxis {
  /** `unit` is "step", "number", "seconds" or "date". A date is in seconds since 1970, as written. */
  constructor({ unit, knots }) {
    Object.assign(this, { unit, knots });
  }

  timeOf(step) {
    return interpolated(this.knots, 0, step);
  }

  /** It leaves out what is finer than `spacing`. */
  text(time, spacing = 0) {
    if (this.unit === "step" || this.unit === "number") return time.toLocaleString("en", { maximumFractionDigits: 6 });
    const whole = new Date(Math.round(time * 1000)).toISOString();
    const fraction = spacing < 1 ? whole.slice(19, 23).replace(/\.?0+$/, "") : "";
    if (this.unit === "seconds") {
      const hours = Math.floor(time / 3600 + 1e-7);
      return `${hours > 0 ? `${hours}:${whole.slice(14, 16)}` : +whole.slice(14, 16)}${whole.slice(16, 19)}${fraction}`;
    }
    const clock = whole.slice(11, 19) + fraction;
    return spacing >= 86400 ? whole.slice(0, 10) : `${whole.slice(0, 10)} ${clock.replace(/^(..:..):00$/, "$1")}`;
  }

  /** At most `most` round times between two steps. */
  ticks(first, last, most) {
    const [start, end] = [this.timeOf(first), this.timeOf(last)];
    const least = Math.max((end - start) / most, (end - start) / (last - first));
    if (!(least > 0)) return [];
    const decade = 10 ** Math.floor(Math.log10(least));
    const decimal = [1, 2, 5, 10].map((digit) => digit * decade).find((spacing) => spacing >= least);
    const isClock = this.unit === "seconds" || this.unit === "date";
    const spacing = (isClock && ROUND_SECONDS.find((seconds) => seconds >= least)) || decimal;
    const ticks = [];
    for (let count = Math.ceil(start / spacing); count * spacing <= end && ticks.length <= most; ++count)
      ticks.push({ value: interpolated(this.knots, 1, count * spacing), text: this.text(count * spacing, spacing) });
    return ticks;
  }
}
