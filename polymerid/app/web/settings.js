/** The model and the other settings of a run. */

import { h, select } from "dom";

const UNITS = ["absorbance", "transmittance", "reflectance"];

export const fileName = (path) => path.split("/").at(-1);

/** `own` are the files of the laboratory's models, the newest first. */
export function modelOptions(own, chosen) {
  const ours = (path, place) => `${fileName(path)} (your laboratory's${place ? ", earlier" : ""})`;
  const options = [
    ["default", "Default"],
    ["simulated", "Simulated (less accurate, needs no download)"],
    ...own.map((path, place) => [path, ours(path, place)]),
  ];
  const isListed = !chosen || options.some(([value]) => value === chosen);
  return isListed ? options : [...options, [chosen, fileName(chosen)]];
}

/** Controls that change `settings` in place. */
export function settingsForm(settings, ownModels) {
  settings.model ||= ownModels[0] ?? "default";
  const keep = (name) => (value) => (settings[name] = value);
  const number = (name, limits) =>
    h("input", {
      type: "number",
      step: "any",
      value: settings[name] ?? "",
      oninput: ({ target }) => keep(name)(target.value === "" ? null : target.valueAsNumber),
      ...limits,
    });
  const field = (words, control, help) =>
    h("label", h("span", words), control, h("span.muted", help));
  const units = [["", "As the files say"], ...UNITS.map((unit) => [unit, unit])];
  const models = modelOptions(ownModels, settings.model);
  return h(
    ".settings",
    h("label.row", h("b", "Model"), select("Model", models, settings.model, keep("model"))),
    h(
      "details",
      { open: Boolean(settings.threshold || settings.pixel_size || settings.unit) },
      h("summary", "More settings"),
      field(
        "Threshold",
        number("threshold", { min: 0, max: 1, placeholder: "The model's own" }),
        "The least score for a name, from 0 to 1.",
      ),
      field(
        "Pixel size (µm)",
        number("pixel_size", { min: 0, placeholder: "As the files say" }),
        "The distance between the pixels of maps.",
      ),
      field(
        "Unit",
        select("Unit", units, settings.unit ?? "", keep("unit")),
        "For files that state none.",
      ),
    ),
  );
}
