// Accuracy against cost, time against area, where the area goes, and a chart for each varied key.
"use strict";

// A dot at 100% lies on the edge of its chart.
Chart.defaults.datasets.line.clip = Chart.defaults.datasets.scatter.clip = 14;

const INK = "#1c2430";
const COLOURS = ["#1f5fbf", "#e07b00", "#1a9171", "#b0389a", "#58a9dc", "#c23b22", "#8a7a00", "#4a4f5a"];
const colourOf = (condition) => COLOURS[condition % COLOURS.length];
const shortened = (text) => (text.length > 28 ? `${text.slice(0, 27)}…` : text);

const accuracyScale = () => ({
  title: { display: true, text: "accuracy" },
  ticks: { callback: (share) => (share < 0 || share > 1 ? null : `${+(share * 100).toFixed(3)}%`), maxTicksLimit: 8 },
});

/** A printed page is laid out after scripts have run, so a printed chart gets a fixed size, which CSS scales. */
function redraw(canvas, [width, height], config) {
  Chart.getChart(canvas)?.destroy();
  if (view.isPrinting) {
    Object.assign(canvas, { width, height });
    Object.assign(config.options, { responsive: false, devicePixelRatio: 3 });
  }
  new Chart(canvas, config);
  const keys = config.data.datasets.filter(({ label }) => label);
  const key = ({ label, backgroundColor, keyColour, sign }) =>
    element("span", {
      className: sign ? "key signed" : "key",
      textContent: label,
      style: `--shade: ${keyColour ?? backgroundColor}; --sign: "${sign}"`,
    });
  canvas.parentNode.nextElementSibling.replaceChildren(...keys.map(key));
}

function stroke(context, colour, dashes, from, to) {
  context.strokeStyle = colour;
  context.setLineDash(dashes);
  context.beginPath();
  context.moveTo(...from);
  context.lineTo(...to);
  context.stroke();
}

const targetAndWhiskers = {
  id: "targetAndWhiskers",
  beforeDatasetsDraw(chart) {
    const { ctx: context, chartArea: area, scales } = chart;
    const height = (share) => Math.min(area.bottom, Math.max(area.top, scales.y.getPixelForValue(share)));
    context.save();
    context.lineWidth = 1;
    if (view.target !== null && hasAccuracy) {
      const y = height(view.target);
      stroke(context, "#17703f", [6, 4], [area.left, y], [area.right, y]);
      Object.assign(context, { fillStyle: "#17703f", textAlign: "left", textBaseline: "top" });
      context.fillText(`target ${targetText()}`, area.left + 6, y + 5);
    }
    chart.data.datasets.forEach((dataset, number) => {
      if (!dataset.showLine || !chart.isDatasetVisible(number)) return;
      for (const { x, y, mean } of dataset.data) {
        const margin = mean.margins?.[ACCURACY];
        const left = scales.x.getPixelForValue(x);
        if (margin) stroke(context, dataset.borderColor, [], [left, height(y - margin)], [left, height(y + margin)]);
      }
    });
    context.restore();
  },
};

const ringLabels = {
  id: "ringLabels",
  afterDatasetsDraw({ ctx: context, chartArea: area, scales, data }) {
    const taken = [];
    context.save();
    Object.assign(context, { font: "600 12px system-ui, sans-serif", textAlign: "left", textBaseline: "top" });
    for (const { isRing, data: [dot], borderColor } of data.datasets) {
      if (!isRing || !dot) continue;
      const text = shortened(designAt(dot.mean.at));
      const width = context.measureText(text).width;
      const [x, y] = [scales.x.getPixelForValue(dot.x), scales.y.getPixelForValue(dot.y)];
      // Nothing lies above a front and to its left, unless it is one of several curves.
      const isRoomy = view.curves === null && y - 26 > area.top && x - width > area.left;
      const box = isRoomy ? { left: x - width, top: y - 26 } : { left: Math.min(x + 8, area.right - width), top: y + 14 };
      box.right = box.left + width;
      if (taken.some((old) => old.left < box.right && box.left < old.right && Math.abs(old.top - box.top) < 14)) continue;
      taken.push(box);
      context.fillStyle = borderColor;
      context.fillText(text, box.left, box.top);
    }
    context.restore();
  },
};

