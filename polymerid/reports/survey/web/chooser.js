/** A dialog in which one types a few letters, and takes one of the choices that are left. */

import { fill, h } from "dom";
import { swatch, whole } from "format";

const MOST_SHOWN = 100;

/**
 * `find` gives the choices for a text, each `{ words, remark, colour, isDefault, take }`.
 * Enter takes the default, and with none it waits for a choice.
 * Nothing in it waits, so keys that are typed ahead go where they were meant to.
 */
export function choose(title, find, closed) {
  const list = h("ul", { id: "choices", role: "listbox", "aria-label": title, tabindex: -1 });
  const more = h("p.muted");
  let choices;
  let at;

  function close() {
    dialog.close();
    dialog.remove();
    closed();
  }

  function take(choice) {
    if (!choice) return;
    close();
    choice.take();
  }

  function search() {
    const found = find(input.value.trim());
    choices = found.slice(0, MOST_SHOWN);
    at = choices.findIndex((choice) => choice.isDefault);
    const rest = found.length - choices.length;
    fill(
      more,
      rest > 0 && `Type more to find the other ${whole(rest)}.`,
      !found.length && "Nothing has that name.",
      found.length > 0 && at < 0 && " Choose one with ↓.",
    );
    draw();
  }

  function draw() {
    const option = (choice, place) =>
      h(
        "li",
        {
          id: `choice-${place}`,
          role: "option",
          "aria-selected": String(place === at),
          onclick: () => take(choice),
        },
        h("span", choice.colour && swatch(choice.colour), choice.words),
        h("span.muted", choice.remark),
      );
    fill(list, choices.map(option));
    input.setAttribute("aria-activedescendant", at < 0 ? "" : `choice-${at}`);
    list.children[at]?.scrollIntoView({ block: "nearest" });
  }

  function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      at = Math.min(Math.max(at + step, 0), choices.length - 1);
      draw();
    } else if (event.key === "Enter" && event.target === input) take(choices[at]);
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  }

  const role = {
    role: "combobox",
    "aria-controls": "choices",
    "aria-expanded": true,
    "aria-label": title,
  };
  const input = h("input", {
    ...role,
    autocomplete: "off",
    placeholder: "Type, choose with ↓, then Enter",
    oninput: search,
  });
  const top = h(".row", h("h2", title), h("button.quiet.push", { onclick: close }, "Cancel"));
  const dialog = h("dialog.chooser", { "aria-label": title, onkeydown }, top, input, list, more);
  document.body.appendChild(dialog).showModal();
  input.focus();
  search();
}

/** Without case, spaces and punctuation, as the command compares names. */
const plain = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "") || text;

/** Whether `typed` is one of `texts`, or with `mayBePart`, begins one or one of its words. */
export function isMeant(typed, texts, mayBePart = false) {
  const wanted = plain(typed);
  const begins = (text) =>
    [text, ...text.split(" ")].some((part) => plain(part).startsWith(wanted));
  return (
    Boolean(wanted) && texts.some((text) => (mayBePart ? begins(text) : plain(text) === wanted))
  );
}

/** Those whose `texts` hold every typed word. An equal text comes first, then one that begins so. */
export function matching(items, typed, texts) {
  const words = typed.toLowerCase().split(/\s+/);
  const rank = (item) => {
    const own = texts(item);
    if (isMeant(typed, own)) return 0;
    if (isMeant(typed, own, true)) return 1;
    return words.every((word) => own.some((text) => text.toLowerCase().includes(word))) ? 2 : 3;
  };
  const ranked = Map.groupBy(items, rank);
  return [0, 1, 2].flatMap((level) => ranked.get(level) ?? []);
}
