/** The list of particles. Only the rows in view are drawn, however many there are. */

import { fill, h } from "dom";
import { capital, counted, flagName, rounded, swatch, unitName, whole } from "format";
import { shortener } from "names";

const ROW_HEIGHT = 40;
const TALLEST = 6e6; // Pixels. Browsers cannot scroll much further.
const MOST_PRINTED = 2000;

/** Shows a `Selection`. `sortBy` is called with the value for the address's `sort`. */
export function particleTable(result, selection, name, sortBy) {
  const columns = [
    ["id", "Particle"],
    ["polymer", "Polymer"],
    ["score", capital(result.about.score_name)],
    result.particles.length_um && ["size", "Length"],
  ].filter(Boolean);
  const [head, rows] = [h(".line.head", { role: "row" }), h(".rows", { role: "rowgroup" })];
  const track = h(".track", rows);
  const scroller = h(".scroller", { onscroll, tabindex: -1 }, track);
  const settings = {
    role: "grid",
    tabindex: 0,
    "aria-label": "Particles",
    "aria-multiselectable": true,
  };
  const grid = h(
    ".grid.no-print",
    { ...settings, class: `columns-${columns.length}` },
    head,
    scroller,
  );
  const paper = h(".print-only.printed-list");
  const headings = columns.map(([column, heading]) => {
    const onclick = () => sortBy({ [column]: `-${column}`, [`-${column}`]: "" }[sort] ?? column);
    return head.appendChild(h("div", { role: "columnheader" }, h("button", { onclick }, heading)));
  });
  const { id, sample } = result.particles;
  // The sample's name is shown under the particle's, so its folder is left out, with any
  // folder around all the samples, as a zip often has.
  const around = result.size ? `/${id[0]}`.indexOf(`/${sample.at(0)}/`) : 0;
  const wrapper = around > 0 ? id[0].slice(0, around) : "";
  const inSample = (place) => {
    const folder = `${wrapper}${sample.at(place)}/`;
    return id[place].startsWith(folder) ? id[place].slice(folder.length) : id[place];
  };
  const shortId = shortener(result.size, inSample);
  const shortSample = shortener(sample.texts.length, (at) => sample.texts[at]);
  let sort = "";
  // Both are kept, because reading them from the page would lay it out again.
  let height = 0;
  let scrolled = 0;

  const inView = () => Math.max(1, Math.floor(height / ROW_HEIGHT));
  const beyond = () => Math.max(0, selection.list.length - inView());
  const pixelsPerRow = () => Math.min(ROW_HEIGHT, TALLEST / beyond());
  const first = () => Math.min(beyond(), Math.round(scrolled / pixelsPerRow()));

  function onscroll() {
    const before = first();
    scrolled = scroller.scrollTop;
    if (first() !== before) draw();
  }

  function draw() {
    const { list, at } = selection;
    const start = first();
    const lines = list
      .slice(start, start + inView() + 1)
      .map((place, offset) => line(place, start + offset));
    fill(
      rows,
      lines,
      !list.length &&
        h("p.empty", result.size ? "No particle is in this list." : "No particle was found."),
    );
    grid.setAttribute("aria-rowcount", list.length + 1);
    grid.setAttribute("aria-activedescendant", at < 0 ? "" : `${name}-${at}`);
  }

  function line(place, index) {
    const onmousedown = (event) => {
      if (event.button) return;
      event.preventDefault();
      grid.focus();
      selection.move(index, { extend: event.shiftKey, toggle: event.ctrlKey || event.metaKey });
    };
    const settings = {
      id: `${name}-${index}`,
      role: "row",
      class: index === selection.at && "current",
      "aria-rowindex": index + 2,
      "aria-selected": String(selection.has(place)),
      onmousedown,
    };
    const named = [shortId(inSample(place)), h("small", shortSample(sample.at(place)))];
    const shown = [named, ...cells(result, place)].slice(0, columns.length);
    return h(
      ".line",
      settings,
      shown.map((cell) => h("div", { role: "gridcell" }, cell)),
    );
  }

  function reveal() {
    track.style.height = `${height + beyond() * pixelsPerRow()}px`;
    // A row or two of what comes next stay in view.
    const ahead = Math.min(2, inView() - 1);
    const wanted = Math.min(selection.at, Math.max(first(), selection.at + ahead + 1 - inView()));
    const before = scrolled;
    scrolled = Math.max(0, Math.min(wanted, beyond())) * pixelsPerRow();
    draw();
    if (scrolled !== before) scroller.scrollTop = scrolled;
  }

  function showSort(value = "") {
    sort = value;
    for (const [place, [column]] of columns.entries()) {
      headings[place].setAttribute(
        "aria-sort",
        { [column]: "ascending", [`-${column}`]: "descending" }[sort] ?? "none",
      );
    }
  }

  function print(filters) {
    const { list } = selection;
    const part = list.length > MOST_PRINTED ? `Only the first ${whole(MOST_PRINTED)} of` : "All";
    const line = (place) =>
      h(
        "tr",
        [id[place], ...cells(result, place)].slice(0, columns.length).map((cell) => h("td", cell)),
      );
    fill(
      paper,
      h("h2", `${part} ${counted(list.length, "particle")} in this list`),
      h("p", filters),
      h(
        "table",
        h(
          "thead",
          h(
            "tr",
            columns.map(([, heading]) => h("th", heading)),
          ),
        ),
        h("tbody", list.slice(0, MOST_PRINTED).map(line)),
      ),
      list.length > MOST_PRINTED && h("p.notice", "The list goes on. particles.csv has every row."),
    );
  }

  new ResizeObserver(() => {
    height = scroller.clientHeight;
    scrolled = scroller.scrollTop;
    if (height) reveal();
  }).observe(scroller);
  return { element: grid, paper, draw, reveal, showSort, print, inView };
}

/** All of a row but the particle's name. */
function cells(result, place) {
  const { particles, about, saving } = result;
  const { name, label, short, colour } = result.name(result.polymer(place));
  const flags = particles.flags
    .at(place)
    .split(";")
    .filter((flag) => about.attention_flags.includes(flag));
  const [best] = result.candidates(place);
  const status = result.status(place);
  const remark =
    {
      undecided: [
        name !== best.polymer &&
          best.score !== "–" &&
          `nearest: ${result.name(best.polymer).short}`,
        ...flags.map(flagName),
        result.note(place) && `“${result.note(place)}”`,
      ]
        .filter(Boolean)
        .join(", "),
      bare: "not counted",
      confirmed: "✓ confirmed",
    }[status] ?? `✓ model: ${result.name(result.modelPolymer(place)).short}`;
  let under = h("small", { class: result.decided[place] >= 0 && "decided" }, remark);
  if (saving.hasFailed(place)) under = h("small.fault", "not saved");
  if (saving.isPending(place)) under = h("small.pending", "saving…");
  const length = rounded(result.length(place));
  return [
    [h("span", { title: label }, swatch(colour), short), under],
    result.score(place),
    length && `${length} ${unitName(particles.size_unit.at(place))}`,
  ];
}