const ring = (colour, radius, centre) => ({
  order: 0,
  isRing: true,
  data: centre ? [centre] : [],
  borderColor: colour,
  backgroundColor: "transparent",
  borderWidth: 2,
  radius,
  hoverRadius: radius + 1,
});

const dotRadius = sweep.means.length > 1000 ? 2 : 3.5;
const isMarked = (mean) => isMisfit(mean) || mean.misses.length > 0;

/** Datasets for the means that do not fit, and for those that miss another requirement. */
function marks(means, dot) {
  const marked = (label, sign, pointStyle, colour, some) => ({
    order: 2,
    label: some.length > 0 ? label : "",
    sign,
    data: some.map(dot),
    pointStyle,
    keyColour: colour,
    borderColor: colour,
    backgroundColor: "transparent",
    radius: dotRadius + 1,
  });
  return [
    marked("does not fit", "×", "crossRot", "#b3261e", means.filter(isMisfit)),
    marked("misses a requirement", "△", "triangle", "#8b95a5", means.filter((mean) => isMarked(mean) && !isMisfit(mean))),
  ];
}

/** Of some dots, those that no other beats in both cost and accuracy, cheapest first. */
function unbeaten(dots) {
  const front = [];
  for (const dot of dots.toSorted((a, b) => a.x - b.x || b.y - a.y)) {
    if (front.length === 0 || dot.y > front.at(-1).y) front.push(dot);
  }
  return front;
}

/** For each value of a key and each condition in view, its name and its means. */
function curvesOf(axis, means) {
  const values = [...sweep.axes[axis].values.keys()].sort((a, b) => valueRanks[axis][a] - valueRanks[axis][b]);
  const curves = conditionsInView().flatMap((condition) =>
    values.map((value) => {
      const where = showsEveryCondition() ? ` ${labelAt(sweep.conditions[condition])}` : "";
      const label = `${sweep.axes[axis].key}=${sweep.axes[axis].values[value].text}${where}`;
      return [label, means.filter((mean) => mean.condition === condition && mean.at[axis] === value)];
    }),
  );
  return curves.filter(([, members]) => members.length > 0);
}

function frontDatasets() {
  const dot = (mean) => ({ x: mean.values[view.cost], y: mean.values[hasAccuracy ? ACCURACY : sweep.tieMeasure], mean });
  const measured = sweep.means.filter((mean) => isComplete(mean) && dot(mean).x !== null && dot(mean).y !== null);
  const ruledOut = marks(measured.filter(inView), dot);
  const cloud = (colour, means) => ({
    order: 2,
    data: means.filter((mean) => !isMarked(mean)).map(dot),
    backgroundColor: `${colour}4d`,
    borderWidth: 0,
    radius: dotRadius,
  });
  const line = (colour, label, data) => ({
    order: 1,
    label: hasAccuracy ? label : "",
    data,
    showLine: true,
    stepped: "before",
    borderColor: colour,
    backgroundColor: colour,
    borderWidth: 2,
    radius: data.length > 60 ? 2 : 3.5,
  });
  const winner = view.condition === null ? view.overall : view.cheapest[view.condition];
  if (sweep.search) return [ring(INK, 9, winner && dot(winner)), cloud(COLOURS[0], measured), ...ruledOut];
  if (view.curves !== null && hasAccuracy) {
    // A curve goes on through the designs that are ruled out, whose marks take its colour and replace its dots.
    const colours = new Map();
    const curves = curvesOf(view.curves, measured).flatMap(([label, means], number) => {
      for (const mean of means) colours.set(mean, colourOf(number));
      const data = unbeaten(means.map(dot));
      const radius = data.map(({ mean }) => (isMarked(mean) ? 0 : dotRadius));
      return [{ ...line(colourOf(number), label, data), stepped: false, radius }, cloud(colourOf(number), means)];
    });
    for (const marked of ruledOut) {
      const borderColor = marked.data.map(({ mean }) => colours.get(mean) ?? INK);
      Object.assign(marked, { borderColor, keyColour: INK, borderWidth: 2, radius: dotRadius + 3 });
    }
    return [ring(INK, 10, winner && dot(winner)), ...curves, ...ruledOut];
  }
  // Past the number of colours, the fronts could not be told apart.
  if (conditionsInView().length > COLOURS.length) {
    const highest = new Map();
    for (const { at, values } of measured)
      highest.set(designAt(at), Math.max(highest.get(designAt(at)) ?? 0, values[view.cost]));
    const atWorst = (mean) => ({ ...dot(mean), x: highest.get(designAt(mean.at)) });
    return [
      ring(INK, 10, view.overall && atWorst(view.overall)),
      line(INK, "Pareto front, each design at its worst", view.overallFront.map(atWorst)),
      { ...cloud(COLOURS[0], measured), label: "a design under one condition" },
      ...ruledOut,
    ];
  }
  const datasets = conditionsInView().flatMap((condition) => {
    const [colour, cheapest] = [colourOf(condition), view.cheapest[condition]];
    const label = hasConditions ? labelAt(sweep.conditions[condition]) : "Pareto front";
    return [
      ring(colour, 9, cheapest && dot(cheapest)),
      line(colour, label, view.fronts[condition].map(dot)),
      cloud(colour, measured.filter((mean) => mean.condition === condition)),
    ];
  });
  datasets.push(...ruledOut);
  if (!showsEveryCondition() || !view.overall) return datasets;
  return [{ ...ring(INK, 13, dot(view.overall)), label: "cheapest under every condition", keyColour: INK }, ...datasets];
}

