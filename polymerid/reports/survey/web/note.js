/** The field for a note. A note is always on the particles that are shown while it is typed. */

import { h } from "dom";
import { keyButton } from "keys";

/** `subject` words some particles. */
export function noteField(result, selection, subject, focusList) {
  const { saving } = result;
  let decided; // Until the selection moves again: the last decision's `words`, and the way `back`.
  let onward; // The way to the particle that was left for a note on that decision.
  let typedFor; // The particles of a note that is not yet sent.

  const input = h("input.note", {
    "aria-label": "Note",
    onfocus() {
      if (!decided) return;
      const here = selection.bookmark();
      decided.back();
      onward = here;
    },
    oninput() {
      typedFor = selection.chosen;
      saving.isTyping = true;
      result.tell("change");
    },
    onblur: save,
    onkeydown({ key }) {
      if (!["Enter", "Escape", "Tab"].includes(key)) return;
      if (key !== "Tab") focusList();
      onward?.();
    },
  });

  function save() {
    const places = typedFor;
    if (!places) return;
    [typedFor, saving.isTyping] = [null, false];
    result.save(`note: ${subject(places)}`, places, { note: input.value });
  }

  function writeHere() {
    decided = null;
    show();
    input.focus();
  }

  function show() {
    const { current, chosen } = selection;
    input.disabled = !chosen.length;
    input.placeholder = decided ? `Note on the last (N): ${decided.words}` : "Note (N)";
    hereButton.hidden = !decided;
    if (!typedFor) input.value = !decided && chosen.length === 1 ? saving.note(current) : "";
  }

  const hereButton = keyButton("button.quiet", "Shift+N", "On this one", writeHere);
  return {
    elements: [input, hereButton],
    show,
    write: ({ shiftKey }) => (shiftKey ? writeHere() : input.focus()),
    moved() {
      save();
      [decided, onward] = [];
    },
    /** Move on from a decision, which the next note is still about. */
    advance(words) {
      const [back, before] = [selection.bookmark(), selection.chosen];
      selection.advance();
      if (before.length > 1 || before[0] !== selection.current) decided = { words, back };
      show();
    },
  };
}
