// The headline, and the controls that tie the charts and the table together.
"use strict";

const figure = (textContent) => element("b", { textContent });
const caption = (textContent) => element("span", { textContent });
const tile = (parts, className = "") => element("div", { className: `tile ${className}` }, parts);

/** The same lines as the terminal prints. */
function hardwareLines(mean) {
  const isOfDesign = (other) => designAt(other.at) === designAt(mean.at);
  const points = showsEveryCondition() ? sweep.points.filter(isOfDesign) : mean.points;
  const valueOf = (name) => {
    const measure = measureNamed(name);
    const values = points.map((point) => point.values[measure]).filter((value) => value !== null);
    const worse = sweep.measures[measure].moreIsBetter ? Math.min : Math.max;
    return values.length > 0 ? values.reduce((a, b) => worse(a, b)) : null;
  };
  const units = {
    logic_cells: "logic cells",
    ram_blocks: "RAM blocks",
    area_um2: "µm²",
    clock_mhz: "MHz",
    steps_per_second: "steps per second",
  };
  const parts = Object.entries(units).flatMap(([name, unit]) => (valueOf(name) === null ? [] : `${amount(valueOf(name))} ${unit}`));
  if (parts.length === 0) return [];
  if (valueOf("reachable_mhz") !== null && valueOf("clock_mhz") > valueOf("reachable_mhz"))
    parts.push(`but that is the clock that you set, and it reaches only ${amount(valueOf("reachable_mhz"))} MHz`);
  const routes = sweep.routes.filter(({ point }) => isOfDesign(sweep.points[point]));
  const estimate = `Estimated on ${mean.target}${points.length > 1 ? ", each at its worst" : ""}: ${parts.join(", ")}`;
  const lines = [estimate, ...routes.map(({ text }) => text)];
  return lines.map((textContent) => element("span", { className: "hardware", textContent }));
}

const conditionOf = (number) => labelAt(sweep.conditions[number]);

/** In the words of the terminal's verdict. */
function verdict() {
  if (choices().costsNothing)
    return [figure("No design"), caption(` is the cheapest, since none has any ${costTitle()}. Choose another cost.`)];
  if (!hasGoal()) return [caption("Enter an accuracy target, from 0 to 100%, for the cheapest design that reaches it.")];
  const where = view.condition === null ? " under every condition" : ` at ${conditionOf(view.condition)}`;
  const asked = [view.target === null ? "" : `${targetText()} accuracy`, sweep.requirements].filter(Boolean);
  const goal = `${asked.join(", ")}${hasConditions ? where : ""}`;
  const mean = view.condition === null ? view.overall : view.cheapest[view.condition];
  if (mean) return winnerLines(`${sweep.search ? "Smallest found" : `Cheapest in ${costTitle()}`} for ${goal}: `, mean);
  const whole = sweep.points.filter(inView).every(isOk) ? "" : " with all its results";
  const none = [figure("No design"), caption(`${sweep.search ? " that was tried" : whole} reaches ${goal}. `)];
  const closest = sweep.means[sweep.search?.closest];
  return closest ? [...none, ...winnerLines("The most accurate found to meet the other requirements: ", closest)] : none;
}

function winnerLines(claim, mean) {
  let remarks = ` ${valueText(mean, ACCURACY) || "Accuracy was not measured"}${marginText(mean, ACCURACY)}`;
  if (mean.evaluatedOn) remarks += ` on ${mean.evaluatedOn} data`;
  if (showsEveryCondition()) remarks += ` at its worst, ${conditionOf(mean.condition)}`;
  if (view.target !== null && mean.margins && mean.values[ACCURACY] - mean.margins[ACCURACY] < view.target)
    remarks += "; the interval reaches below the target, so add seeds to be sure";
  if (choices().costsTheSame && !sweep.search) remarks += "; all designs cost the same, so this one only wins the tie";
  const headline = [caption(claim), figure(designAt(mean.at)), caption(remarks)];
  const exports = sweep.search ? [copyable(sweep.search.export, ["This exports it:"])] : [];
  return [...headline, ...hardwareLines(mean), commandBlock(mean), ...exports];
}

