/** Numbers and names as they are shown. */

import { h } from "dom";

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const THREE_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const TYPED = new Intl.NumberFormat("en", { maximumSignificantDigits: 10 });

export const whole = WHOLE.format;
export const typed = TYPED.format;
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const unitName = (unit) =>
  ({ um: "µm", px: "pixels" })[unit] ?? unit.replace("m3", "m³").replace("m2", "m²");
export const flagName = (flag) => (flag === "co2" ? "CO₂" : flag.replaceAll("_", " "));
export const naturally = new Intl.Collator("en", { numeric: true }).compare;

export function rounded(value) {
  if (!Number.isFinite(value)) return "";
  return (Math.abs(value) >= 1000 ? WHOLE : THREE_DIGITS).format(value);
}

export const swatch = (colour) => h("i.swatch", { style: { background: colour } });

/** A bar in parts by polymer. `parts` have a `polymer` and a `count`, and may have a `weight`. */
export function bar(result, parts, width = 1) {
  const said = parts.map((part) => `${result.name(part.polymer).label}: ${whole(part.count)}`);
  const pieces = parts.map((part, place) => {
    const style = {
      flexGrow: part.weight ?? part.count,
      background: result.name(part.polymer).colour,
    };
    return h("span", { style, title: said[place] });
  });
  const style = { width: `${100 * width}%` };
  return h("span.bar", { style, role: "img", "aria-label": said.join(", ") || "none" }, pieces);
}

/** `form` is "label" or "short". */
export function legend(result, polymers, form = "label") {
  const shown = [...result.names.values()].filter((entry) => polymers.has(entry.name));
  return h(
    "p.legend",
    shown.map((entry) => h("span", { title: entry.label }, swatch(entry.colour), entry[form])),
  );
}
