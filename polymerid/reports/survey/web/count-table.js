/** The table of samples or of groups. A row opens into the figures of each of its polymers. */

import { fill, h } from "dom";
import { bar, capital, legend, rounded, swatch, typed, unitName, whole } from "format";
import { barFigure, saveButtons } from "pictures";
import { href } from "route";

const FEW_ROWS = 12;
const SHORT_NAME = 20; // Letters.

/** `kind` is "sample" or "group". `opened` keeps the names of the open rows between drawings. */
export function countTable(result, kind, counts, opened, isPrinted) {
  const listed = counts[`${kind}s`];
  if (!listed.rows.length) return h("p.empty", `No ${kind} was counted.`);
  const [materials, polymers] = [listed.materials, listed.polymers].map((it) =>
    Map.groupBy(it, (row) => row.name),
  );
  const has = {
    amounts: listed.rows.some((it) => it.amount !== null),
    blanks: listed.materials.some((it) => it.above_blank !== null),
  };
  const rows = listed.rows.map((it) => ({
    ...it,
    materials: materials.get(it.name),
    polymers: polymers.get(it.name) ?? [],
    carried: kind === "sample" ? carriedBy(it.name, counts.carried) : "",
    link: (count, filter) =>
      count ? h("a", { href: href("review", { [kind]: it.name, ...filter }) }, whole(count)) : "0",
  }));
  if (rows.length === 1) opened.add(rows[0].name);

  const headings = [
    h(
      "th",
      kind === "group"
        ? capital(result.decisions.grouped_by.map(columnName).join(" / "))
        : "Sample",
    ),
    has.amounts && h("th.number", amountName(rows)),
    h("th.number", kind === "group" ? "Samples" : "Analysed"),
    h("th.composition", "Composition"),
    h("th.number", "Particles"),
    h("th.number", "Plastic"),
    has.amounts &&
      h("th", "Plastic concentration ", h("span.whole", `(${counts.confidence} interval)`)),
    has.blanks && h("th", "Plastic above the blanks"),
  ].filter(Boolean);
  const bodies = rows.map((row) => {
    const inner = h("td", { colspan: headings.length });
    const details = h("tr.details", inner);
    const toggle = h("button.opener", { onclick: () => open(details.hidden) }, row.name);
    const open = (isOpen) => {
      details.hidden = !isOpen;
      toggle.setAttribute("aria-expanded", isOpen);
      fill(
        inner,
        isOpen && [
          row.carried && h("p.carried.muted", row.carried),
          polymerTable(result, row, has, counts.confidence),
        ],
      );
      if (!isPrinted) opened[isOpen ? "add" : "delete"](row.name);
    };
    open(isPrinted || opened.has(row.name));
    return h("tbody", summary(result, row, has, toggle), details);
  });

  const shown = h("span.muted", { role: "status" });
  const oninput = ({ target }) => {
    const wanted = target.value.trim().toLowerCase();
    for (const [place, body] of bodies.entries())
      body.hidden = !`${rows[place].name} ${rows[place].carried}`.toLowerCase().includes(wanted);
    fill(shown, wanted && `${bodies.filter((it) => !it.hidden).length} of ${rows.length}`);
  };
  const words = `Find a ${kind}`;
  const search = h("input", { type: "search", placeholder: words, "aria-label": words, oninput });
  const figure = () => {
    const bars = rows
      .filter((_, place) => !bodies[place].hidden)
      .map(({ name, blank, polymers }) => ({
        name: blank ? `${name} (blank)` : name,
        parts: polymers.map((it) => ({ ...it, value: it.percent })),
      }));
    return barFigure(result, `Composition by ${kind}`, "Percent of the particles", bars);
  };
  return [
    h(
      ".table-top",
      legend(result, new Set(listed.polymers.map((it) => it.polymer))),
      rows.length > FEW_ROWS && !isPrinted && [shown, search],
      listed.polymers.length > 0 && saveButtons("the composition", figure),
    ),
    listed.total > rows.length &&
      h(
        "p.notice",
        `These are the first ${whole(rows.length)} of ${whole(listed.total)} ${kind}s. The CSV tables hold all.`,
      ),
    h(
      "table.counts",
      { class: rows.some((it) => it.name.length > SHORT_NAME || it.carried) && "wide-names" },
      h("thead", h("tr", headings)),
      bodies,
    ),
  ];
}

const columnName = (column) => (column === "fraction_of" ? "fraction of" : column);

