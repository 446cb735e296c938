/** Saying what each level of a survey's folders is. */

import { h } from "dom";

const USUAL = ["sample", "fraction", "date", "station", "batch"];
const EXAMPLES = 3;

/** `onChoose` gets the names of the levels, or none. */
export function levelsForm({ levels, suggested_levels: suggested }, onChoose) {
  if (suggested.length < 2 && !levels.length) return null;
  const fields = suggested.map(([name], depth) =>
    h("input", {
      value: levels.length ? (levels[depth] ?? "") : name,
      list: "usual-levels",
      "aria-label": `Level ${depth + 1}`,
      onkeydown: ({ key }) => key === "Enter" && onclick(),
    }),
  );
  const level = ([, folders], depth) =>
    h(
      "label.level",
      fields[depth],
      h("span.muted", folders.slice(0, EXAMPLES).join(", "), folders[EXAMPLES] && ", …"),
    );
  const onclick = () => onChoose(fields.map((field) => field.value));
  return h(
    "details.levels",
    { open: !levels.length },
    h("summary", h("b", "Folder levels"), `: ${levels.join(" / ") || "not set"}`),
    h(
      ".row",
      suggested.map(level),
      h("button", { onclick }, "Use these levels"),
      levels.length > 0 && h("button.quiet", { onclick: () => onChoose([]) }, "Clear"),
      h(
        "span.muted.help",
        "One level is the “sample”. A “fraction” is a sieve of it, a “batch” has its own blanks, " +
          "and any other name becomes a column.",
      ),
    ),
    h(
      "datalist",
      { id: "usual-levels" },
      USUAL.map((value) => h("option", { value })),
    ),
  );
}
