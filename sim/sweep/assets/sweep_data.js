// The sweep, what the reader has chosen to see of it, and how its numbers are written.
// Users' text reaches the page through textContent or a canvas only.
"use strict";

const byId = (id) => document.getElementById(id);
const sweep = JSON.parse(byId("sweep").textContent);
const ACCURACY = sweep.accuracyMeasure;
const measureNamed = (wanted) => sweep.measures.findIndex(({ name }) => name === wanted);
const [AREA, CELLS, FITS, STEP_TIME, ERROR] = ["area", "logic_cells", "fits", "worst_step_ns", "mean_absolute_error"].map(measureNamed);
const isOk = (point) => point.status === "ok";

sweep.means.forEach((mean) => {
  mean.points = mean.points.map((point) => sweep.points[point]);
  mean.unmetBounds = mean.misses;
  mean.succeeded = mean.points.filter(isOk).length;
  // The file does not repeat the values of a single seed.
  mean.values ??= mean.points[0].values;
  for (const point of mean.points) Object.assign(point, { condition: mean.condition, mean });
});
const isMeasured = sweep.measures.map((_, measure) => sweep.points.some((point) => point.values[measure] !== null));
const hasAccuracy = isMeasured[ACCURACY];
const isMisfit = (mean) => mean.values[FITS] !== null && mean.values[FITS] < 1;
const isComplete = (mean) => mean.succeeded === mean.points.length;

const hasConditions = sweep.conditions.length > 1;

/** What the controls say, and what `choose` makes of it. */
const view = { cost: null, condition: null, target: null, curves: null, isPrinting: false };
const choices = () => sweep.choices[view.cost];

const hasGoal = () => view.target !== null || sweep.hasBounds;
const isAccurate = (mean) => view.target === null || (mean.values[ACCURACY] !== null && mean.values[ACCURACY] >= view.target);

/** The program has ranked the designs, so all that is left is to find the first on each front to meet the target. */
function choose() {
  for (const mean of sweep.means)
    mean.misses = view.cost === ERROR && mean.declines ? [...mean.unmetBounds, mean.declines] : mean.unmetBounds;
  const meansOf = (front) => front.map((mean) => sweep.means[mean]);
  const canChoose = hasGoal() && !choices().costsNothing;
  const cheapestOn = (front) => (canChoose && front.find(isAccurate)) || null;
  view.fronts = choices().fronts.map(meansOf);
  view.overallFront = meansOf(choices().overallFront);
  view.cheapest = view.fronts.map(cheapestOn);
  view.overall = cheapestOn(view.overallFront);
}

const showsEveryCondition = () => hasConditions && view.condition === null;
const inView = (row) => view.condition === null || row.condition === view.condition;
const conditionsInView = () => (view.condition === null ? [...sweep.conditions.keys()] : [view.condition]);

const cellAt = (at, axis) => sweep.axes[axis].values[at[axis]]?.text ?? "";
const settingsAt = (at, keep = () => true) =>
  sweep.axes.flatMap((axis, number) => (at[number] >= 0 && keep(axis) ? [`${axis.key}=${cellAt(at, number)}`] : []));
const labelAt = (at, keep) => settingsAt(at, keep).join(" ") || "the base";
const designAt = (at) => labelAt(at, (axis) => axis.isDesign);
const commandAt = (at) =>
  sweep.command + sweep.axes.map((axis, number) => axis.values[at[number]]?.option ?? "").join("");

const wholeFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const smallFormat = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const shortFormat = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });
const amount = (value) => (value === null ? "" : (value >= 100 ? wholeFormat : smallFormat).format(value));
// Rounded down, so that a near miss never reads as the target.
const percent = (share) => (share === null ? "" : `${(Math.floor(share * 1e4 + 1e-6) / 100).toFixed(2)}%`);
const inPercent = (share) => +(share * 100).toFixed(8);
const targetText = () => `${inPercent(view.target)}%`;
const costTitle = () => sweep.measures[view.cost].title;

/** With the unit of the designs in view, which are all on one family of targets. */
function titleOf(measure) {
  if (measure !== AREA) return sweep.measures[measure].title;
  const sized = sweep.means.find((mean) => inView(mean) && mean.values[AREA] !== null);
  return sized ? `area (${sized.values[CELLS] === null ? "µm²" : "logic cells, with RAM"})` : "area";
}

const yesOrNo = (share) => (share === null ? "" : share === 1 ? "yes" : "no");
const valueText = (row, measure) =>
  (measure === ACCURACY ? percent : sweep.measures[measure].isYesOrNo ? yesOrNo : amount)(row.values[measure]);

function marginText(row, measure) {
  const margin = row.margins?.[measure];
  if (!margin) return "";
  return ` ± ${measure === ACCURACY ? (margin * 100).toFixed(2) : amount(margin)}`;
}

const collator = new Intl.Collator("en", { numeric: true });
/** For each axis, the rank of each of its values. */
const valueRanks = sweep.axes.map((axis) => {
  const texts = axis.values.map((value) => value.text);
  axis.isNumeric = texts.every((text) => text !== "" && Number.isFinite(Number(text)));
  const compare = axis.isNumeric ? (a, b) => a - b : collator.compare;
  const ranks = [];
  [...texts.keys()].sort((a, b) => compare(texts[a], texts[b])).forEach((value, rank) => (ranks[value] = rank));
  return ranks;
});

function element(tag, properties = {}, children = []) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A command runs only one seed, so this picks one for a mean: a failed one, if there is any. */
const pointOf = (row) => row.points?.find((one) => !isOk(one)) ?? row.points?.[0] ?? row;

function commandBlock(row) {
  const point = pointOf(row);
  const notes = [];
  if (row.points?.length > 1) {
    const seed = labelAt(point.at, (axis) => axis.isSeed);
    const figure = hasAccuracy ? valueText(point, ACCURACY) : `${valueText(point, view.cost)} ${costTitle()}`;
    const mean = row.succeeded > 0 ? `That is the mean of ${amount(row.succeeded)} seed${row.succeeded > 1 ? "s" : ""}. ` : "";
    notes.push(`${mean}This runs ${seed} alone, which ${isOk(point) ? `gives ${figure}` : "is not ok"}:`);
  }
  return copyable(commandAt(point.at), notes);
}

function copyable(command, notes) {
  const code = element("code", { textContent: command });
  const copy = element("button", { type: "button", textContent: "Copy" });
  copy.onclick = () => {
    // Unlike navigator.clipboard, this also works on a page served by plain HTTP.
    getSelection().selectAllChildren(code);
    if (document.execCommand("copy")) copy.textContent = "Copied";
  };
  const lines = notes.map((textContent) => element("p", { textContent }));
  return element("div", { className: "command" }, [...lines, code, copy]);
}
