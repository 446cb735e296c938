/** Asking where a further drop goes among a survey's files. */

import { closing, openDialog } from "app/dialogs";
import { fill, h, select } from "dom";
import { counted } from "format";

const topOf = (name) => name.split("/")[0];

/** `onAdd` gets `found` under its names in the survey. Without `onNew`, that is the only way. */
export function offerToAdd(found, survey, onAdd, onNew) {
  const tops = new Set([...found.files.map((entry) => entry.name), ...found.folders].map(topOf));
  const [top] = tops;
  const isOneFolder = tops.size === 1 && found.files.every((entry) => entry.name.includes("/"));
  const namesakes = survey.folders.filter((folder) => folder.split("/").at(-1) === top);
  let into = isOneFolder && namesakes.length === 1 ? namesakes[0].slice(0, -top.length - 1) : "";
  // A folder around the survey's own folders is another copy, or another part, of the survey.
  const inner = found.files.map((entry) => entry.name.split("/").slice(1, -1)[0]);
  let isOpened =
    isOneFolder &&
    !namesakes.length &&
    (top === survey.name || inner.some((folder) => survey.folders.includes(folder)));

  const placed = (name) =>
    [into, ...name.split("/").slice(isOpened ? 1 : 0)].filter(Boolean).join("/");
  const renamed = () => ({
    files: found.files.map((entry) => ({ ...entry, name: placed(entry.name) })),
    folders: found.folders.map(placed).filter(Boolean),
  });
  const example = h("code");
  const showExample = () =>
    fill(example, `${survey.name}/${placed(found.files[0]?.name ?? found.folders.at(-1))}`);
  const chooseFolder = (folder) => {
    into = folder;
    showExample();
  };
  const onchange = ({ target }) => {
    isOpened = target.checked;
    showExample();
  };
  const folders = [["", survey.name], ...survey.folders.map((folder) => [folder, folder])];
  const add = closing(".primary", "Add to this survey", () => onAdd(renamed()));
  showExample();
  openDialog(
    ".picker",
    `Add ${counted(found.files.length, "file")} to ${survey.name}?`,
    h("label.row", "Into the folder", select("Into the folder", folders, into, chooseFolder)),
    isOneFolder &&
      h(
        "label.row",
        h("span", h("input", { type: "checkbox", checked: isOpened, onchange })),
        `Only what is in ${top}, and not that folder itself`,
      ),
    h("p", "The first will be ", example),
    h("p.muted", "What you typed in the table is kept, whichever you choose."),
    h(".row", add, onNew && closing("", "Start a new survey", onNew), closing("", "Cancel")),
  );
  add.focus();
}
