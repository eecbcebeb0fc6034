// Accuracy against cost, and a chart for each varied key.
"use strict";

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.font.family = "system-ui, sans-serif";
Chart.defaults.color = "#5d6878";
Chart.defaults.borderColor = "#e9edf2";
// A dot at 100% lies on the edge of its chart.
Chart.defaults.datasets.line.clip = Chart.defaults.datasets.scatter.clip = 14;
Chart.defaults.layout.padding = { top: 8, right: 8 };
Chart.defaults.plugins.legend.position = "bottom";
Object.assign(Chart.defaults.plugins.legend.labels, { usePointStyle: true, boxHeight: 7 });

const COLOURS = ["#1f5fbf", "#e07b00", "#1a9171", "#b0389a", "#58a9dc", "#c23b22", "#8a7a00", "#4a4f5a"];
const colourOf = (condition) => COLOURS[condition % COLOURS.length];
const shortened = (text) => (text.length > 28 ? `${text.slice(0, 27)}…` : text);
const costTitle = () => sweep.measures[view.cost].title;

const accuracyScale = () => ({
  title: { display: true, text: "accuracy" },
  ticks: { callback: (share) => (share < 0 || share > 1 ? null : `${+(share * 100).toFixed(3)}%`), maxTicksLimit: 8 },
});

function redraw(canvas, config) {
  Chart.getChart(canvas)?.destroy();
  new Chart(canvas, config);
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
    if (sweep.target !== null && hasAccuracy) {
      const y = height(sweep.target);
      stroke(context, "#17703f", [6, 4], [area.left, y], [area.right, y]);
      Object.assign(context, { fillStyle: "#17703f", textAlign: "left", textBaseline: "top" });
      context.fillText(`target ${targetText}`, area.left + 6, y + 5);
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
      // Nothing lies above a front and to its left.
      const isRoomy = y - 26 > area.top && x - width > area.left;
      const box = isRoomy ? { left: x - width, top: y - 26 } : { left: Math.min(x + 8, area.right - width), top: y + 12 };
      box.right = box.left + width;
      if (taken.some((old) => old.left < box.right && box.left < old.right && Math.abs(old.top - box.top) < 14)) continue;
      taken.push(box);
      context.fillStyle = borderColor;
      context.fillText(text, box.left, box.top);
    }
    context.restore();
  },
};

function frontDatasets() {
  const dot = (mean) => ({
    x: mean.values[view.cost],
    y: mean.values[hasAccuracy ? ACCURACY : measureNamed("cycles")],
    mean,
  });
  const dots = sweep.conditions.map(() => []);
  for (const mean of sweep.means) {
    if (isComplete(mean) && mean.values[view.cost] !== null) dots[mean.condition].push(dot(mean));
  }
  const crowded = sweep.means.length > 1000;
  // Past the number of colours, the fronts could not be told apart.
  const conditions = conditionsInView();
  if (conditions.length > COLOURS.length)
    return [{ data: dots.flat(), backgroundColor: `${COLOURS[0]}55`, borderWidth: 0, radius: crowded ? 2 : 3.5 }];
  return conditions.flatMap((condition) => {
    const colour = colourOf(condition);
    const cheapest = sweep.means[choices().cheapest[condition]];
    const front = choices().fronts[condition].map((mean) => dot(sweep.means[mean]));
    const label = sweep.conditions.length > 1 ? labelAt(sweep.conditions[condition]) : "Pareto front";
    const ring = { borderColor: colour, backgroundColor: "transparent", borderWidth: 2, radius: 10, hoverRadius: 11 };
    const line = { showLine: true, stepped: "before", borderColor: colour, backgroundColor: colour, borderWidth: 2 };
    return [
      { ...ring, isRing: true, order: 0, data: cheapest ? [dot(cheapest)] : [] },
      { ...line, order: 1, label, data: front, radius: front.length > 60 ? 2 : 3.5 },
      { order: 2, data: dots[condition], backgroundColor: `${colour}4d`, borderWidth: 0, radius: crowded ? 2 : 3.5 },
    ];
  });
}

function drawFront(onPick) {
  const describe = ({ raw: { mean } }) => [
    labelAt(mean.at),
    ...[ACCURACY, view.cost].map((measure) => {
      const text = valueText(mean, measure) + marginText(mean, measure);
      return `${sweep.measures[measure].title}: ${text || "not measured"}`;
    }),
  ];
  const x = {
    type: byId("logarithmic").checked ? "logarithmic" : "linear",
    title: { display: true, text: costTitle() },
    ticks: { callback: (cost) => shortFormat.format(cost), maxTicksLimit: 12, maxRotation: 0 },
  };
  const y = hasAccuracy
    ? { ...accuracyScale(), suggestedMin: sweep.target ?? undefined, suggestedMax: sweep.target ?? undefined }
    : { title: { display: true, text: "cycles in all" } };
  redraw(byId("front"), {
    type: "scatter",
    data: { datasets: frontDatasets() },
    plugins: [targetAndWhiskers, ringLabels],
    options: {
      scales: { x, y },
      interaction: { mode: "nearest", intersect: true },
      onClick: (_, [hit], { data }) => hit && onPick(data.datasets[hit.datasetIndex].data[hit.index].mean),
      plugins: {
        legend: { display: hasAccuracy, onClick: null, labels: { filter: (item) => item.text } },
        tooltip: { displayColors: false, filter: (_, index) => index === 0, callbacks: { label: describe } },
      },
    },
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
  const apart = !isCondition && sweep.conditions.length > 1 && conditionsInView().length <= COLOURS.length;
  const lines = apart ? conditionsInView().map(lineAt) : [line("accuracy", "#1c2430", points)];
  const cost = { label: costTitle(), data: along(points, view.cost), yAxisID: "cost", backgroundColor: "#dde2e9" };
  const describe = ({ dataset, raw }) => `${dataset.label}: ${(dataset.yAxisID === "cost" ? amount : percent)(raw)}`;
  redraw(canvas, {
    type: "bar",
    data: {
      labels: order.map((value) => shortened(axis.values[value].text)),
      datasets: [...(hasAccuracy ? lines : []), { ...cost, maxBarThickness: 48 }],
    },
    options: {
      interaction: { mode: "index", intersect: false },
      scales: {
        x: { grid: { display: false }, ticks: { maxTicksLimit: 16, maxRotation: axis.isNumeric ? 0 : 30 } },
        y: { ...accuracyScale(), min: 0, max: 1, display: hasAccuracy },
        cost: {
          position: "right",
          title: { display: true, text: costTitle() },
          grid: { display: !hasAccuracy },
          ticks: { callback: (value) => shortFormat.format(value), maxTicksLimit: 6 },
        },
      },
      plugins: { legend: { labels: { padding: 8 } }, tooltip: { callbacks: { label: describe } } },
    },
  });
}
