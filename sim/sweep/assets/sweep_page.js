// The headline, and the controls that tie the charts and the table together.
"use strict";

function tile(figure, caption, className = "") {
  const parts = [element("b", { textContent: figure }), element("span", { textContent: caption })];
  return element("div", { className: `tile ${className}` }, parts);
}

function answerTile() {
  const everywhere = view.condition === null && sweep.conditions.length > 1;
  const goal = `${targetText} accuracy${everywhere ? " under every condition" : ""}`;
  const mean = sweep.means[view.condition === null ? choices().overall : choices().cheapest[view.condition]];
  if (!mean) return tile("no design", `reaches ${goal}`, "answer");
  const figures = `${valueText(mean, ACCURACY)}${marginText(mean, ACCURACY)}${everywhere ? " at its worst" : ""}`;
  return tile(designAt(mean.at), `is the cheapest in ${costTitle()} for ${goal}: ${figures}`, "answer");
}

function fillTiles() {
  const tiles = [tile(amount(sweep.points.length), `points, ${amount(sweep.points.filter(isOk).length)} ok`)];
  if (sweep.target !== null) tiles.unshift(answerTile());
  const designs = (means) => amount(new Set(means.map((mean) => designAt(mean.at))).size);
  const front = conditionsInView().flatMap((condition) => choices().fronts[condition].map((mean) => sweep.means[mean]));
  tiles.push(tile(designs(sweep.means), hasAccuracy ? `designs, ${designs(front)} on a Pareto front` : "designs"));
  if (front.length > 0) {
    const best = front.reduce((most, mean) => Math.max(most, mean.values[ACCURACY]), 0);
    tiles.push(tile(percent(best), "the best accuracy"));
  }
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
  const parts = [element("figcaption", { textContent: axis.key }), element("div", { className: "chart" }, [canvas])];
  byId("keys").append(element("figure", {}, parts));
  return canvas;
});

function refresh() {
  view.cost = Number(byId("cost").value);
  view.condition = byId("condition").value === "" ? null : Number(byId("condition").value);
  fillTiles();
  drawFront(revealMean);
  keyCanvases.forEach(drawKey);
  fillTable();
}

sweep.measures.forEach(({ title, isCost }, measure) => {
  if (isCost) byId("cost").add(new Option(title, measure, false, measure === sweep.cost));
});
byId("condition").add(new Option("all", ""));
sweep.conditions.forEach((at, condition) => byId("condition").add(new Option(labelAt(at), condition)));
// With too many conditions to draw every front, the page opens on the first.
if (sweep.conditions.length > COLOURS.length && sweep.axes.some((axis) => axis.isDesign))
  byId("condition").value = "0";
byId("condition-choice").hidden = sweep.conditions.length < 2;
if (!hasAccuracy) {
  byId("front-title").textContent = "Cycles against cost";
  byId("front-note").textContent = "No point has an accuracy: that takes an evaluate entry or an expect in the script.";
}

byId("cost").onchange = byId("condition").onchange = refresh;
byId("logarithmic").onchange = () => drawFront(revealMean);
byId("rows").onchange = byId("filter").oninput = fillTable;
byId("previous").onclick = () => showPage(table.page - 1);
byId("next").onclick = () => showPage(table.page + 1);
noteFailures();
refresh();