function fillTiles() {
  const tiles = hasAccuracy || hasGoal() ? [tile(verdict(), "answer")] : [];
  const add = (number, text) => tiles.push(tile([figure(number), caption(text)]));
  const designs = (means) => amount(new Set(means.map((mean) => designAt(mean.at))).size);
  const front = conditionsInView().flatMap((condition) => view.fronts[condition]);
  if (sweep.search) {
    add(designs(sweep.means), "designs tried");
    add(designs(sweep.means.filter((mean) => mean.values[measureNamed("trials")] !== null)), "of them on the whole script");
  } else {
    add(amount(sweep.points.length), `points, ${amount(sweep.points.filter(isOk).length)} ok`);
    add(designs(sweep.means), hasAccuracy ? `designs, ${designs(front)} on a Pareto front` : "designs");
  }
  const best = (showsEveryCondition() ? view.overallFront : front).at(-1);
  if (isMeasured[FITS]) add(designs(sweep.means.filter(inView).filter((mean) => mean.values[FITS] === 1)), "designs fit");
  const among = sweep.means.some((mean) => mean.misses.length > 0) ? " that meets the requirements" : "";
  if (best && hasAccuracy && !sweep.search)
    add(valueText(best, ACCURACY), `the best accuracy${among}${showsEveryCondition() ? " under every condition" : ""}`);
  byId("tiles").replaceChildren(...tiles);
}

function noteFailures() {
  const counts = new Map();
  for (const { status } of sweep.points) counts.set(status, (counts.get(status) ?? 0) + 1);
  counts.delete("ok");
  const list = [...counts].map(([status, count]) => `${amount(count)} ${status}`).join(", ");
  byId("failures").hidden = counts.size === 0;
  byId("failures").textContent =
    `Not every point is ok: ${list}. These are left out of the means, and their designs out of the fronts. ` +
    "The same command runs them again.";
}

/** A search's goal is fixed, and means over the designs that it happened to try would say nothing. */
function showSearch() {
  const [headings, ...rows] = sweep.search.best;
  const line = (tag, cells) => element("tr", {}, cells.map((textContent) => element(tag, { textContent })));
  byId("topologies").querySelector("thead").append(line("th", headings));
  byId("topologies").querySelector("tbody").append(...rows.map((cells) => line("td", cells)));
  byId("topologies").hidden = false;
  byId("goal").hidden = byId("keys-section").hidden = true;
  byId("trade-off").hidden = !hasAccuracy;
  byId("front-note").textContent =
    "Each dot is a design whose accuracy was measured, and a ring marks the winner. A cross does not fit the part, " +
    "and a triangle misses another requirement. Click a dot to find its row.";
  byId("rows").querySelector("[value=front]").remove();
}

const keyCanvases = sweep.axes.map((axis) => {
  const canvas = element("canvas", { role: "img", ariaLabel: `accuracy and cost by ${axis.key}` });
  const chart = element("div", { className: "chart" }, [canvas]);
  const legend = element("p", { className: "note legend" });
  byId("keys").append(element("figure", {}, [element("figcaption", { textContent: axis.key }), chart, legend]));
  return canvas;
});

// The controls are kept in the address, so Back, a reload and a link all bring back the same view. A browser's own
// memory of them is turned off, since it sets them without telling the page.
const defaults = {
  target: sweep.target === null ? "" : `${inPercent(sweep.target)}`,
  cost: sweep.measures[sweep.cost].name,
  condition: sweep.mixesFamilies ? "0" : "",
  curves: sweep.curves,
  logarithmic: "false",
  rows: "means",
  filter: "",
};
const settingOf = (id) => (byId(id).type === "checkbox" ? `${byId(id).checked}` : byId(id).value);