/** What the pointer is on, for the tooltip and the click alike. The middle of a ring beats any dot beneath it. */
Chart.Interaction.modes.ringsFirst = (chart, event) => {
  const { x, y } = Chart.helpers.getRelativePosition(event, chart);
  let best = { score: Infinity };
  chart.data.datasets.forEach(({ isRing, radius }, datasetIndex) => {
    chart.getDatasetMeta(datasetIndex).data.forEach((element, index) => {
      const distance = Math.hypot(element.x - x, element.y - y);
      // Of rings in one place the first wins, which is the overall winner's.
      const score = isRing && distance < 6 ? distance - 100 : distance;
      if (distance <= radius + 3 && score < best.score - 0.5) best = { score, element, datasetIndex, index };
    });
  });
  return best.element ? [best] : [];
};

/** Chart.js skips labels as if they were evenly spaced. */
function thinLogarithmicTicks(scale) {
  if (scale.type !== "logarithmic") return;
  const [room, length] = scale.isHorizontal() ? [60, scale.maxWidth] : [30, scale.maxHeight];
  const pixelsPerDecade = (length - room) / Math.log10(scale.max / scale.min);
  const kept = [];
  for (const tick of scale.ticks) {
    if (kept.length === 0 || Math.log10(tick.value / kept.at(-1).value) * pixelsPerDecade > room) kept.push(tick);
  }
  scale.ticks = kept;
}

const costScale = (text) => ({
  title: { display: true, text },
  ticks: { callback: (cost) => shortFormat.format(cost), maxRotation: 0 },
  afterBuildTicks: thinLogarithmicTicks,
});

/** A dot's tooltip gives these measures. */
function drawScatter(canvas, datasets, scales, plugins, measures, onPick) {
  const describe = ({ raw: { mean } }) => [
    labelAt(mean.at),
    ...measures.map((measure) => {
      const text = valueText(mean, measure) + marginText(mean, measure);
      return `${titleOf(measure)}: ${text || "not measured"}`;
    }),
    ...mean.misses.map(([, reason]) => `ruled out: ${reason}`),
  ];
  redraw(canvas, [760, 380], {
    type: "scatter",
    data: { datasets },
    plugins: [...plugins, ringLabels],
    options: {
      scales,
      interaction: { mode: "ringsFirst" },
      onClick: (_, [hit], { data }) => hit && onPick(data.datasets[hit.datasetIndex].data[hit.index].mean),
      plugins: { tooltip: { displayColors: false, callbacks: { label: describe } } },
    },
  });
}

