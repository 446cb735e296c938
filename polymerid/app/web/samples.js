/** Before counting: how the files fell into samples and blanks, as a sheet that can be changed. */

import { get, post } from "app/api";
import { grid } from "app/grid";
import { moveFiles } from "app/moving";
import { errorPlace, onState, state, work } from "app/session";
import { fileName, settingsForm } from "app/settings";
import { fill, h } from "dom";
import { counted, whole } from "format";

export const samples = { id: "samples", title: "Samples", needsResult: false, mount };

const MOST_REFUSED = 500;
const COLUMNS = [
  { title: "Blank", isTick: true },
  { title: "Volume or mass", width: "7rem" },
  { title: "Unit", width: "6rem", placeholder: "L, m³, kg" },
  { title: "Share analysed", width: "7rem", placeholder: "1" },
  { title: "Batch", width: "6rem" },
  { title: "Fraction of", width: "8rem" },
];

const revisit = () => work(() => post("revisit"));

function mount(element) {
  const [errors, page] = [errorPlace(), h("div")];
  const elsewhere = h(
    "button.quiet",
    { hidden: true, onclick: errors.attempt(revisit) },
    "Leave these files, and change the samples of the open results",
  );
  element.append(h(".page", page, h("p", elsewhere), errors.element));
  let shown;
  let survey;

  /** Files that were read but not identified must not block the way to the open results. */
  function offerOpenResults() {
    const { result } = state;
    elsewhere.hidden = !survey || !result || survey.out === result.folder;
  }

  async function show() {
    offerOpenResults();
    const failure =
      state.outcome.name === "read" && !state.outcome.is_cancelled && state.outcome.error;
    const wanted =
      state.pending ?? JSON.stringify([state.result?.key, Boolean(state.job), failure]);
    if (element.hidden || wanted === shown) return;
    shown = wanted;
    const [found, workspace] = state.pending
      ? await Promise.all([get("samples"), get("workspace")])
      : [];
    if (wanted !== shown) return;
    survey = found;
    offerOpenResults();
    if (survey) fill(page, survey.fault ? mending(survey) : editing(survey, workspace.models));
    else fill(page, h(".row.lead", h("h2", "Samples and blanks")), waiting(failure));
  }

  onState(show);
  return { show };
}

function waiting(failure) {
  const errors = errorPlace();
  const toStart = h("a", { href: "#start" }, "Start");
  if (failure) errors.show(new Error(failure));
  if (state.job) return h("p.muted", "The files are being read.");
  if (!state.result)
    return [errors.element, h("p", "No spectra have been read. Choose some under ", toStart, ".")];
  const obstacle = state.result.why_not_samples;
  return [
    errors.element,
    h("p", "You can change the samples, blanks and volumes of the open results, or their model."),
    h("p", "Only new files or settings are identified again. Your corrections are kept."),
    obstacle
      ? h("p.notice", `That is not possible here. ${obstacle}`)
      : h("button.primary", { onclick: errors.attempt(revisit) }, "Change the samples"),
  ];
}

function mending({ key, fault: { message, sheets } }) {
  const errors = errorPlace();
  const used = new Set(sheets);
  const check = errors.attempt(() => work(() => post("mend", { key, sheets: [...used] })));
  const card = (sheet) => {
    const onchange = ({ target }) => used[target.checked ? "add" : "delete"](sheet);
    return [
      h(
        "h3",
        h("label", h("input", { type: "checkbox", checked: true, onchange }), ` Use ${sheet.name}`),
      ),
      grid(sheet, { label: sheet.name }).element,
    ];
  };
  return [
    h(
      ".row.lead",
      h("h2", "The samples are not clear"),
      h("button.primary.push", { onclick: check }, "Check again"),
    ),
    h("p.notice.error", { role: "alert" }, message),
    errors.element,
    h(
      "p.muted",
      "Mend the sheet here, or untick it to go on without it. Your own file stays as it is.",
    ),
    sheets.map(card),
  ];
}

