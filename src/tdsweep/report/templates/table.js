"use strict";
// Only one page of rows is ever in the document, so that 100,000 settings open at once.
const PAGE = 50;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const place = (coded, row) => (coded.places ? coded.places[row] : 0);
const label = (coded, row) => coded.labels[place(coded, row)];

const keyColumn = ([name, coded]) => ({
  name,
  text: (row) => label(coded, row),
  rank: (row) => place(coded, row),
  number: (row) => parseFloat(label(coded, row)),
});
const metricColumn = ([name, means], index) => ({
  name,
  text(row) {
    if (means[row] === null) return "";
    const interval = index === 0 ? data.intervals[row] : "";
    return `${Number(means[row].toPrecision(4))} ${interval}`.trim();
  },
  rank: (row) => means[row],
  number: (row) => means[row] ?? NaN,
});
const keys = Object.entries(data.keys).map(keyColumn);
const columns = [...keys, ...Object.entries(data.metrics).map(metricColumn)];
const view = { column: columns[keys.length], sign: -data.direction, page: 0, rows: [] };

// A term is `key=value`, a comparison such as `key>0.3`, or a word that some key contains.
function matcher(term) {
  const [, name, operator, wanted] = term.match(/^([^<>=]+)(<=|>=|<|>|=)(.*)$/) ?? [];
  const column = columns.find((one) => one.name.toLowerCase() === name);
  if (!column) return (row) => keys.some((key) => key.text(row).toLowerCase().includes(term));
  if (!wanted) return () => true;
  const limit = Number(wanted);
  const options = wanted.split(",");
  return {
    "=": (row) => options.some(
      (one) => column.text(row).toLowerCase() === one || column.number(row) === parseFloat(one)),
    "<": (row) => column.number(row) < limit,
    ">": (row) => column.number(row) > limit,
    "<=": (row) => column.number(row) <= limit,
    ">=": (row) => column.number(row) >= limit,
  }[operator];
}

function select() {
  const tests = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean).map(matcher);
  const rank = view.column.rank;
  view.rows = [...data.commands.keys()].filter((row) => tests.every((test) => test(row)));
  // Settings without a score go last in either direction.
  view.rows.sort((a, b) => (rank(a) === null) - (rank(b) === null) || view.sign * (rank(a) - rank(b)));
  turnTo(0);
}

function add(parent, tag, textContent = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent, className }));
}

function toggleDetail(line, row) {
  if (line.nextSibling?.className === "detail") return line.nextSibling.remove();
  const detail = add(line.parentNode, "tr", "", "detail");
  line.after(detail);
  const cell = Object.assign(add(detail, "td"), { colSpan: columns.length });
  const config = Object.entries(data.config).filter(([, coded]) => label(coded, row) !== "");
  add(cell, "pre", data.commands[row], "command");
  add(cell, "pre", config.map(([key, coded]) => `${key}: ${label(coded, row)}`).join("\n"), "config");
}

function turnTo(page) {
  view.page = page;
  const [first, total] = [page * PAGE, view.rows.length];
  const body = byId("table").tBodies[0];
  body.replaceChildren();
  for (const row of view.rows.slice(first, first + PAGE)) {
    const line = add(body, "tr", "", `setting ${label(data.keys.status, row)}`);
    columns.forEach((column) => add(line, "td", column.text(row)));
    line.tabIndex = 0;
    line.onclick = () => toggleDetail(line, row);
    line.onkeydown = (event) => event.key === "Enter" && line.click();
  }
  for (const { heading, name } of columns) {
    const sorted = view.sign > 0 ? "ascending" : "descending";
    heading.setAttribute("aria-sort", name === view.column.name ? sorted : "none");
  }
  const last = Math.min(first + PAGE, total);
  byId("count").textContent = total ? `${first + 1} to ${last} of ${total}` : "No setting matches";
  byId("previous").disabled = page === 0;
  byId("next").disabled = last === total;
}

for (const column of columns) {
  column.heading = add(byId("table").tHead.rows[0], "th");
  add(column.heading, "button", column.name).onclick = () => {
    Object.assign(view, { column, sign: view.column === column ? -view.sign : 1 });
    select();
  };
}
byId("filter").oninput = select;
byId("previous").onclick = () => turnTo(view.page - 1);
byId("next").onclick = () => turnTo(view.page + 1);
select();
