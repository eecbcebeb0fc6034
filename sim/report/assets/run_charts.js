// A group of charts shares one time axis. The reader zooms by dragging, and jumps to the marks in its list.
"use strict";

const LEAST_STEPS_IN_VIEW = 10;

/** Colours come from the style sheet, which also colours the legends. */
function shadeOf(style) {
  const probe = document.body.appendChild(Object.assign(document.createElement("span"), { className: style }));
  const shade = getComputedStyle(probe).getPropertyValue("--shade").trim();
  probe.remove();
  return shade;
}

const numberText = (value) => value.toLocaleString("en", { maximumSignificantDigits: 6 });

function datasetOf({ name, style, values, steps, tags }) {
  const isDots = style.includes("dots");
  const shade = shadeOf(style);
  return {
    label: name,
    allPoints: values.map((y, at) => ({ x: steps?.[at] ?? at, y: y ?? NaN, tag: tags?.[at] })),
    isDots,
    borderColor: shade,
    backgroundColor: shade,
    borderWidth: style === "forecast" ? 1 : 1.5,
    showLine: !isDots,
    pointRadius: isDots ? ({ dots: 1.5, "dots hit": 2.5 }[style] ?? 4) : 0,
    pointHoverRadius: 4,
  };
}

/**
 * The points in view, and one beyond each side. Where many share a column of pixels, it keeps the lowest and the
 * highest. Chart.js's own decimation would join the points on both sides of a gap.
 */
function pointsInView({ allPoints, isDots }, [first, last], columns) {
  const inView = allPoints.filter((_, at) => (allPoints[at + 1]?.x ?? Infinity) >= first && (allPoints[at - 1]?.x ?? -Infinity) <= last);
  if (inView.length <= 2 * columns) return inView;
  const kept = [];
  for (let column = 0; column < columns; ++column) {
    const own = inView.slice((column * inView.length) / columns, ((column + 1) * inView.length) / columns);
    const known = own.filter(({ y }) => !Number.isNaN(y)).sort((a, b) => a.y - b.y);
    if (known.length > 0) kept.push(...[known[0], known.at(-1)].sort((a, b) => a.x - b.x));
    else if (!isDots) kept.push(own[0]);
  }
  return kept;
}

// The tooltip gives each curve's point that is nearest to the pointer. Dots count only if it is upon them.
Chart.Interaction.modes.eachNearest = (chart, event) => {
  const { x } = Chart.helpers.getRelativePosition(event, chart);
  return chart.getSortedVisibleDatasetMetas().flatMap(({ data, index: datasetIndex }) => {
    const points = data.map((element, index) => ({ element, datasetIndex, index, gap: Math.abs(element.x - x) }));
    const nearest = points.reduce((best, point) => (best?.gap <= point.gap ? best : point), null);
    const isNear = nearest && (!chart.data.datasets[datasetIndex].isDots || nearest.gap < 8);
    return isNear && !nearest.element.skip ? [nearest] : [];
  });
};

function drawLevels({ ctx: context, chartArea: area, scales }, levels) {
  context.save();
  context.setLineDash([4, 4]);
  Object.assign(context, { strokeStyle: "#1c2430", fillStyle: "#1c2430", lineWidth: 0.7, textBaseline: "bottom" });
  Object.entries(levels).forEach(([name, level], at, all) => {
    const y = scales.y.getPixelForValue(level);
    context.stroke(new Path2D(`M${area.left} ${y}H${area.right}`));
    const place = [area.left + 4 + (at * area.width) / all.length, y - 1];
    context.clearRect(...place, context.measureText(name).width, -13);
    context.fillText(name, ...place);
  });
  context.restore();
}

class ChartGroup {
  constructor(root) {
    this.root = root;
    this.data = JSON.parse(root.querySelector("script").textContent);
    this.axis = new TimeAxis(this.data.axis);
    this.whole = [-0.5, this.data.steps - 0.5];
    this.view = this.whole;
    this.charts = [...root.querySelectorAll("canvas")].map((canvas, at) => this.chartOn(canvas, this.data.charts[at]));
    this.show(this.whole);
    root.addEventListener("click", (event) => this.onClick(event.target));
    root.querySelector("select")?.addEventListener("change", (event) => this.listMarks(event.target.value));
  }

  chartOn(canvas, { curves, startsAtZero, rows, backdrop, levels }) {
    const picture = backdrop && Object.assign(new Image(), { src: backdrop, onload: () => chart.draw() });
    const fixedRows = picture ? { min: -0.5, max: rows - 0.5, ticks: { precision: 0, includeBounds: false } } : {};
    const chart = new Chart(canvas, {
      type: "line",
      data: { datasets: curves.map(datasetOf).reverse() },
      plugins: [
        { id: "behind", beforeDatasetsDraw: (drawn) => this.drawBehind(drawn, picture) },
        { id: "levels", afterDatasetsDraw: (drawn) => drawLevels(drawn, levels) },
      ],
      options: {
        parsing: false,
        interaction: { mode: "eachNearest", intersect: false },
        scales: {
          x: {
            type: "linear",
            title: { display: this.axis.unit === "step", text: "step", padding: 0 },
            afterBuildTicks: (scale) => {
              scale.ticks = this.axis.ticks(scale.min, scale.max, Math.max(2, scale.chart.width / 130));
            },
            ticks: { maxRotation: 0, callback: (_, at, ticks) => ticks[at].text },
          },
          // One width for all, so that their steps lie above one another.
          y: {
            afterFit: (scale) => (scale.width = 60),
            beginAtZero: startsAtZero,
            suggestedMax: Math.max(...Object.values(levels)),
            ticks: { maxTicksLimit: 6 },
            ...fixedRows,
          },
        },
        plugins: {
          tooltip: {
            position: "nearest",
            callbacks: {
              title: (items) => this.axis.text(this.axis.timeOf(items.at(-1).raw.x)),
              label: ({ dataset, raw }) => `${dataset.label}: ${numberText(raw.y)}${raw.tag ? ` (${raw.tag})` : ""}`,
            },
          },
        },
      },
    });
    this.zoomByDragging(chart);
    return chart;
  }