function drawFront(onPick) {
  const x = { ...costScale(titleOf(view.cost)), type: byId("logarithmic").checked ? "logarithmic" : "linear" };
  const y = hasAccuracy
    ? { ...accuracyScale(), suggestedMin: view.target ?? undefined, suggestedMax: view.target ?? undefined }
    : { title: { display: true, text: sweep.measures[sweep.tieMeasure].title } };
  drawScatter(byId("front"), frontDatasets(), { x, y }, [targetAndWhiskers], [ACCURACY, view.cost], onPick);
}

function drawSpeed(onPick) {
  if (byId("speed-section").hidden) return;
  const dot = (mean) => ({ x: mean.values[AREA], y: mean.values[STEP_TIME], mean });
  const means = sweep.means.filter((mean) => inView(mean) && isComplete(mean) && dot(mean).x && dot(mean).y);
  const cloud = (label, backgroundColor, keep) => {
    const data = means.filter((mean) => !isMarked(mean) && keep(mean)).map(dot);
    return { order: 1, label: data.length > 0 ? label : "", data, backgroundColor, borderWidth: 0, radius: dotRadius };
  };
  const winner = view.condition === null ? view.overall : view.cheapest[view.condition];
  const datasets = [
    ring(INK, 9, means.includes(winner) && dot(winner)),
    cloud(hasGoal() ? "meets the goal" : "a design", COLOURS[0], isAccurate),
    cloud("lacks accuracy", "#c3cad5", (mean) => !isAccurate(mean) && mean.values[ACCURACY] !== null),
    cloud("accuracy not measured", "#e6d5a8", (mean) => !isAccurate(mean) && mean.values[ACCURACY] === null),
    ...marks(means, dot),
  ];
  const limit = sweep.leastRate ? 1e9 / sweep.leastRate : undefined;
  const limitLine = {
    id: "limitLine",
    beforeDatasetsDraw({ ctx: context, chartArea: area, scales }) {
      if (!limit) return;
      const y = scales.y.getPixelForValue(limit);
      context.save();
      stroke(context, "#17703f", [6, 4], [area.left, y], [area.right, y]);
      Object.assign(context, { fillStyle: "#17703f", textAlign: "right", textBaseline: "top" });
      context.fillText(`${amount(sweep.leastRate)} steps per second`, area.right - 6, y + 5);
      context.restore();
    },
  };
  // Left alone, the axis would start at a power of ten.
  const leastArea = means.reduce((least, mean) => Math.min(least, mean.values[AREA]), Infinity);
  const scales = {
    x: { ...costScale(titleOf(AREA)), type: "logarithmic", min: means.length > 0 ? +(0.85 * leastArea).toPrecision(2) : undefined },
    y: {
      type: "logarithmic",
      title: { display: true, text: "time of a step (µs)" },
      ticks: { callback: (nanoseconds) => shortFormat.format(nanoseconds / 1e3) },
      afterBuildTicks: thinLogarithmicTicks,
      suggestedMin: limit,
      suggestedMax: limit,
    },
  };
  drawScatter(byId("speed"), datasets, scales, [limitLine], [ACCURACY, AREA, measureNamed("steps_per_second")], onPick);
}

