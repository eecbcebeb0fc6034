// The table: sorted, filtered, and shown a page at a time, so that its length costs nothing.
"use strict";

const PAGE_ROWS = 25;
const MOST_PRINTED_ROWS = 2000;
const MOST_PRINTED_KEYS = 4;
const table = { rows: [], columns: [], page: 0, sortedBy: null, descending: false, front: new Set() };
const openRows = new Set();
const comparedRows = new Set();
const showsMeans = () => ["means", "front"].includes(byId("rows").value);

function missesText(mean) {
  const names = mean.misses.map(([name]) => name);
  const bounds = names.filter((name) => name !== "fits");
  return [bounds.length > 0 && `misses ${bounds.join(", ")}`, names.includes("fits") && "does not fit"].filter(Boolean).join("; ");
}

/** Why a design that misses no bound did not win a search. */
function lossOf(mean) {
  if (mean.values[ACCURACY] !== null && !isAccurate(mean)) return "accuracy is too low";
  if (view.overall && mean.values[AREA] > view.overall.values[AREA]) return "larger than the winner";
  return mean.values[ACCURACY] === null ? "accuracy was not measured" : "ties with the winner";
}

/** A row's class, by which the filter also finds it, and its status. */
function standingOf(row) {
  if (!row.points) return [isOk(row) ? "ok" : "failed", row.status];
  if (!isComplete(row)) return ["failed", `${row.succeeded} of ${row.points.length} ok`];
  if (row.misses.length > 0) return ["misses", missesText(row)];
  if (hasConditions && row === view.overall) return ["cheapest", "cheapest overall"];
  if (row === view.cheapest[row.condition]) return ["cheapest", "cheapest"];
  if (sweep.search) return ["ok", lossOf(row)];
  return table.front.has(row) ? ["front", "front"] : ["ok", "ok"];
}
const statusOf = (row) => standingOf(row)[1];

function keyColumns() {
  if (view.isPrinting && sweep.axes.length > MOST_PRINTED_KEYS)
    return [{ title: "settings", text: (row) => labelAt(row.at) }];
  return sweep.axes.flatMap((axis, number) => {
    if (axis.isSeed && showsMeans()) return [];
    const rank = (row) => valueRanks[number][row.at[number]] ?? null;
    return [{ title: axis.key, text: (row) => cellAt(row.at, number), rank, isNumber: axis.isNumeric }];
  });
}

function tableColumns() {
  const usual = (isCost) =>
    [...sweep.measures.keys()].filter((one) => sweep.measures[one].inTable && sweep.measures[one].isCost === isCost);
  const numbers = [...new Set([ACCURACY, view.cost, ...usual(true), ...usual(false)])]
    .filter((measure) => isMeasured[measure])
    .map((measure) => ({
      title: sweep.mixesFamilies ? titleOf(measure) : sweep.measures[measure].title,
      text: (row) => valueText(row, measure),
      margin: (row) => (measure === ACCURACY || measure === view.cost ? marginText(row, measure) : ""),
      rank: (row) => row.values[measure],
      isNumber: true,
    }));
  return [...keyColumns(), { title: "status", text: statusOf, rank: statusOf }, ...numbers];
}

/** A setting is one word, however its list is spaced. */
const wordsOf = (text) =>
  text
    .toLowerCase()
    .replace(/["']/g, "")
    .replace(/\s*=\s*/g, "=")
    .replace(/[[{].*?([\]}](?=\s|$)|$)/g, (list) => list.replace(/\s/g, ""))
    .split(/\s+/)
    .filter(Boolean);
const keyAndValue = (word) => word.match(/^(?:([^=]*)=)?(.*)$/).slice(1);

/** A test of one word of a row. Values match whole, so that networks=1 does not find networks=12. */
function wordTest(typed) {
  const [key, value] = keyAndValue(typed);
  const isWhole = value !== "" && (key !== undefined || /[\]}]$/.test(value) || Number.isFinite(Number(value)));
  if (!isWhole) return (word) => word.includes(typed);
  return (word) => {
    const [ownKey = "", own] = keyAndValue(word);
    return (key === undefined || `.${ownKey}`.endsWith(`.${key}`)) && (own === value || Number(own) === Number(value));
  };
}

/** A row must match every word, but only one of the values given for a key. `or` starts another such test. */
function rowTest(filter) {
  const alternatives = [new Map()];
  for (const word of wordsOf(filter)) {
    const [needs, name] = [alternatives.at(-1), keyAndValue(word)[0] ?? word];
    if (word === "or") alternatives.push(new Map());
    else needs.set(name, [...(needs.get(name) ?? []), wordTest(word)]);
  }
  const given = alternatives.filter((needs) => needs.size > 0).map((needs) => [...needs.values()]);
  if (given.length === 0) return () => true;
  // Each value is tested once, not once per row.
  const needTest = (tests) => {
    const meets = (text) => wordsOf(text).some((word) => tests.some((test) => test(word)));
    const values = sweep.axes.map(({ key, values }) => values.map(({ text }) => meets(`${key}=${text}`)));
    const statuses = {};
    const hasStatus = (words) => (statuses[words] ??= meets(words));
    return (row) => row.at.some((value, axis) => values[axis][value]) || hasStatus(standingOf(row).join(" "));
  };
  const rowTests = given.map((needs) => needs.map(needTest));
  return (row) => rowTests.some((needs) => needs.every((isMet) => isMet(row)));
}