function editing(survey, ownModels) {
  const { key, paths, sheet, parts: table, refused, notes, settings } = survey;
  const [errors, summary, form] = [errorPlace(), h("span.muted"), h("div")];
  const byName = new Map(sheet.rows.map((row) => [row[0], row]));
  const parts = table.name.map((name, place) => ({
    name,
    spectra: table.spectra[place],
    maps: table.maps[place],
    row: byName.get(table.sample[place]),
  }));
  let held = Map.groupBy(parts, (part) => part.row);

  function summarise() {
    const names = (blank) =>
      new Set(
        sheet.rows.filter((cells) => cells[0] && cells[1] === blank).map((cells) => cells[0]),
      );
    const found = `${counted(names("no").size, "sample")} and ${counted(names("yes").size, "blank")}`;
    fill(summary, `${paths.slice(0, 3).map(fileName).join(", ")}: ${found}`);
  }

  function redraw(row) {
    held = Map.groupBy(parts, (part) => part.row);
    editor.draw();
    summarise();
    editor.element.querySelector(`[data-at="${Math.max(sheet.rows.indexOf(row), 0)},0"]`)?.focus();
  }

  function content(row) {
    const remove = () => {
      sheet.rows.splice(sheet.rows.indexOf(row), 1);
      redraw();
    };
    if (!held.has(row))
      return [h("span.muted", "No files "), h("button.quiet", { onclick: remove }, "Remove")];
    const onclick = () => moveFiles(row, sheet.rows, parts, () => redraw(row));
    return h("button.quiet", { onclick, title: "See or move its files" }, holdings(held.get(row)));
  }

  const identify = errors.attempt(async () => {
    if (parts.some((part) => !part.row[0].trim()))
      throw new Error("A sample with files has no name.");
    const chosen = { key, sheet, samples: parts.map((part) => part.row[0]), settings };
    await work(() => post("identify", chosen)).catch((error) => {
      if (!error.outcome?.lacks_library) throw error;
      errors.show(
        error,
        h("p", h("button", { onclick: simulate }, "Use the simulated model"), LESS_ACCURATE),
      );
    });
  });

  function simulate() {
    settings.model = "simulated";
    fill(form, settingsForm(settings, ownModels));
    identify();
  }

  const asRead = JSON.stringify(sheet);
  addEventListener("beforeunload", (event) => {
    if (state.pending === key && JSON.stringify(sheet) !== asRead) event.preventDefault();
  });
  const longest = sheet.rows.reduce((most, [name]) => Math.max(most, name.length), 0);
  const editor = grid(sheet, {
    label: "Samples",
    columns: [{ title: "Sample", width: `clamp(11rem, ${longest + 2}ch, 28rem)` }, ...COLUMNS],
    last: content,
    lastTitle: "Holds",
    onchange: summarise,
  });
  summarise();
  const action = survey.is_identified ? "Count again" : "Identify and count";
  return [
    h(
      ".row.lead",
      h("h2", "Samples and blanks"),
      summary,
      h("button.primary.push", { onclick: identify }, action),
    ),
    errors.element,
    refusals(refused),
    editor.element,
    h(
      "p.muted",
      "Volumes are needed only for concentrations. Write a share as 0.25, 25% or 1/4. You can paste " +
        "a column from a spreadsheet. Two rows with one name become one sample.",
    ),
    notes.map((note) => h("p.notice", note)),
    fill(form, settingsForm(settings, ownModels)),
  ];
}

const LESS_ACCURATE = " It needs no download, and is less accurate.";

function holdings(parts) {
  const [spectra, maps] = ["spectra", "maps"].map((kind) =>
    parts.reduce((sum, part) => sum + part[kind], 0),
  );
  const singles = `${whole(spectra)} ${spectra === 1 ? "spectrum" : "spectra"}`;
  return (
    [spectra && singles, maps && counted(maps, "map")].filter(Boolean).join(", ") || "Empty folder"
  );
}

function refusals(refused) {
  const more = refused.length - MOST_REFUSED;
  const line = ([file, cause]) => h("li", h("b", file), `: ${cause}`);
  return (
    refused.length > 0 &&
    h(
      "details.notice",
      { open: refused.length <= 3 },
      h(
        "summary",
        `${counted(new Set(refused.map(([file]) => file)).size, "file")} could not be read`,
      ),
      h("ul", refused.slice(0, MOST_REFUSED).map(line), more > 0 && h("li", `And ${more} more.`)),
    )
  );
}