/** Draws the areas of the ticked means, or else of the winner and the fronts. */
function drawAreas(ticked) {
  if (byId("areas-section").hidden) return;
  const MOST_BARS = 10;
  const ofFronts = conditionsInView().flatMap((condition) => view.fronts[condition]);
  const winner = view.condition === null ? view.overall : view.cheapest[view.condition];
  const usual = [winner, ...(ofFronts.length > 0 ? ofFronts : sweep.means.filter(inView))].filter(Boolean);
  const byDesign = new Map();
  for (const mean of ticked.length > 0 ? ticked : usual) {
    const name = ticked.length > 0 ? labelAt(mean.at) : designAt(mean.at);
    if (mean.areas.length > 0 && !byDesign.has(name) && byDesign.size < MOST_BARS) byDesign.set(name, new Map(mean.areas));
  }
  const bars = [...byDesign.values()];
  const datasets = [...new Set(bars.flatMap((areas) => [...areas.keys()]))].map((label, number) => ({
    label,
    data: bars.map((areas) => areas.get(label) ?? null),
    backgroundColor: colourOf(number) + (number < COLOURS.length ? "" : "80"),
    barThickness: 14,
  }));
  // Above each bar there is room for a design's whole name, where an axis would cut it short.
  const names = {
    id: "names",
    afterDatasetsDraw({ ctx: context, chartArea: area, scales, data }) {
      context.save();
      Object.assign(context, { font: "12px system-ui, sans-serif", fillStyle: INK, textAlign: "left", textBaseline: "bottom" });
      data.labels.forEach((name, bar) => context.fillText(name, area.left + 2, scales.y.getPixelForValue(bar) - 9, area.width));
      context.restore();
    },
  };
  const height = 70 + 44 * bars.length;
  byId("areas").parentNode.style.height = `${height}px`;
  redraw(byId("areas"), [760, height], {
    type: "bar",
    data: { labels: [...byDesign.keys()], datasets },
    plugins: [names],
    options: { indexAxis: "y", scales: { x: { ...costScale(titleOf(AREA)), stacked: true }, y: { stacked: true, display: false } } },
  });
}

/** The mean of a measure over the points, at each value of an axis. */
function meansAlong(axis, points, measure) {
  const sums = sweep.axes[axis].values.map(() => ({ total: 0, count: 0 }));
  for (const { at, values } of points) {
    if (at[axis] < 0 || values[measure] === null) continue;
    sums[at[axis]].total += values[measure];
    sums[at[axis]].count += 1;
  }
  return sums.map(({ total, count }) => (count > 0 ? total / count : null));
}

function drawKey(canvas, number) {
  const axis = sweep.axes[number];
  const isCondition = !axis.isDesign && !axis.isSeed;
  const points = sweep.points.filter((point) => isOk(point) && (isCondition || inView(point)));
  const targetInView = sweep.means.find(inView).target;
  const isComparable = (point) => !sweep.mixesFamilies || view.cost !== AREA || point.mean.target === targetInView;
  const order = [...axis.values.keys()];
  if (axis.isNumeric) order.sort((a, b) => valueRanks[number][a] - valueRanks[number][b]);
  const along = (some, measure) => {
    const means = meansAlong(number, some, measure);
    return order.map((value) => means[value]);
  };
  const line = (label, colour, some) => ({
    type: "line",
    label,
    data: along(some, ACCURACY),
    showLine: axis.isNumeric && !axis.isSeed,
    borderColor: colour,
    backgroundColor: colour,
    borderWidth: 2,
    radius: order.length > 60 ? 1 : 3,
  });
  const lineAt = (condition) =>
    line(labelAt(sweep.conditions[condition]), colourOf(condition), points.filter((p) => p.condition === condition));
  const apart = !isCondition && hasConditions && conditionsInView().length <= COLOURS.length;
  const lines = apart ? conditionsInView().map(lineAt) : [line("accuracy", INK, points)];
  const cost = { label: titleOf(view.cost), data: along(points.filter(isComparable), view.cost), yAxisID: "cost", backgroundColor: "#dde2e9" };
  const describe = ({ dataset, raw }) => `${dataset.label}: ${(dataset.yAxisID === "cost" ? amount : percent)(raw)}`;
  redraw(canvas, [400, 240], {
    type: "bar",
    data: {
      labels: order.map((value) => shortened(axis.values[value].text)),
      datasets: [...(hasAccuracy ? lines : []), { ...cost, maxBarThickness: 48 }],
    },
    options: {
      interaction: { mode: "index", intersect: false },
      scales: {
        x: { grid: { display: false }, ticks: { maxRotation: axis.isNumeric ? 0 : 60, autoSkipPadding: axis.isNumeric ? 10 : 0 } },
        y: { ...accuracyScale(), min: 0, max: 1, display: hasAccuracy },
        cost: {
          position: "right",
          title: { display: true, text: titleOf(view.cost) },
          grid: { display: !hasAccuracy },
          ticks: { callback: (value) => shortFormat.format(value), maxTicksLimit: 6 },
        },
      },
      plugins: { tooltip: { callbacks: { label: describe } } },
    },
  });
}
