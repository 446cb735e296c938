/** A dialog that asks before something is done. */

import { h } from "dom";

/** Shows it at once, and removes it when it is closed. */
export function openDialog(selector, title, ...content) {
  const onclose = () => dialog.remove();
  const dialog = h(`dialog${selector}`, { "aria-label": title, onclose }, h("h2", title), content);
  document.body.appendChild(dialog).showModal();
  return dialog;
}

/** A button that closes its dialog, and then does `action`. */
export function closing(selector, words, action = () => {}) {
  const onclick = ({ target }) => {
    target.closest("dialog").close();
    action();
  };
  return h(`button${selector}`, { onclick }, words);
}
