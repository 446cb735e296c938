/** The files of one sample, and moving some of them to another. */

import { fill, h, select } from "dom";
import { counted, whole } from "format";

const MOST_SHOWN = 300;

/** Each of `parts` has its `row` among the sheet's `rows`, which this changes. */
export function moveFiles(row, rows, parts, onMoved) {
  const own = parts.filter((part) => part.row === row);
  const others = rows.filter((other) => other !== row);
  const [ticked, list] = [new Set(), h("ul.files")];
  let [found, target] = [own, others[0]];

  function tick(some, isTicked) {
    for (const part of some) ticked[isTicked ? "add" : "delete"](part);
    fill(move, `Move ${whole(ticked.size)}`);
    move.disabled = !(ticked.size && target);
  }

  function draw() {
    const line = (part) => {
      const onchange = (event) => tick([part], event.target.checked);
      const holds = part.maps ? "map" : part.spectra ? `${part.spectra} spectra` : "empty folder";
      const box = h("input", { type: "checkbox", checked: ticked.has(part), onchange });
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

  const oninput = (event) => {
    found = own.filter((part) =>
      part.name.toLowerCase().includes(event.target.value.toLowerCase()),
    );
    draw();
  };
  const onclick = () => {
    for (const part of ticked) part.row = target;
    dialog.close();
    onMoved();
  };
  const move = h("button.primary", { disabled: true, onclick }, "Move 0");
  const targets = others.map((other, place) => [String(place), other[0] || "(no name)"]);
  const dialog = h(
    "dialog.picker",
    { "aria-label": "Move files", onclose: () => dialog.remove() },
    h("h2", `The files of ${row[0]}`),
    h(
      ".row",
      h("input", {
        type: "search",
        "aria-label": "Find files",
        placeholder: "Find files",
        oninput,
      }),
      h(
        "button",
        {
          onclick: () => {
            tick(found, true);
            draw();
          },
        },
        "Tick all",
      ),
      h(
        "button",
        {
          onclick: () => {
            tick(own, false);
            draw();
          },
        },
        "Tick none",
      ),
    ),
    h(
      ".row",
      "To the sample",
      select("To the sample", targets, "0", (place) => (target = others[place])),
      move,
      h("button.push", { onclick: () => dialog.close() }, "Close"),
    ),
    list,
    h("p.muted", "For a new sample, first add a row to the table. No file is moved on the disk."),
  );
  draw();
  document.body.appendChild(dialog).showModal();
}
