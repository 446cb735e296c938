/** The model and the other settings of a run. */

import { h, select } from "dom";

const UNITS = ["absorbance", "transmittance", "reflectance"];
const AXIS_UNITS = [
  ["cm-1", "cm⁻¹"],
  ["um", "µm"],
  ["nm", "nm"],
];
const AS_FILES = "As the files say";

export const fileName = (path) => path.split("/").at(-1);

/** The built-in models, the laboratory's `own` but for the `outdated`, and the `shown` one. */
export function modelOptions({ own, outdated }, shown) {
  const ours = (path) =>
    `${fileName(path)} (${path in outdated ? "taught a name since corrected" : "your laboratory's"})`;
  const options = [
    ["default", "Default"],
    ["simulated", "Simulated (less accurate, needs no download)"],
    ...own
      .filter((path) => path === shown || !(path in outdated))
      .map((path) => [path, ours(path)]),
  ];
  const isListed = !shown || options.some(([value]) => value === shown);
  return isListed ? options : [...options, [shown, fileName(shown)]];
}

/** `onChange` gets an object with the one setting that was changed. */
export function settingsForm(settings, models, onChange) {
  const keep = (name) => (value) => onChange({ [name]: value === "" ? null : value });
  const typed = (name, attributes) =>
    h("input", {
      value: settings[name] ?? "",
      onchange: ({ target }) =>
        keep(name)(target.type === "number" && target.value ? target.valueAsNumber : target.value),
      placeholder: AS_FILES,
      ...attributes,
    });
  const number = { type: "number", step: "any", min: 0 };
  const menu = (label, name, options) =>
    select(label, [["", AS_FILES], ...options], settings[name] ?? "", keep(name));
  const field = (words, control, help) =>
    h("label", h("span", words), control, h("span.muted", help));
  const { model, ...more } = settings;
  const [newest] = models.own;
  return h(
    ".settings",
    h(
      "label.row",
      h("b", "Model"),
      select("Model", modelOptions(models, model), model, keep("model")),
    ),
    newest in models.outdated &&
      h(
        "p.notice",
        models.outdated[newest],
        " It is not offered until you train it again under Finish.",
      ),
    h(
      "details",
      { open: Object.values(more).some((value) => value !== null) },
      h("summary", "More settings"),
      field(
        "Threshold",
        typed("threshold", { ...number, max: 1, placeholder: "The model's own" }),
        "The least score for a name, from 0 to 1.",
      ),
      field(
        "Pixel size (µm)",
        typed("pixel_size", number),
        "The distance between the pixels of maps.",
      ),
      field(
        "Map grid",
        typed("grid"),
        "The columns and rows of a map that states none, as 14x10. With “none”, its spectra are particles.",
      ),
      field(
        "Unit",
        menu(
          "Unit",
          "unit",
          UNITS.map((unit) => [unit, unit]),
        ),
        "For files that state none.",
      ),
      field("Axis unit", menu("Axis unit", "axis_unit", AXIS_UNITS), "Likewise."),
    ),
  );
}
