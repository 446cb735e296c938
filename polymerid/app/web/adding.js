/** Asking where a further drop goes among a survey's files. */

import { closing, openDialog } from "app/dialogs";
import { fill, h, select } from "dom";
import { counted } from "format";

const UNCHOSEN = "/";

const topOf = (name) => name.split("/")[0];

const pathOf = (name, { into, isOpened }) =>
  [into, ...name.split("/").slice(isOpened ? 1 : 0)].filter(Boolean).join("/");

/** The way that puts the most folders at a depth where the survey has some of their name. */
function likeliest(ways, files, folders) {
  const atDepths = (path) => path.split("/").map((name, depth) => `${depth}/${name}`);
  const known = new Set(folders.flatMap(atDepths));
  const dropped = [...new Set(files.map((name) => name.split("/").slice(0, -1).join("/")))];
  const fit = (way) => {
    const outer = way.into ? way.into.split("/").length : 0;
    const places = dropped.flatMap((folder) => atDepths(pathOf(folder, way)).slice(outer));
    return places.filter((place) => known.has(place)).length;
  };
  const fits = ways.map(fit);
  const best = Math.max(...fits);
  const likely = ways.filter((_, place) => fits[place] === best);
  return best && likely.length > 1 ? { into: UNCHOSEN, isOpened: false } : likely[0];
}

/** `onAdd` gets `found` under its names in the survey. Without `onNew`, that is the only way. */
export function offerToAdd(found, survey, onAdd, onNew) {
  const tops = new Set([...found.files.map((entry) => entry.name), ...found.folders].map(topOf));
  const [top] = tops;
  const isOneFolder = tops.size === 1 && found.files.every((entry) => entry.name.includes("/"));
  const names = found.files.length ? found.files.map((entry) => entry.name) : found.folders;
  const ways = ["", ...survey.folders].map((into) => ({ into, isOpened: false }));
  // A folder around the survey's own folders is another copy, or another part, of the survey.
  if (isOneFolder) ways.push({ into: "", isOpened: true });
  const isCopy = isOneFolder && top === survey.name;
  const way = isCopy ? ways.at(-1) : likeliest(ways, names, survey.folders);

  const placed = (name) => pathOf(name, way);
  const renamed = () => ({
    files: found.files.map((entry) => ({ ...entry, name: placed(entry.name) })),
    folders: found.folders.map(placed).filter(Boolean),
  });
  const example = h("code");
  const choose = (choices) => {
    Object.assign(way, choices);
    add.disabled = way.into === UNCHOSEN;
    fill(example, add.disabled ? "…" : `${survey.name}/${placed(names[0])}`);
  };
  const onchange = ({ target }) => choose({ isOpened: target.checked });
  const folders = [["", survey.name], ...survey.folders.map((folder) => [folder, folder])];
  if (way.into === UNCHOSEN) folders.unshift([UNCHOSEN, "Choose one"]);
  const menu = select("Into the folder", folders, way.into, (into) => choose({ into }));
  const add = closing(".primary", "Add to this survey", () => onAdd(renamed()));
  choose({});
  openDialog(
    ".picker",
    `Add ${counted(found.files.length, "file")} to ${survey.name}?`,
    h("label.row", "Into the folder", menu),
    isOneFolder &&
      h(
        "label.row",
        h("span", h("input", { type: "checkbox", checked: way.isOpened, onchange })),
        `Only what is in ${top}, and not that folder itself`,
      ),
    h("p", "The first will be ", example),
    h("p.muted", "What you typed in the table is kept, whichever you choose."),
    h(".row", add, onNew && closing("", "Start a new survey", onNew), closing("", "Cancel")),
  );
  (add.disabled ? menu : add).focus();
}
