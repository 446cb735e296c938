/** A sheet to type in. What is pasted from a spreadsheet fills the cells below and to the right. */

import { fill, h } from "dom";

const PAGE_ROWS = 100;
const YES = /^(y|yes|true|t|1|x|ja|oui|wahr|vrai|blank)$/i;

/**
 * Edits `sheet`, `{ headings, rows }`, in place.
 *
 * `columns` describe the first columns: `{ title, placeholder, isTick, width }`. The headings of
 * the others can be edited. `last(row)` gives one more cell, under `lastTitle`.
 */
export function grid(sheet, { label, columns = [], last, lastTitle, onchange = () => {} }) {
  const element = h("div");
  let first = 0;

  const cellAt = (row, column) => element.querySelector(`[data-at="${row},${column}"]`);

  function focus(row, column) {
    if (!sheet.rows[row]) return;
    if (!cellAt(row, column)) draw(row - (row % PAGE_ROWS));
    cellAt(row, column).focus();
    cellAt(row, column).select();
  }

  function paste(event, top, left) {
    const text = event.clipboardData.getData("text/plain").replace(/\r?\n$/, "");
    if (!/[\t\n]/.test(text)) return;
    event.preventDefault();
    const lines = text.split(/\r?\n/).map((line) => line.split("\t"));
    const [height, width] = [sheet.rows.length - top, sheet.headings.length - left];
    if (lines.length > height || lines.some((line) => line.length > width)) {
      // Cutting it short would hide a heading that shifts every value by one row.
      event.target.setCustomValidity(
        `That is ${lines.length} × ${lines[0].length} cells, and from here there is room for ` +
          `${height} × ${width}. Nothing was pasted. Leave out the heading, if you copied it.`,
      );
      event.target.reportValidity();
      return;
    }
    lines.forEach((cells, down) => {
      cells.forEach((cell, across) => {
        const tick = YES.test(cell.trim()) ? "yes" : "no";
        sheet.rows[top + down][left + across] = columns[left + across]?.isTick ? tick : cell.trim();
      });
    });
    draw();
    focus(top, left);
    onchange();
  }

  function cell(cells, row, column) {
    const { isTick, placeholder, width, title = sheet.headings[column] } = columns[column] ?? {};
    const oninput = ({ target }) => {
      target.setCustomValidity("");
      cells[column] = isTick ? (target.checked ? "yes" : "no") : target.value;
      onchange();
    };
    const onkeydown = (event) => {
      const step = { ArrowUp: -1, ArrowDown: 1, Enter: event.shiftKey ? -1 : 1 }[event.key];
      if (!step) return;
      event.preventDefault();
      focus(row + step, column);
    };
    const kind = isTick
      ? { type: "checkbox", checked: cells[column] === "yes" }
      : { value: cells[column], placeholder, spellcheck: "false", style: { width } };
    const names = {
      "aria-label": `${title}, ${cells[0] || `row ${row + 1}`}`,
      "data-at": `${row},${column}`,
    };
    const onpaste = (event) => paste(event, row, column);
    return h("td", h("input", { ...kind, ...names, oninput, onkeydown, onpaste }));
  }

  function heading(text, column) {
    const oninput = ({ target }) => (sheet.headings[column] = target.value);
    const names = { "aria-label": `Heading ${column + 1}`, "data-at": `heading,${column}` };
    return h("th", columns[column]?.title ?? h("input", { ...names, value: text, oninput }));
  }

  function addRow() {
    sheet.rows.push(sheet.headings.map((_, column) => (columns[column]?.isTick ? "no" : "")));
    draw();
    focus(sheet.rows.length - 1, 0);
    onchange();
  }

  function addColumn() {
    sheet.headings.push("");
    for (const cells of sheet.rows) cells.push("");
    draw();
    cellAt("heading", sheet.headings.length - 1).focus();
  }

  function draw(from = first) {
    first = from;
    const [shown, count] = [sheet.rows.slice(first, first + PAGE_ROWS), sheet.rows.length];
    const line = (cells, place) =>
      h(
        "tr",
        cells.map((_, column) => cell(cells, first + place, column)),
        last && h("td.last", last(cells)),
      );
    const turn = (words, to) =>
      h("button", { disabled: to < 0 || to >= count, onclick: () => focus(to, 0) }, words);
    const head = h("thead", h("tr", sheet.headings.map(heading), last && h("th", lastTitle)));
    fill(
      element,
      h(".sheet", h("table", { "aria-label": label }, head, h("tbody", shown.map(line)))),
      h(
        ".row",
        h("button.quiet", { onclick: addRow }, "+ Add a row"),
        h("button.quiet", { onclick: addColumn }, "+ Add a column"),
        count > PAGE_ROWS && [
          h("span.push.muted", `Rows ${first + 1} to ${first + shown.length} of ${count}`),
          turn("Earlier rows", first - PAGE_ROWS),
          turn("Later rows", first + PAGE_ROWS),
        ],
      ),
    );
  }

  draw();
  return { element, draw };
}
