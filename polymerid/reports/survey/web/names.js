/** Long names in little room. What most names share is cut first, so what differs stays in view. */

import { h } from "dom";

const MOST_COMPARED = 500;
const SHORTEST_CUT = 6; // Letters.

const piecesOf = (name) => name.match(/\p{L}+|\d+|./gsu) ?? [];

/** Gives what makes an element of a name. `nameAt` gives each of `count` names like it. */
export function shortener(count, nameAt) {
  const compared = Math.min(count, MOST_COMPARED);
  const uses = new Map();
  for (let at = 0; at < compared; at++) {
    const name = nameAt(Math.floor((at * count) / compared));
    for (const piece of new Set(piecesOf(name))) uses.set(piece, (uses.get(piece) ?? 0) + 1);
  }
  const isCommon = (piece) => compared > 1 && uses.get(piece) > compared / 2;
  return (name) => {
    const [, start, number] = /^(.*?)(#\d+)?$/s.exec(name); // A particle's number is never cut.
    const runs = joined(piecesOf(start).map((text) => ({ text, isCut: isCommon(text) })));
    const parts = joined(
      runs.map(({ text, isCut }) => ({ text, isCut: isCut && text.length >= SHORTEST_CUT })),
    );
    const shown = parts.map(({ text, isCut }) =>
      isCut ? h("span.common", text) : h("span.own", h("bdi", text)),
    );
    return h("span.name", { title: name }, shown, number && h("span.number-on-map", number));
  };
}

/** Neighbours of one kind become one part. */
function joined(parts) {
  const runs = [];
  for (const part of parts) {
    if (runs.at(-1)?.isCut === part.isCut) runs.at(-1).text += part.text;
    else runs.push(part);
  }
  return runs;
}
