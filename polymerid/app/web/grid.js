/** The table of samples. A cell is saved when it is left. */

import { fill, h } from "dom";

const PAGE_ROWS = 200;
const FIRST_HELP =
  "Paste rows from a spreadsheet into any cell, or drop the sheet or more files here.";
const OWN_HELP = "Your own column. You can group the counts by it.";

export const COLUMNS = {
  sample: {
    title: "Sample",
    help: "Its name in the results. Rows with one name become one sample.",
  },
  blank: { title: "Blank", help: "Tick a control that shows the contamination from handling." },
  "volume or mass": {
    title: "Volume or mass",
    width: "7rem",
    help: "Of the whole sample. It is needed only for concentrations.",
  },
  unit: { title: "Unit", width: "4.5rem", help: "Such as L, m³ or kg. Units are not converted." },
  "share analysed": {
    title: "Share analysed",
    width: "7rem",
    placeholder: "1",
    help: "The part whose particles you measured: 0.25, 25% or 1/4. Empty means all.",
  },
  batch: {
    title: "Batch",
    width: "5rem",
    help: "A sample is compared with the blanks of its batch. Empty means all blanks.",
  },
  "fraction of": {
    title: "Fraction of",
    help: "For a sieve fraction, the name of its whole sample, whose row then holds the volume.",
  },
};

export const titleOf = (heading) => COLUMNS[heading]?.title ?? heading;

/**
 * `actions` are `type(cell, text)`, `paste(cell, text)`, `fillDown(cell)` and
 * `removeColumn(heading)`, where a cell is `{ row, heading }`. `holds(row)` fills the last column.
 */
export function grid(actions, holds) {
  const element = h("div");
  const inputs = new Map();
  let [survey, shape, first, current] = [null, "", 0, null];

  const inputAt = ({ row, heading }) => inputs.get(JSON.stringify([row, heading]));
  const textOf = (input) =>
    input.type === "checkbox" ? (input.checked ? "yes" : "no") : input.value;

  function focus(cell) {
    const place = survey.rows.findIndex((row) => row.key === cell.row);
    if (place < 0) return;
    if (!inputAt(cell)) draw(survey, place - (place % PAGE_ROWS));
    inputAt(cell)?.focus();
    inputAt(cell)?.select();
  }

  function step({ row, heading }, by) {
    const open = survey.rows.filter((other) => !other.closed.includes(heading));
    const next = open[open.findIndex((other) => other.key === row) + by];
    if (next) focus({ row: next.key, heading });
  }

  function cellInput(row, heading) {
    const cell = { row: row.key, heading };
    const save = () => {
      if (textOf(input) === input.saved) return;
      input.saved = textOf(input);
      actions.type(cell, input.saved);
    };
    const onkeydown = (event) => {
      const by = { ArrowUp: -1, ArrowDown: 1, Enter: event.shiftKey ? -1 : 1 }[event.key];
      const fills = event.key === "d" && (event.ctrlKey || event.metaKey);
      if (event.key === "Escape" && heading !== "blank") input.value = input.saved;
      if (!(by || fills)) return;
      event.preventDefault();
      save();
      if (fills) actions.fillDown(cell);
      else step(cell, by);
    };
    const onpaste = (event) => {
      const text = event.clipboardData.getData("text/plain");
      if (!/[\t\n]/.test(text.trimEnd())) return;
      event.preventDefault();
      actions.paste(cell, text);
    };
    const { width, placeholder } = COLUMNS[heading] ?? {};
    const kind =
      heading === "blank"
        ? { type: "checkbox" }
        : { placeholder, spellcheck: "false", style: { width } };
    const onfocus = () => {
      current = cell;
      fill(help, h("b", titleOf(heading)), ": ", COLUMNS[heading]?.help ?? OWN_HELP);
    };
    const input = h("input", {
      ...kind,
      onchange: save,
      onblur: save,
      onfocus,
      onkeydown,
      onpaste,
    });
    inputs.set(JSON.stringify([row.key, heading]), input);
    return input;
  }

  function headingCell(heading) {
    const isOwn = !(heading in COLUMNS || survey.levels.includes(heading));
    const onclick = () => actions.removeColumn(heading);
    const remove = h("button.quiet", { onclick, "aria-label": `Remove ${heading}` }, "×");
    return h("th", { title: COLUMNS[heading]?.help }, titleOf(heading), isOwn && remove);
  }

  function build(shown) {
    const cellOf = (row, heading, place) =>
      row.closed.includes(heading)
        ? h("td.closed", row.cells[place])
        : h("td", cellInput(row, heading));
    const line = (row) =>
      h(
        row.is_fraction ? "tr.fraction" : "tr",
        survey.headings.map((heading, place) => cellOf(row, heading, place)),
        h("td.last", holds(row)),
      );
    const count = survey.rows.length;
    const turn = (words, to) => {
      const onclick = () => focus({ row: survey.rows[to].key, heading: "sample" });
      return h("button", { disabled: to < 0 || to >= count, onclick }, words);
    };
    const head = h("thead", h("tr", survey.headings.map(headingCell), h("th", "Holds")));
    inputs.clear();
    fill(sheet, h("table", { "aria-label": "Samples" }, head, h("tbody", shown.map(line))));
    fill(
      pages,
      count > PAGE_ROWS && [
        h("span.push.muted", `Rows ${first + 1} to ${first + shown.length} of ${count}`),
        turn("Earlier rows", first - PAGE_ROWS),
        turn("Later rows", first + PAGE_ROWS),
      ],
    );
  }

  /** The table is built anew only if its shape changed, and a half-typed cell stays as it is. */
  function draw(newer, from = first) {
    [survey, first] = [newer, from < newer.rows.length ? from : 0];
    const shown = survey.rows.slice(first, first + PAGE_ROWS);
    const active = current && inputAt(current) === document.activeElement && inputAt(current);
    const typed = active && textOf(active) !== active.saved ? active.value : null;
    const rows = shown.map(({ cells, faults, ...rest }) => [
      rest,
      rest.closed.map((heading) => cells[survey.headings.indexOf(heading)]),
    ]);
    const newShape = JSON.stringify([survey.key, survey.headings, survey.rows.length, rows]);
    if (newShape !== shape) {
      if (active) active.saved = textOf(active); // Its removal must not save half a word.
      shape = newShape;
      build(shown);
    }
    for (const row of shown) showCells(row, typed === null ? null : inputAt(current));
    const longest = Math.max(...shown.map((row) => row.cells[0].length));
    sheet.style.setProperty("--name", `${longest + 3}ch`);
    const successor = active && !active.isConnected && inputAt(current);
    if (successor && typed !== null) successor.value = typed;
    if (successor) successor.focus({ preventScroll: true });
    if (successor && typed === null) successor.select();
  }

  function showCells(row, beingTyped) {
    survey.headings.forEach((heading, place) => {
      const [input, text] = [inputAt({ row: row.key, heading }), row.cells[place]];
      if (!input) return;
      input.ariaLabel = `${titleOf(heading)}, ${row.cells[0] || "new row"}`;
      input.ariaInvalid = heading in row.faults;
      input.title = row.faults[heading] ?? "";
      input.saved = heading === "blank" && text !== "yes" ? "no" : text;
      if (heading === "blank") input.checked = text === "yes";
      else if (input !== beingTyped && input.value !== text) input.value = text;
    });
  }

  const [sheet, pages] = [h(".sheet"), h(".row")];
  const help = h("p.muted.column-help", FIRST_HELP);
  fill(element, help, sheet, pages);
  return { element, draw, focus, current: () => current };
}
