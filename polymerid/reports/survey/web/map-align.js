/** Aligning a photograph with its map, by clicks on the same points of both. */

import { fill, h } from "dom";
import { mapCanvas } from "map-canvas";

const MOST_MARKS = 3;

/** The pictures are `loaded`. `save` gets the marks on the photograph and those on the map. */
export function alignPhotograph(map, total, photograph, save) {
  const { width: columns, height: rows } = photograph.image;
  const sides = [
    side("The photograph", { columns, rows }, { ...photograph, placement: [1, 0, 0, 1, 0, 0] }),
    side("The map", map, total),
  ];
  const fault = h("span.fault", { role: "alert" });
  const done = h("button.primary", { onclick: finish, disabled: true }, "Align");
  const dialog = h(
    "dialog.map-align",
    { "aria-label": "Align the photograph", onclose: () => dialog.remove() },
    h("h2", "Align the photograph"),
    h(
      "p.muted",
      "Click two points that are far apart on the photograph, and the same points on the map, in " +
        "the same order. Add a third if the photograph is mirrored or stretched. The wheel zooms.",
    ),
    h(
      ".both",
      sides.map((one) => one.element),
    ),
    h(
      ".row",
      done,
      h("button", { onclick: startAgain }, "Start again"),
      h("button", { onclick: () => dialog.close() }, "Cancel"),
      fault,
    ),
  );
  document.body.appendChild(dialog).showModal();

  function side(title, size, picture) {
    const [marks, count] = [[], h("span.muted")];
    const canvas = mapCanvas(title, (point) => {
      if (marks.length < MOST_MARKS) marks.push(point);
      show();
    });
    canvas.open(size);
    canvas.underlay(picture);
    return { marks, count, canvas, element: h("div", h("h3", title, count), canvas.element) };
  }

  function show() {
    for (const { marks, count, canvas } of sides) {
      canvas.pin(marks);
      fill(count, marks.length > 0 && ` · ${marks.length} marked`);
    }
    const [one, other] = sides.map(({ marks }) => marks.length);
    done.disabled = one < 2 || one !== other;
    fill(fault);
  }

  function startAgain() {
    for (const { marks } of sides) marks.length = 0;
    show();
  }

  function finish() {
    save(...sides.map(({ marks }) => marks)).then(
      () => dialog.close(),
      (error) => fill(fault, error.message),
    );
  }
}