function chosenRows() {
  const rows = {
    means: () => sweep.means,
    front: () => sweep.means.filter((mean) => table.front.has(mean)),
    points: () => sweep.points,
    failed: () => sweep.points.filter((point) => !isOk(point)),
  }[byId("rows").value]();
  return rows.filter(inView).filter(rowTest(byId("filter").value));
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
  // Chromium leaves buttons out of the headings that it repeats on each sheet.
  const heading = element("th", { className: column.isNumber ? "number" : "" }, [view.isPrinting ? column.title : button]);
  if (table.sortedBy === column.title) heading.ariaSort = table.descending ? "descending" : "ascending";
  return heading;
}

function detailsOf(row) {
  const { message } = pointOf(row);
  const block = commandBlock(row);
  const reasons = (row.misses ?? []).map(([, reason]) => `Ruled out: ${reason}.`);
  block.prepend(...[message, ...reasons].filter(Boolean).map((textContent) => element("p", { textContent })));
  return element("tr", { className: "details" }, [element("td", { colSpan: table.columns.length + 1 }, [block])]);
}

function numberCell(text, aside) {
  return element("td", { className: "number", textContent: text }, [element("small", { textContent: aside })]);
}

function fillComparison() {
  const rows = [...comparedRows];
  const headings = rows.map((row) => element("th", { className: "number", textContent: labelAt(row.at) }));
  const lines = sweep.measures.flatMap(({ title, isCost }, measure) => {
    const cells = rows.map((row, place) => {
      const [own, first] = [row.values[measure], rows[0].values[measure]];
      const sameUnit = measure !== AREA || (row.values[CELLS] === null) === (rows[0].values[CELLS] === null);
      const hasRatio = isCost && sameUnit && place > 0 && own !== null && first > 0;
      return numberCell(valueText(row, measure), hasRatio ? ` (${amount(own / first)}×)` : "");
    });
    return isMeasured[measure] ? [element("tr", {}, [element("td", { textContent: title }), ...cells])] : [];
  });
  byId("compared").tHead.replaceChildren(element("tr", {}, [element("th"), ...headings]));
  byId("compared").tBodies[0].replaceChildren(...lines);
  byId("comparison").hidden = rows.length === 0;
  drawAreas(rows.filter((row) => !sweep.mixesFamilies || inView(row)).map((row) => row.mean ?? row));
}

function tickOf(row) {
  const tick = element("input", { type: "checkbox", checked: comparedRows.has(row), autocomplete: "off" });
  tick.ariaLabel = `compare ${labelAt(row.at)}`;
  tick.onchange = () => {
    if (!comparedRows.delete(row)) comparedRows.add(row);
    fillComparison();
  };
  return element("td", { onclick: (event) => event.stopPropagation() }, [tick]);
}

/** A row's line, and its details if they are open. */
function linesOf(row) {
  const cells = table.columns.map((column) => {
    const text = column.text(row);
    if (column.isNumber) return numberCell(text, column.margin?.(row) ?? "");
    return element("td", { className: text.length > 20 ? "long" : "short", textContent: text });
  });
  const [className] = standingOf(row);
  const line = element("tr", { className, tabIndex: 0, row }, [tickOf(row), ...cells]);
  line.onclick = () => {
    if (openRows.delete(row)) return line.nextSibling.remove();
    openRows.add(row);
    line.after(detailsOf(row));
  };
  line.addEventListener("keydown", (event) => {
    if (event.target !== line || !["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    line.click();
  });
  return openRows.has(row) ? [line, detailsOf(row)] : [line];
}

function showPage(page) {
  table.page = page;
  const [first, count] = view.isPrinting ? [0, MOST_PRINTED_ROWS] : [page * PAGE_ROWS, PAGE_ROWS];
  const rows = table.rows.slice(first, first + count);
  const columns = table.columns.map(headingOf);
  byId("table").tHead.replaceChildren(element("tr", {}, [element("th", { ariaLabel: "compare" }), ...columns]));
  byId("table").tBodies[0].replaceChildren(...rows.flatMap(linesOf));
  byId("shown").textContent =
    rows.length > 0 ? `${amount(first + 1)} to ${amount(first + rows.length)} of ${amount(table.rows.length)}` : "no rows";
  byId("previous").disabled = page === 0;
  byId("next").disabled = first + PAGE_ROWS >= table.rows.length;
}

function fillTable() {
  table.front = new Set(view.fronts.flat());
  table.columns = tableColumns();
  table.rows = chosenRows();
  sortRows();
  showPage(0);
}

/** The table must hold the row. */
function revealRow(row) {
  openRows.clear();
  openRows.add(row);
  showPage(Math.floor(table.rows.indexOf(row) / PAGE_ROWS));
  const line = [...byId("table").tBodies[0].rows].find((one) => one.row === row);
  line.focus({ preventScroll: true });
  line.scrollIntoView({ block: "center" });
}
