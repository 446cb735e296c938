/** Showing what a pasted or dropped sheet will change, before it is taken into the table. */

import { closing, openDialog } from "app/dialogs";
import { ask } from "app/draft";
import { titleOf } from "app/grid";
import { errorPlace } from "app/session";
import { fill, h, refill, select } from "dom";
import { counted, whole } from "format";

const [MOST_SHOWN, MOST_NAMED] = [500, 12];

/** A file as the server takes a sheet. */
export async function sheetOf(file) {
  const address = await new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
  return { name: file.name, content: address.split(",")[1] ?? "" };
}

/** `onTake` gets the sheet with the user's choices. Gives false if the file holds spectra. */
export async function offerSheet(sheet, onTake) {
  const preview = await ask("preview", sheet);
  if (preview.kind === "files") offerSheetOfFiles(sheet, preview, onTake);
  if (preview.kind === "samples") offerSamples({ ...sheet }, preview, onTake);
  return preview.kind !== "spectra";
}

function offerSheetOfFiles(sheet, { rows, headings, described, moved }, onTake) {
  openDialog(
    "",
    `${sheet.name ?? "The paste"} has a row for each file`,
    h("p", `It has ${counted(rows, "row")}, and the columns ${headings.join(", ")}.`),
    h(
      described || moved ? "p" : "p.notice",
      `It describes ${counted(described, "file")} of this survey, and puts ${whole(moved)} in ` +
        "another sample.",
    ),
    h("p.muted", "It takes the place of any other such sheet."),
    h(
      ".row",
      closing(".primary", "Use it", () => onTake(sheet)),
      closing("", "Cancel"),
    ),
  );
}

function offerSamples(sheet, firstPreview, onTake) {
  const [errors, body] = [errorPlace(), h("div")];
  const take = closing(".primary", "", () => onTake(sheet));

  const choose = errors.attempt(async (choices) => {
    Object.assign(sheet, choices);
    take.disabled = true;
    draw(await ask("preview", sheet));
  });

  function tickBox(words, checked, onTick) {
    const onchange = ({ target }) => onTick(target.checked);
    return h("label", h("input", { type: "checkbox", checked, onchange }), ` ${words}`);
  }

  function draw({ columns, choices, changes, unknown, problems, has_headings, is_by_name }) {
    sheet.roles = columns.map((column) => column.role);
    const role = ({ heading, role }, place) =>
      select(`What ${heading} is`, choices, role, (chosen) =>
        choose({ roles: sheet.roles.with(place, chosen) }),
      );
    const cells = (tag, content) =>
      h(
        "tr",
        columns.map((...given) => h(tag, content(...given))),
      );
    const named = unknown.slice(0, MOST_NAMED).join(", ") + (unknown[MOST_NAMED] ? ", …" : "");
    refill(
      body,
      h(
        ".columns-read",
        h(
          "table",
          { "aria-label": "Columns" },
          h(
            "thead",
            cells("th", (column) => column.heading),
          ),
          h(
            "tbody",
            cells("td", role),
            cells("td.muted", (column) => column.cells.join(" · ")),
          ),
        ),
      ),
      h(
        "p.row",
        h(
          "span.muted",
          is_by_name
            ? "Rows are matched by name."
            : "No column names the samples, so the cells go down in order.",
        ),
        "text" in sheet &&
          tickBox("The first row holds headings", has_headings, (has_headings) =>
            choose({ has_headings, roles: null }),
          ),
      ),
      problems.map((problem) => h("p.notice.error", { role: "alert" }, problem)),
      unknown.length > 0 &&
        h(
          ".notice",
          h("div", `No row of the table fits ${named}.`),
          tickBox("Add rows for them, which count as 0", sheet.adds_rows, (adds_rows) =>
            choose({ adds_rows }),
          ),
        ),
      changeList(changes),
    );
    fill(take, `Change ${counted(changes.length, "cell")}`);
    take.disabled = !changes.length;
  }

  draw(firstPreview);
  const title = `What ${sheet.name ?? "the paste"} will change`;
  openDialog(".pasting", title, body, errors.element, h(".row", take, closing("", "Cancel")));
  take.focus();
}

function changeList(changes) {
  if (!changes.length) return h("p", "No cell would change.");
  const line = ({ sample, heading, before, after, fault }) =>
    h(
      before ? "tr.replaced" : "tr",
      [sample, titleOf(heading), before].map((text) => h("td", text)),
      h(fault ? "td.faulty" : "td", after, fault && ` (${fault})`),
    );
  const heads = ["Sample", "Column", "Now", "After"].map((words) => h("th", words));
  const replaced = changes.filter((change) => change.before).length;
  return [
    h(
      ".changes",
      { tabindex: 0 },
      h(
        "table",
        { "aria-label": "Changes" },
        h("thead", h("tr", heads)),
        h("tbody", changes.slice(0, MOST_SHOWN).map(line)),
      ),
    ),
    h(
      "p.muted",
      changes.length > MOST_SHOWN && `These are the first ${MOST_SHOWN}. `,
      replaced
        ? `${counted(replaced, "filled cell")} will be replaced.`
        : "No filled cell changes.",
    ),
  ];
}
