/** The tools that mend a map, and the list of its edits. */

import { h, refill } from "dom";

const AROUND = "Drag around it, or click its corners and then the first again. Esc ends this.";
const TOOLS = {
  add: { words: "Add", hint: `Outline the missed particle. ${AROUND}` },
  join: { words: "Join", hint: "Click the particle to join to the selected one. Esc ends this." },
  split: {
    words: "Split",
    hint: "Drag a straight line across the selected particle. Esc ends this.",
  },
  leave_out: { words: "Leave out", hint: `Outline the area that is not to be counted. ${AROUND}` },
};

/** `say` shows a message, and `send` saves an edit of the map. */
export function editTools(result, canvas, selection, { say, send }) {
  const element = h(".map-tools.map-edits.no-print");
  const chosen = () => selection.chosen.map((place) => result.particles.id[place]);
  let edits = [];
  let tool = null;

  function save(what, fields, words) {
    if (what !== "add") take(null); // Missed particles come in numbers, so that tool stays.
    send(what, fields, words);
  }

  const finish = {
    add: (outline) => save("add", { outline }, "added a particle"),
    join: (ids) => save("join", { ids }, `joined ${ids.length} particles`),
    split: (line) => save("split", { id: chosen()[0], line }, "split a particle"),
    leave_out: (outline) => save("leave_out", { outline }, "left out an area"),
  };
  const isPossible = (name) =>
    name === "split" ? chosen().length === 1 : name !== "join" || chosen().length > 0;

  function take(name) {
    if (name === "join" && chosen().length > 1) return finish.join(chosen());
    tool = name;
    canvas.sketch(tool && tool !== "join" && { isLine: tool === "split", done: finish[tool] });
    say(TOOLS[tool]?.hint ?? "");
    draw();
  }

  function list() {
    const line = (entry) => {
      const words = [entry.action, ...entry.numbers.map((number) => `#${number}`)].join(" ");
      const onclick = () => {
        dialog.close();
        result.saving.undo({ number: entry.step, size: 1, words });
      };
      const time = new Date(entry.time).toLocaleString();
      const cells = [words, time, entry.reviewer, h("button", { onclick }, "Undo")];
      return h(
        "tr",
        cells.map((cell) => h("td", cell)),
      );
    };
    const close = h("button.push", { onclick: () => dialog.close() }, "Close");
    const dialog = h(
      "dialog.keys",
      { "aria-label": "Edits of this map", onclose: () => dialog.remove() },
      h(".row", h("h2", "Edits of this map"), close),
      h("table", edits.toReversed().map(line)),
    );
    document.body.appendChild(dialog).showModal();
  }

  function draw() {
    if (tool && !isPossible(tool)) return take(null);
    const button = ([name, { words, hint }]) => {
      const onclick = () => take(tool === name ? null : name);
      const isPressed = String(tool === name);
      return h(
        "button",
        { onclick, title: hint, disabled: !isPossible(name), "aria-pressed": isPressed },
        words,
      );
    };
    refill(
      element,
      Object.entries(TOOLS).map(button),
      h("button.quiet", { onclick: list, disabled: !edits.length }, "Edits…"),
    );
  }

  return {
    element,
    draw,
    take,
    tool: () => tool,
    /** Take a click on this particle if a tool waits for one, and say whether it did. */
    takesClick(id) {
      if (tool === "join" && id && id !== chosen()[0]) finish.join([...chosen(), id]);
      return tool === "join";
    },
    /** `inForce` are the edits of the view "map". */
    open(inForce) {
      edits = inForce;
      draw();
    },
  };
}
