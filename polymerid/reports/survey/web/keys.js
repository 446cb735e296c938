/** Single keys as commands, and the list of them. */

import { h } from "dom";

const LOOKING = [
  ["↓ ↑ or J K", "The next or the previous particle"],
  ["← →", "Compare with another candidate"],
  ["O", "Lay any reference of the library over it"],
  ["L", "Levelled or raw"],
  ["F", "Zoom to the fingerprint region, and back"],
  ["/", "Search the list"],
  ["+ −", "Zoom a map. With the focus on it, the arrow keys move it"],
];
const DECIDING = [
  ["A", "Accept the name, and move on"],
  ["1 2 3", "Give it that candidate's name"],
  ["0", "Call it unknown"],
  ["R", "Rename: type any name"],
  ["X", "Exclude it from the counts"],
  ["Delete", "Take your decision back"],
  ["U or Ctrl+Z", "Undo the last step"],
  ["N", "Write a note. Right after a decision, it is on that decision"],
  ["Shift+N", "Write a note on the particle that is shown"],
  ["Shift+↓, Ctrl+A", "Select several, or the whole list"],
];

/** `commands` are functions by key, as "a", "ArrowUp" or "Control+z". */
export function listenToKeys(commands) {
  function onkeydown(event) {
    const isTyping = event.target.closest?.("input:not([type=checkbox]), select, dialog[open]");
    if (isTyping || event.altKey || event.defaultPrevented) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const command = commands[(event.ctrlKey || event.metaKey ? "Control+" : "") + key];
    if (!command) return;
    event.preventDefault();
    command(event);
  }
  return {
    listen: (isOn) => (isOn ? addEventListener : removeEventListener)("keydown", onkeydown),
  };
}

export function keyHelp(isLive) {
  const lines = [...(isLive ? DECIDING : []), ...LOOKING].map(([keys, does]) =>
    h("tr", h("th", keys), h("td", does)),
  );
  const open = () => {
    const close = h("button.push", { onclick: () => dialog.close() }, "Close");
    const settings = { "aria-label": "Keys", onclose: () => dialog.remove() };
    const dialog = h("dialog.keys", settings, h(".row", h("h2", "Keys"), close), h("table", lines));
    document.body.appendChild(dialog).showModal();
  };
  return { open, button: h("button.quiet", { onclick: open }, "Keys ", h("kbd", "?")) };
}

/** A click's listener that passes over the rest of a double click, which would be one step more. */
export const singleClick = (listener) => (event) => event.detail > 1 || listener(event);

/** A button that names its key. */
export const keyButton = (selector, key, words, onclick) =>
  h(
    selector,
    { onclick, "aria-keyshortcuts": key },
    h("kbd", { "aria-hidden": true }, key),
    " ",
    words,
  );