  drawBehind({ ctx: context, chartArea: area, scales: { x } }, picture) {
    const box = (first, last) => {
      const left = x.getPixelForValue(first);
      return [left, area.top, Math.max(x.getPixelForValue(last) - left, 1.5), area.height];
    };
    Chart.helpers.clipArea(context, area);
    context.imageSmoothingEnabled = false;
    if (picture?.complete) context.drawImage(picture, ...box(...this.whole));
    for (const { style, spans } of [...this.data.bands, { style: "forecast", spans: this.dragged ? [this.dragged] : [] }]) {
      Object.assign(context, { fillStyle: shadeOf(style), globalAlpha: style === "miss" ? 0.5 : 0.15 });
      for (const [first, last] of spans) context.fillRect(...box(first - 0.5, last + 0.5));
    }
    Chart.helpers.unclipArea(context);
  }

  zoomByDragging(chart) {
    const { canvas } = chart;
    let start = null;
    const spanTo = (event) => [start, event.offsetX].map((x) => chart.scales.x.getValueForPixel(x)).sort((a, b) => a - b);
    canvas.addEventListener("pointerdown", (event) => {
      start = event.offsetX;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (start === null) return;
      this.dragged = spanTo(event);
      chart.draw();
    });
    canvas.addEventListener("lostpointercapture", () => {
      [start, this.dragged] = [null, null];
      chart.draw();
    });
    canvas.addEventListener("pointerup", (event) => {
      if (start !== null && Math.abs(event.offsetX - start) > 5) this.show(spanTo(event));
    });
    canvas.addEventListener("dblclick", () => this.show(this.whole));
  }

  show([first, last]) {
    const [start, end] = this.whole;
    const width = Math.min(Math.max(last - first, LEAST_STEPS_IN_VIEW), end - start);
    const min = Math.min(Math.max((first + last - width) / 2, start), end - width);
    this.view = [min, min + width];
    for (const chart of this.charts) {
      Object.assign(chart.options.scales.x, { min, max: min + width });
      for (const dataset of chart.data.datasets) dataset.data = pointsInView(dataset, this.view, 1200);
      chart.update();
    }
    const shown = [Math.ceil(min), Math.floor(min + width)].map((step) => this.axis.text(this.axis.timeOf(step)));
    this.root.querySelector("output").textContent = shown.join(" to ");
  }

  /** The rows of the list that are not filtered out. */
  get marks() {
    return [...this.root.querySelectorAll(".marks tr:not([hidden])")];
  }

  listMarks(kind) {
    for (const row of this.root.querySelectorAll(".marks tr")) row.hidden = kind !== "" && row.dataset.kind !== kind;
  }

  jumpTo(row) {
    this.root.querySelector(".marks [aria-current]")?.removeAttribute("aria-current");
    row.ariaCurrent = "true";
    const list = row.closest(".marks");
    list.scrollTop = row.offsetTop - list.clientHeight / 2;
    const [first, last] = [+row.dataset.first, +row.dataset.last];
    const margin = Math.max(2 * (last - first), 50);
    this.show([first - margin, last + margin]);
  }

  onClick(target) {
    const row = target.closest(".marks tr");
    if (row) return this.jumpTo(row);
    const { zoom, pan, mark } = target.dataset;
    const [first, last] = this.view;
    const [middle, half] = [(first + last) / 2, (last - first) / 2];
    if (zoom) this.show(zoom === "whole" ? this.whole : [middle - half * zoom, middle + half * zoom]);
    if (pan) this.show([first + half * pan, last + half * pan]);
    if (!mark) return;
    const current = this.marks.findIndex((one) => one.ariaCurrent);
    this.jumpTo(this.marks.at((current < 0 ? Math.min(+mark, 0) : current + +mark) % this.marks.length));
  }
}

/** Hits against false alarms, as all thresholds move together. */
function drawTradeOff(root) {
  const { curve, fitted, title } = JSON.parse(root.querySelector("script").textContent);
  const points = (pairs) => pairs.map(([x, y, shift]) => ({ x, y, shift }));
  const style = (name) => ({ borderColor: shadeOf(name), backgroundColor: shadeOf(name), clip: 8 });
  const percent = (share) => `${+(share * 100).toFixed(1)}%`;
  new Chart(root.querySelector("canvas"), {
    type: "scatter",
    data: {
      datasets: [
        { data: points([fitted]), pointRadius: 6, ...style("trend") },
        { data: points(curve), pointRadius: 2, showLine: true, borderWidth: 1.5, ...style("forecast") },
      ],
    },
    options: {
      interaction: { mode: "nearest", intersect: false },
      scales: {
        x: { min: 0, max: Math.max(20, 2 * fitted[0]), title: { display: true, text: title } },
        y: { min: 0, max: 1, title: { display: true, text: "hits" }, ticks: { callback: percent } },
      },
      plugins: {
        tooltip: {
          callbacks: {
            title: ([{ raw }]) => (raw.shift ? `with ${numberText(raw.shift)} added to each threshold` : ""),
            label: ({ raw }) => `${percent(raw.y)} of hits, ${numberText(raw.x)} ${title}`,
          },
        },
      },
    },
  });
}

document.querySelectorAll(".charts").forEach((root) => new ChartGroup(root));
document.querySelectorAll(".trade-off").forEach(drawTradeOff);
