/** The controls of the Samples step, around its table. */

import { offerToAdd } from "app/adding";
import { get, post } from "app/api";
import { closing, openDialog } from "app/dialogs";
import { ask, change, inTurn, load, survey } from "app/draft";
import { COLUMNS, grid } from "app/grid";
import { levelsForm } from "app/levels";
import { moveFiles } from "app/moving";
import { offerSheet, sheetOf } from "app/pasting";
import { follow, work } from "app/session";
import { settingsForm } from "app/settings";
import { filePicker, upload } from "app/upload";
import { fill, h } from "dom";
import { counted, whole } from "format";

const MOST_REFUSED = 500;
const SHEET = /\.(csv|tsv|txt|xlsx?)$/i;
const LESS_ACCURATE = " It needs no download, and is less accurate.";

/** A part of the page that is drawn again only when what it shows has changed. */
function part(content) {
  const element = h("div");
  let shown;
  const draw = (...given) => {
    if (JSON.stringify(given) !== shown) fill(element, content(...given));
    shown = JSON.stringify(given);
  };
  return { element, draw };
}

export function editing(errors, revisit) {
  const edit = errors.attempt(change);
  const offer = (sheet) => offerSheet(sheet, (chosen) => edit("take-sheet", chosen));
  const table = grid(
    {
      // A cell is saved in the middle of a click elsewhere, so nothing on the page may move then.
      type: (cell, text) => change("type", { ...cell, text }).catch(errors.show),
      paste: errors.attempt((cell, text) => offer({ ...cell, text })),
      fillDown: (cell) => edit("fill-down", cell),
      removeColumn: (heading) => edit("remove-column", { heading }),
    },
    holds,
  );
  table.element.addEventListener("input", () => fill(errors.element));
  let models;

  function holds(row) {
    const button = (words, name) =>
      h("button.quiet", { onclick: () => edit(name, { row: row.key }) }, words);
    const onclick = errors.attempt(async () => {
      const { files } = await ask("files", { row: row.key });
      const move = (names, to) => edit("move", { row: row.key, names, to });
      moveFiles(
        survey.rows.find((now) => now.key === row.key),
        files,
        survey.rows,
        move,
      );
    });
    if (row.holds)
      return h("button.quiet", { onclick, title: "See or move its files" }, holdings(row.holds));
    if (row.fractions) return h("span.muted", counted(row.fractions, "fraction"));
    if (row.is_unreadable) return h("span.muted", "Unreadable files: not counted");
    return [
      h("span.muted", row.is_missing ? "No files: not counted " : "No files: counts as 0 "),
      row.is_missing && button("Count as 0", "add-row"),
      button("Remove", "remove-row"),
    ];
  }

  const takeFiles = errors.attempt(async (dropped) => {
    if (!survey) throw new Error("To begin a survey, drop its files under Start.");
    const found = await dropped;
    const [{ name, file } = {}, ...others] = found.files;
    const mayBeSheet = !others.length && !found.folders.length && SHEET.test(name);
    if (mayBeSheet && file.size < 40e6 && (await offer(await sheetOf(file)))) return;
    const add = (placed) => work((signal) => upload(placed, { key: survey.key }, signal));
    // If it takes no files, the server says why.
    if (survey.takes_files) offerToAdd(found, survey, errors.attempt(add));
    else await add(found);
  });

  const addRow = errors.attempt(async () => {
    await change("add-row");
    table.focus({ row: survey.rows.at(-1).key, heading: "sample" });
  });

  function addColumn() {
    const onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      add.click();
    };
    const heading = h("input", { "aria-label": "Heading", placeholder: "station", onkeydown });
    const add = closing(".primary", "Add", () => edit("add-column", { heading: heading.value }));
    const help = h("p", "You can group the counts by it, and it is copied into the tables.");
    openDialog("", "Add a column", help, h(".row", heading, add, closing("", "Cancel")));
  }

  const fillDown = () =>
    edit("fill-down", table.current() ?? { row: survey.rows[0].key, heading: "sample" });

  /** A change after which the server may read the files again. */
  const changeAndRead = errors.attempt(async (name, fields) => {
    await change(name, fields);
    if ((await get("state")).job) await follow().finally(load);
  });
  const changeSettings = (settings) => changeAndRead("settings", { settings });

  const identify = errors.attempt(() =>
    work(() => inTurn(() => post("identify", { key: survey.key }))).catch((error) => {
      if (!error.outcome?.lacks_library) throw error;
      const onclick = () => changeSettings({ model: "simulated" }).then(identify);
      errors.show(
        error,
        h("p", h("button", { onclick }, "Use the simulated model"), LESS_ACCURATE),
      );
    }),
  );

  const [summary, go] = [h("span.muted"), h("button.primary.push", { onclick: identify })];
  const saved = h("span.muted.table-status", { role: "status" });
  const undo = h("button", { onclick: () => changeAndRead("undo") }, "Undo");
  const levels = part((about) => levelsForm(about, (levels) => edit("levels", { levels })));
  const form = part((settings) => settings && settingsForm(settings, models, changeSettings));
  const [unread, notes] = [
    part(refusals),
    part((texts) => texts.map((text) => h("p.notice", text))),
  ];
  const unusedSheet = part((fault, names) => {
    const button = (name) =>
      h(
        "button",
        { onclick: errors.attempt(() => offer({ name })) },
        `Take ${name} into the table`,
      );
    const words = h("p", h("b", "A sheet was not used. "), fault);
    return fault && h(".notice.error", { role: "alert" }, words, h(".row", names.map(button)));
  });
  const element = h(
    "div",
    { hidden: true },
    unusedSheet.element,
    unread.element,
    levels.element,
    h(
      ".row.sheet-tools",
      undo,
      h("button", { onclick: fillDown, title: "Ctrl+D" }, "Fill down"),
      h("button", { onclick: addRow }, "Add a row"),
      h("button", { onclick: addColumn }, "Add a column"),
      filePicker("Add a sheet or files", { multiple: true }, takeFiles),
      filePicker("Add a folder", { webkitdirectory: true }, takeFiles),
      h("button", { onclick: revisit }, "Look for new files"),
      saved,
    ),
    table.element,
    notes.element,
    h(
      "dl.legend-of-columns",
      Object.values(COLUMNS).map(({ title, help }) => [h("dt", title), h("dd", help)]),
    ),
    form.element,
  );

  function draw() {
    if (!survey) return hide();
    element.hidden = go.hidden = false;
    fill(summary, `${survey.name}: ${tally(survey.rows)}`);
    fill(go, survey.is_identified ? "Count again" : "Identify and count");
    const remarks = [survey.fault, ...survey.notes].filter(Boolean);
    fill(saved, remarks.length ? h("span.faulty", remarks[0]) : "What you type is saved.");
    saved.title = remarks.join("\n");
    undo.disabled = !survey.undo;
    undo.title = survey.undo && `Undo ${survey.undo}`;
    unusedSheet.draw(survey.sheet_fault, survey.sheet_files);
    unread.draw(survey.refused);
    levels.draw({ levels: survey.levels, suggested_levels: survey.suggested_levels });
    table.draw(survey);
    notes.draw(remarks);
    if (models) form.draw(survey.settings, models);
  }

  function hide() {
    element.hidden = go.hidden = true;
    fill(summary);
  }

  const showModels = errors.attempt(async () => {
    ({ models } = await get("workspace"));
    if (survey) form.draw(survey.settings, models);
  });

  const lead = h(".row.lead", h("h2", "Samples and blanks"), summary, go);
  hide();
  return { lead, element, draw, hide, showModels, takeFiles };
}

