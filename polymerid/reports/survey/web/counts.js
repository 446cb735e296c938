/** The screen of counts: the headline, the notes, and then groups, samples, sizes or methods. */

import { partialNotice } from "banners";
import { countTable } from "count-table";
import { fill, h, refill, select } from "dom";
import { capital, counted, whole } from "format";
import { loadPlotly } from "pictures";
import { href, route } from "route";
import { sizeChart } from "sizes";

const FEW_REFUSED = 2;
const PRELOAD_MS = 500;

export const countsScreen = { id: "counts", title: "Counts", needsResult: true, mount };

function mount(element, { result, source }) {
  const [top, tabs, form, body] = [
    h("div"),
    h("nav.parts", { "aria-label": "Tables" }),
    h(".push"),
    h("div"),
  ];
  const [paper, foot] = [h(".print-only"), h("div")];
  const opened = { groups: new Set(), samples: new Set() };
  let counts;
  let methods;
  let revision;
  let drawn; // The counts that are shown, and the address that they are shown for.
  element.append(
    h(".page", top, h(".row.part-bar.no-print", tabs, form), h(".no-print", body), paper, foot),
  );

  const parts = (isPrinted) => ({
    ...(counts.groups && {
      groups: () => countTable(result, "group", counts, opened.groups, isPrinted),
    }),
    samples: () => countTable(result, "sample", counts, opened.samples, isPrinted),
    ...(counts.sizes.length > 0 && { sizes: () => sizeChart(result, counts.sizes, isPrinted) }),
    methods: () => methodsText(methods),
  });

  async function load() {
    const asked = result.decisions.revision;
    if (element.hidden || revision === asked) return;
    revision = asked;
    element.ariaBusy = true;
    try {
      const views = await Promise.all([source.view("counts"), source.view("methods")]);
      if (revision !== asked) return;
      [counts, methods] = views;
      fill(top, overview(result, counts), notes(counts.notes), refused(counts));
      fill(foot, columnsUsed(counts.columns_used));
      if (result.isLive) refill(form, countingForm(result, counts));
      draw();
      // The first particle then shows at once. If this fails, it is tried again there.
      setTimeout(() => loadPlotly().catch(() => {}), PRELOAD_MS);
    } catch (error) {
      [revision, counts] = [];
      fill(
        top,
        h("p.notice.error", { role: "alert" }, `The counts cannot be shown. ${error.message}`),
      );
      fill(body);
    }
    element.ariaBusy = false;
  }

  function draw() {
    const place = href("counts", route().params);
    // After Back, the table is as it was left, with its search.
    if (!counts || (drawn?.counts === counts && drawn.place === place)) return;
    drawn = { counts, place };
    const offered = parts(false);
    const names = Object.keys(offered);
    const chosen = names.find((name) => name === route().params.show) ?? names[0];
    const tab = (name) =>
      h(
        "a",
        { href: href("counts", { show: name }), "aria-current": name === chosen },
        capital(name),
        counts[name]?.total > 1 && h("span.tag", whole(counts[name].total)),
      );
    refill(tabs, names.map(tab));
    refill(body, offered[chosen]());
  }

  function print() {
    if (!counts) return;
    for (const folded of top.querySelectorAll("details")) folded.open = true;
    fill(
      paper,
      Object.entries(parts(true)).map(([name, part]) => [h("h2", capital(name)), part()]),
    );
  }

  result.addEventListener("change", load);
  return {
    show() {
      addEventListener("beforeprint", print);
      if (revision === result.decisions.revision) draw();
      load();
    },
    hide: () => removeEventListener("beforeprint", print),
  };
}

function overview(result, { reviewed, by_model: byModel }) {
  const { headline } = result.decisions;
  const { about } = result;
  const part = "more in the blanks" in headline ? "samples" : "";
  const special = { particles: { part }, "more in the blanks": { part: "blanks" } };
  const tiles = Object.entries(headline).map(([name, count]) =>
    h(
      "a",
      { href: href("review", special[name] ?? { part, material: name }) },
      h("b", whole(count)),
      " ",
      name,
    ),
  );
  const decided = Object.entries(reviewed).filter(([, count]) => count);
  const links = decided.map(([status, count], place) => [
    place > 0 && ", ",
    h("a", { href: href("review", { status }) }, `${whole(count)} ${status}`),
  ]);
  const alone = Object.entries(byModel).map(([name, count]) => `${whole(count)} ${name}`);
  return [
    h(
      ".overview",
      h(".tiles", tiles),
      h(
        "p.muted",
        h("b", about.folder),
        ` · model: ${about.model} · polymerid ${about.version}`,
        h("br"),
        links.length
          ? ["By the analyst: ", links, h("br"), `By the model alone: ${alone.join(", ")}`]
          : "No particle has been reviewed.",
      ),
    ),
    partialNotice(result),
  ];
}

function notes(texts) {
  if (texts.length <= 1) return texts.map((text) => h("p.notice", text));
  const summary = h("summary", h("b", counted(texts.length, "note")));
  return h(
    "details.notice.notes",
    { open: true },
    summary,
    h(
      "ul",
      texts.map((text) => h("li", text)),
    ),
  );
}

function columnsUsed(uses) {
  const rows = Object.entries(uses).map(([use, names]) =>
    h("tr", h("th", { scope: "row" }, capital(use)), h("td", names)),
  );
  return (
    rows.length > 0 &&
    h("table.columns-used", h("caption", "What the sheet's columns gave"), h("tbody", rows))
  );
}

function refused({ refused: files, refused_count: count }) {
  if (!count) return null;
  return h(
    "details.notice.error.refused",
    { open: count <= FEW_REFUSED },
    h(
      "summary",
      h("b", `Refused files or spectra: ${whole(count)}.`),
      " The counts may be too low.",
    ),
    h(
      "ul",
      { tabindex: 0 },
      files.map((failure) => h("li", h("b", failure.file), `: ${failure.cause}`)),
    ),
    count > files.length &&
      h("p", `These are the first ${whole(files.length)}. All are in refused.csv.`),
  );
}

function countingForm(result, { groupable, sizes }) {
  const { by, size_classes } = result.decisions.counting;
  const fault = h("span.fault", { role: "alert" });
  const change = (settings) =>
    result.saving
      .request((source) => source.counting({ by, size_classes, ...settings }))
      .then(
        () => fill(fault),
        (error) => fill(fault, error.message),
      );
  const choice = (column, place) => {
    const options = groupable
      .filter((name) => name === column || !by.includes(name))
      .map((name) => [name, name]);
    const none = column ? "(remove)" : place ? "and…" : "nothing";
    const choose = (name) => change({ by: by.toSpliced(place, 1, name).filter(Boolean) });
    return select(`Group by, column ${place + 1}`, [["", none], ...options], column, choose);
  };
  const limits = {
    value: size_classes.join(", "),
    onchange: (event) => change({ size_classes: event.target.value }),
  };
  return h(
    ".row",
    "Group by",
    [...by, ""].map(choice),
    sizes.length > 0 && h("label", "Size classes, µm ", h("input", limits)),
    fault,
  );
}

function methodsText({ paragraphs, citations, libraries }) {
  return h(
    ".methods",
    paragraphs.map((text) => h("p", text)),
    citations.length > 0 && [
      h("h3", "References"),
      h(
        "ul",
        citations.map((text) => h("li", text)),
      ),
    ],
    h("h3", "Libraries and their SHA-256 checksums"),
    h(
      "ul",
      libraries.map((library) => h("li", `${library.name} `, h("code", library.checksum))),
    ),
  );
}