function writeAddress() {
  const changed = Object.keys(defaults).filter((id) => settingOf(id) !== defaults[id]);
  const settings = new URLSearchParams(changed.map((id) => [id, settingOf(id)]));
  // A bare "#..." would throw in a notebook's iframe, whose base address is the notebook's.
  history.replaceState(null, "", `${location.href.split("#")[0]}#${settings}`);
}

function readAddress() {
  const saved = new URLSearchParams(location.hash.slice(1));
  for (const [id, usual] of Object.entries(defaults)) {
    const [control, value] = [byId(id), sweep.search && byId("goal").contains(byId(id)) ? usual : saved.get(id) ?? usual];
    if (control.type === "checkbox") control.checked = value === "true";
    else control.value = value;
    if (control.selectedIndex < 0) control.value = usual;
  }
  refresh();
}

function readTarget() {
  if (settingOf("target") === defaults.target) return sweep.target;
  const share = byId("target").valueAsNumber / 100;
  // Means have 12 digits too. Unrounded, 99.9 / 100 would be above a mean of 0.999.
  return share >= 0 && share <= 1 ? +share.toPrecision(12) : null;
}

function pickMean(mean) {
  byId("rows").value = "means";
  byId("filter").value = "";
  writeAddress();
  fillTable();
  revealRow(mean);
}

function refresh() {
  view.cost = measureNamed(settingOf("cost"));
  view.condition = settingOf("condition") === "" ? null : Number(settingOf("condition"));
  view.target = readTarget();
  view.curves = settingOf("curves") === "" ? null : sweep.axes.findIndex(({ key }) => key === settingOf("curves"));
  choose();
  fillTiles();
  drawFront(pickMean);
  drawSpeed(pickMean);
  fillComparison();
  if (!sweep.search) keyCanvases.forEach(drawKey);
  fillTable();
}

function setPrinting(isPrinting) {
  const { page, rows } = table;
  view.isPrinting = isPrinting;
  refresh();
  // On paper, the column that they are sorted by may be merged with others.
  table.rows = rows;
  showPage(page);
}

sweep.measures.forEach(({ name, title, isCost }, measure) => {
  if (isCost && (isMeasured[measure] || measure === sweep.cost)) byId("cost").add(new Option(title, name));
});
byId("speed-section").hidden = !isMeasured[AREA] || !isMeasured[STEP_TIME];
byId("areas-section").hidden = !isMeasured[AREA];
// Areas in different units must not share an axis.
if (!sweep.mixesFamilies) byId("condition").add(new Option("all", ""));
sweep.conditions.forEach((at, condition) => byId("condition").add(new Option(labelAt(at), condition)));
byId("condition-choice").hidden = !hasConditions;
byId("target-choice").hidden = !hasAccuracy;
const curveKeys = sweep.axes.filter(({ isDesign }) => isDesign).map(({ key }) => key);
byId("curves").append(new Option("condition", ""), ...curveKeys.map((key) => new Option(key, key)));
byId("curves-choice").hidden = !hasAccuracy || curveKeys.length < 2;
if (sweep.search) {
  showSearch();
} else if (!hasAccuracy) {
  byId("front-title").textContent = "Cycles against cost";
  byId("front-note").textContent = sweep.points.some(isOk)
    ? "No point has an accuracy: add an evaluate entry or an expect to the script."
    : "No point is ok.";
}

for (const id of Object.keys(defaults)) {
  byId(id).addEventListener(byId(id).options ? "change" : "input", () => {
    writeAddress();
    if (byId("results").contains(byId(id))) fillTable();
    else refresh();
  });
}
byId("previous").onclick = () => showPage(table.page - 1);
byId("next").onclick = () => showPage(table.page + 1);
byId("untick").onclick = () => {
  comparedRows.clear();
  fillComparison();
  showPage(table.page);
};
addEventListener("hashchange", readAddress);
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
noteFailures();
readAddress();
