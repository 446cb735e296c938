/** The files of one sample, and moving some of them to another. */

import { closing, openDialog } from "app/dialogs";
import { fill, h, select } from "dom";
import { counted, whole } from "format";

const MOST_SHOWN = 300;

/** `own` are the files of `row`. `onMove` gets the names of some, and the key of one of `rows`. */
export function moveFiles(row, own, rows, onMove) {
  const others = rows.filter((other) => other.key !== row.key && (other.holds || !other.fractions));
  const [ticked, list] = [new Set(), h("ul.files")];
  let [found, target] = [own, ""];

  function tick(some, isTicked) {
    for (const part of some) ticked[isTicked ? "add" : "delete"](part.name);
    fill(move, `Move ${whole(ticked.size)}`);
    move.disabled = !(ticked.size && target);
  }

  function draw() {
    const line = (part) => {
      const onchange = (event) => tick([part], event.target.checked);
      const holds = part.maps ? "map" : part.spectra ? `${part.spectra} spectra` : "empty folder";
      const box = h("input", { type: "checkbox", checked: ticked.has(part.name), onchange });
      return h("li", h("label", box, part.name), part.spectra !== 1 && h("span.tag", holds));
    };
    const more = found.length - MOST_SHOWN;
    fill(
      list,
      found.slice(0, MOST_SHOWN).map(line),
      more > 0 && h("li.muted", `And ${counted(more, "more file")}. "Tick all" takes those too.`),
      !found.length && h("li.muted", "No file has this in its name."),
    );
  }

  const oninput = ({ target }) => {
    found = own.filter((part) => part.name.toLowerCase().includes(target.value.toLowerCase()));
    draw();
  };
  const tickMany = (words, isTicked) => {
    const onclick = () => {
      tick(isTicked ? found : own, isTicked);
      draw();
    };
    return h("button", { onclick }, words);
  };
  const chooseTarget = (key) => {
    target = key;
    tick([], true);
  };
  const move = closing(".primary", "Move 0", () => onMove([...ticked], target));
  const targets = others.map((other) => [other.key, other.cells[0] || "(no name)"]);
  const search = { type: "search", "aria-label": "Find files", placeholder: "Find files", oninput };
  move.disabled = true;
  draw();
  openDialog(
    ".picker",
    `The files of ${row.cells[0]}`,
    h(".row", h("input", search), tickMany("Tick all", true), tickMany("Tick none", false)),
    h(
      ".row",
      "To the sample",
      select("To the sample", [["", "Choose one"], ...targets], "", chooseTarget),
      move,
      closing(".push", "Close"),
    ),
    list,
    h("p.muted", "For a new sample, first add a row to the table. No file is moved on the disk."),
  );
}
