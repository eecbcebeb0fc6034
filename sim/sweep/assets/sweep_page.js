// The headline, and the controls that tie the charts and the table together.
"use strict";

const figure = (textContent) => element("b", { textContent });
const caption = (textContent) => element("span", { textContent });
const tile = (parts, className = "") => element("div", { className: `tile ${className}` }, parts);

/** In the words of the terminal's verdict. */
function verdict() {
  if (choices().costsNothing)
    return [figure("No design"), caption(` is the cheapest, since none has any ${costTitle()}. Choose another cost.`)];
  if (view.target === null) return [caption("Enter an accuracy target, from 0 to 100%, for the cheapest design that reaches it.")];
  const conditionOf = (number) => labelAt(sweep.conditions[number]);
  const where = view.condition === null ? " under every condition" : ` at ${conditionOf(view.condition)}`;
  const goal = `${targetText()} accuracy${hasConditions ? where : ""}`;
  const mean = view.condition === null ? view.overall : view.cheapest[view.condition];
  if (!mean) {
    const isWhole = sweep.points.filter(inView).every(isOk);
    return [figure("No design"), caption(`${isWhole ? "" : " with all its results"} reaches ${goal}.`)];
  }
  let remarks = ` ${valueText(mean, ACCURACY)}${marginText(mean, ACCURACY)}`;
  if (showsEveryCondition()) remarks += ` at its worst, ${conditionOf(mean.condition)}`;
  if (mean.values[ACCURACY] - (mean.margins?.[ACCURACY] ?? 0) < view.target)
    remarks += "; the interval reaches below the target, so add seeds to be sure";
  if (choices().costsTheSame) remarks += "; all designs cost the same, so this one only wins the tie";
  return [caption(`Cheapest in ${costTitle()} for ${goal}: `), figure(designAt(mean.at)), caption(remarks), commandBlock(mean)];
}

function fillTiles() {
  const tiles = hasAccuracy ? [tile(verdict(), "answer")] : [];
  const add = (number, text) => tiles.push(tile([figure(number), caption(text)]));
  const designs = (means) => amount(new Set(means.map((mean) => designAt(mean.at))).size);
  const front = conditionsInView().flatMap((condition) => view.fronts[condition]);
  add(amount(sweep.points.length), `points, ${amount(sweep.points.filter(isOk).length)} ok`);
  add(designs(sweep.means), hasAccuracy ? `designs, ${designs(front)} on a Pareto front` : "designs");
  const best = (showsEveryCondition() ? view.overallFront : front).at(-1);
  if (best) add(valueText(best, ACCURACY), `the best accuracy${showsEveryCondition() ? " under every condition" : ""}`);
  byId("tiles").replaceChildren(...tiles);
}

function noteFailures() {
  const counts = new Map();
  for (const { status } of sweep.points) counts.set(status, (counts.get(status) ?? 0) + 1);
  counts.delete("ok");
  const list = [...counts].map(([status, count]) => `${amount(count)} ${status}`).join(", ");
  byId("failures").hidden = counts.size === 0;
  byId("failures").textContent =
    `Not every point is ok: ${list}. These are in no mean, and their designs are on no front. ` +
    "The same sweep command runs them again.";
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
  condition: "",
  logarithmic: "false",
  rows: "means",
  filter: "",
};
const settingOf = (id) => (byId(id).type === "checkbox" ? `${byId(id).checked}` : byId(id).value);

function writeAddress() {
  const changed = Object.keys(defaults).filter((id) => settingOf(id) !== defaults[id]);
  history.replaceState(null, "", `#${new URLSearchParams(changed.map((id) => [id, settingOf(id)]))}`);
}

function readAddress() {
  const saved = new URLSearchParams(location.hash.slice(1));
  for (const [id, usual] of Object.entries(defaults)) {
    const [control, value] = [byId(id), saved.get(id) ?? usual];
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
  view.cost = sweep.measures.findIndex(({ name }) => name === settingOf("cost"));
  view.condition = settingOf("condition") === "" ? null : Number(settingOf("condition"));
  view.target = readTarget();
  choose();
  fillTiles();
  drawFront(pickMean);
  keyCanvases.forEach(drawKey);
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

for (const { name, title, isCost } of sweep.measures) if (isCost) byId("cost").add(new Option(title, name));
byId("condition").add(new Option("all", ""));
sweep.conditions.forEach((at, condition) => byId("condition").add(new Option(labelAt(at), condition)));
byId("condition-choice").hidden = !hasConditions;
byId("target-choice").hidden = !hasAccuracy;
if (!hasAccuracy) {
  byId("front-title").textContent = "Cycles against cost";
  byId("front-note").textContent = "No point has an accuracy: that takes an evaluate entry or an expect in the script.";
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