/** The sample's cells in the user's own columns of the sheet. */
function carriedBy(sample, carried) {
  const filled = Object.entries(carried).filter(([, cells]) => Object.hasOwn(cells, sample));
  return filled.map(([column, cells]) => `${columnName(column)}: ${cells[sample]}`).join(" · ");
}

function amountName(rows) {
  const units = rows.filter((it) => it.amount !== null).map((it) => it.unit);
  return units.every((it) => /(l|m3)$/i.test(it)) ? "Volume" : "Amount";
}

function summary(result, row, has, toggle) {
  const [plastic] = row.materials;
  const total = row.materials.reduce((sum, it) => sum + it.count, 0);
  const unit = unitName(row.unit);
  return h(
    "tr.summary",
    h(
      "th",
      { scope: "row" },
      toggle,
      row.blank && h("span.tag", "blank"),
      row.carried && h("small.no-print", { title: row.carried }, row.carried),
    ),
    has.amounts && h("td.number.whole", row.amount !== null && `${typed(row.amount)} ${unit}`),
    h("td.number", row.samples ?? `${rounded(100 * row.share_analysed)}%`),
    h(
      "td",
      bar(
        result,
        row.polymers.map((it) => ({ ...it, weight: it.percent })),
      ),
    ),
    h("td.number", row.link(total)),
    h("td.number", row.link(plastic.count, { material: "plastic" })),
    has.amounts && h("td", estimate(plastic, "concentration", ` per ${unit}`)),
    has.blanks && h("td", verdict(plastic)),
  );
}

function polymerTable(result, row, has, confidence) {
  const [hasAmount, hasBlanks] = [
    row.amount !== null,
    has.blanks && row.materials[0].above_blank !== null,
  ];
  const per = `per\u00a0${unitName(row.unit)}`;
  const limit = hasAmount ? "minimum_detectable_concentration" : "minimum_detectable_count";
  const columns = [
    [
      "Particles",
      (it, filter) => [row.link(it.count, filter), !hasAmount && [" ", interval(it, "count")]],
    ],
    ["Percent", (it) => estimate(it, "percent")],
    hasAmount && [capital(per), (it) => estimate(it, "concentration")],
    hasAmount &&
      hasBlanks && [`Less the blanks, ${per}`, (it) => estimate(it, "corrected_concentration")],
    hasBlanks && [
      `Minimum detectable, ${hasAmount ? per : "particles"}`,
      (it) => rounded(it[limit]),
    ],
    hasBlanks && ["Expected from blanks", (it) => rounded(it.expected_from_blanks)],
    hasBlanks && ["Above the blanks", (it) => [verdict(it, !it.above_blank), pValue(it)]],
  ].filter(Boolean);
  const line = (tag, name, figures, filter) =>
    h(
      tag,
      h("th", { scope: "row" }, name),
      columns.map(([, cell]) => h("td", cell(figures, filter))),
    );
  const lines = row.materials.map((total) => [
    line("tr.sum", capital(total.material), total, { material: total.material }),
    row.polymers
      .filter((it) => it.material === total.material && it.polymer !== total.material)
      .map((it) => {
        const { colour, label } = result.name(it.polymer);
        return line("tr", [swatch(colour), label], it, { polymer: it.polymer });
      }),
  ]);
  const headings = [`With ${confidence} intervals`, ...columns.map(([heading]) => heading)];
  return h(
    "table.polymers",
    h(
      "thead",
      h(
        "tr",
        headings.map((it) => h("th", it)),
      ),
    ),
    h("tbody", lines),
  );
}

const interval = (it, name) =>
  h("span.muted.whole", `(${rounded(it[`${name}_low`])}–${rounded(it[`${name}_high`])})`);

const estimate = (it, name, unit = "") =>
  it[name] !== null && [h("span.whole", rounded(it[name]), unit), " ", interval(it, name)];

/** "Yes" has only one reason, which need not be repeated for each polymer. */
function verdict({ above_blank: isAbove, reason }, withReason = true) {
  const answer = isAbove !== null && [
    h(isAbove ? "b.above" : "b", isAbove ? "Yes" : "No"),
    withReason && ": ",
  ];
  return h("span.verdict", { title: reason }, answer, withReason && h("span.muted", reason));
}

function pValue({ p_value: p, count }) {
  return (
    count > 0 && h("span.verdict.muted.whole", p < 0.001 ? " (p < 0.001)" : ` (p = ${rounded(p)})`)
  );
}
