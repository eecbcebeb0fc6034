// The table: sorted, filtered, and shown a page at a time, so that its length costs nothing.
"use strict";

const PAGE_ROWS = 25;
const table = { rows: [], columns: [], page: 0, sortedBy: null, descending: false };
const showsMeans = () => ["means", "front"].includes(byId("rows").value);
const onFront = () => new Set(choices().fronts.flat());

function statusColumn() {
  if (!showsMeans()) return { title: "status", text: (point) => point.status, rank: (point) => point.status };
  const front = onFront();
  const text = (mean) => {
    if (!isComplete(mean)) return `${mean.succeeded} of ${mean.points.length} ok`;
    if (choices().cheapest[mean.condition] === mean.number) return "cheapest";
    return front.has(mean.number) ? "front" : "ok";
  };
  return { title: "status", text, rank: text };
}

function tableColumns() {
  const keys = sweep.axes.flatMap((axis, number) => {
    if (axis.isSeed && showsMeans()) return [];
    const rank = (row) => valueRanks[number][row.at[number]] ?? null;
    return [{ title: axis.key, text: (row) => cellAt(row.at, number), rank, isNumber: axis.isNumeric }];
  });
  const usual = ["stored_bits", "cycles_per_step", "energy_estimate_pj", "cycles"].map(measureNamed);
  const errors = ["wrong", "ambiguous", "unknown"].map(measureNamed);
  const numbers = [...new Set([ACCURACY, view.cost, ...usual, ...errors])]
    .filter((measure) => sweep.points.some((point) => point.values[measure] !== null))
    .map((measure) => ({
      title: sweep.measures[measure].title,
      text: (row) => valueText(row, measure),
      margin: (row) => (measure === ACCURACY || measure === view.cost ? marginText(row, measure) : ""),
      rank: (row) => row.values[measure],
      isNumber: true,
    }));
  return [...keys, statusColumn(), ...numbers];
}

function chosenRows() {
  const front = onFront();
  const rows = {
    means: () => sweep.means,
    front: () => sweep.means.filter((mean) => front.has(mean.number)),
    points: () => sweep.points,
    failed: () => sweep.points.filter((point) => !isOk(point)),
  }[byId("rows").value]();
  const words = byId("filter").value.split(/\s+/).filter(Boolean);
  const matches = (row) => {
    const text = ` ${labelAt(row.at)} ${row.status ?? ""} `;
    // networks=1 must not find networks=12.
    return words.every((word) => text.includes(/=./.test(word) ? ` ${word} ` : word));
  };
  return rows.filter((row) => inView(row) && (words.length === 0 || matches(row)));
}

function sortRows() {
  const column = table.columns.find(({ title }) => title === table.sortedBy);
  if (!column) return;
  const sign = table.descending ? -1 : 1;
  const ranked = table.rows.map((row) => [column.rank(row), row]);
  // Empty cells go last either way.
  ranked.sort(([a], [b]) => (a === null) - (b === null) || sign * ((a > b) - (a < b)));
  table.rows = ranked.map(([, row]) => row);
}

function headingOf(column) {
  const onclick = () => {
    table.descending = table.sortedBy === column.title && !table.descending;
    table.sortedBy = column.title;
    fillTable();
    byId("table").querySelector("[aria-sort] button").focus();
  };
  const button = element("button", { type: "button", textContent: column.title, onclick });
  const heading = element("th", { className: column.isNumber ? "number" : "" }, [button]);
  if (table.sortedBy === column.title) heading.ariaSort = table.descending ? "descending" : "ascending";
  return heading;
}

function toggleDetails(line, row) {
  if (line.nextSibling?.className === "details") return line.nextSibling.remove();
  const point = row.points?.find((one) => !isOk(one)) ?? row.points?.[0] ?? row;
  const cell = element("td", { colSpan: table.columns.length }, [
    element("p", { textContent: point.message, hidden: !point.message }),
    element("code", { textContent: commandAt(point.at) }),
  ]);
  line.after(element("tr", { className: "details" }, [cell]));
}

function lineOf(row) {
  const cells = table.columns.map((column) =>
    element("td", { className: column.isNumber ? "number" : "", textContent: column.text(row) }, [
      element("small", { textContent: column.margin?.(row) ?? "" }),
    ]),
  );
  const status = table.columns.find(({ title }) => title === "status").text(row);
  const className = ["ok", "front", "cheapest"].includes(status) ? status : "failed";
  const line = element("tr", { className, tabIndex: 0 }, cells);
  line.onclick = () => toggleDetails(line, row);
  line.onkeydown = (event) => event.key === "Enter" && line.click();
  return line;
}

function showPage(page) {
  table.page = page;
  const first = page * PAGE_ROWS;
  const rows = table.rows.slice(first, first + PAGE_ROWS);
  byId("table").tBodies[0].replaceChildren(...rows.map(lineOf));
  byId("shown").textContent =
    rows.length > 0 ? `${amount(first + 1)} to ${amount(first + rows.length)} of ${amount(table.rows.length)}` : "no rows";
  byId("previous").disabled = page === 0;
  byId("next").disabled = first + PAGE_ROWS >= table.rows.length;
}

function fillTable() {
  table.columns = tableColumns();
  table.rows = chosenRows();
  sortRows();
  byId("table").tHead.replaceChildren(element("tr", {}, table.columns.map(headingOf)));
  showPage(0);
}

function revealMean(mean) {
  byId("rows").value = "means";
  byId("filter").value = "";
  fillTable();
  const position = table.rows.indexOf(mean);
  showPage(Math.floor(position / PAGE_ROWS));
  const line = byId("table").tBodies[0].rows[position % PAGE_ROWS];
  line.click();
  line.scrollIntoView({ block: "center" });
}