function tally(rows) {
  const wholes = rows.filter((row) => row.cells[0] && !row.is_fraction && !row.is_missing);
  const count = (isBlank) =>
    new Set(
      wholes.filter(({ cells }) => (cells[1] === "yes") === isBlank).map(({ cells }) => cells[0]),
    ).size;
  const sum = (kind) => rows.reduce((total, row) => total + (row.holds?.[kind] ?? 0), 0);
  const held = holdings({ spectra: sum("spectra"), maps: sum("maps") });
  return `${counted(count(false), "sample")} and ${counted(count(true), "blank")}, with ${held}`;
}

function holdings({ spectra, maps }) {
  const singles = `${whole(spectra)} ${spectra === 1 ? "spectrum" : "spectra"}`;
  return (
    [spectra && singles, maps && counted(maps, "map")].filter(Boolean).join(", ") || "Empty folder"
  );
}

function refusals(refused) {
  const more = refused.length - MOST_REFUSED;
  const line = ({ file, cause }) => h("li", h("b", file), `: ${cause}`);
  const files = new Set(refused.map(({ file }) => file));
  return (
    refused.length > 0 &&
    h(
      "details.notice",
      { open: refused.length <= 3 },
      h("summary", `${counted(files.size, "file")} could not be read`),
      h("ul", refused.slice(0, MOST_REFUSED).map(line), more > 0 && h("li", `And ${more} more.`)),
    )
  );
}
