/** Adding the reviewed particles to the laboratory's model. It is used only once the user says so. */

import { get, post } from "app/api";
import { errorPlace, state, work } from "app/session";
import { fileName, modelOptions } from "app/settings";
import { fill, h, select } from "dom";

export function teaching() {
  const [errors, body] = [errorPlace(), h("div")];

  const show = errors.attempt(async () => {
    if (state.candidate) return assess(state.candidate);
    const { models } = await get("workspace");
    let base = models[0] ?? (state.result.settings.model || "default");
    const train = errors.attempt(async () => {
      await work(() => post("teach", { base }));
      if (state.candidate) assess(state.candidate).focus();
    });
    fill(
      body,
      h(
        "p",
        "It learns the particles that you confirmed or renamed. You see what that changes before you use it.",
      ),
      h(
        ".row",
        h(
          "label.row",
          "Add them to",
          select("Add them to", modelOptions(models, base), base, (chosen) => (base = chosen)),
        ),
        h("button", { onclick: train }, "Train a new model"),
      ),
    );
  });

  function assess(candidate) {
    const discard = errors.attempt(async () => {
      await post("discard");
      state.candidate = null;
      await show();
      body.querySelector("button").focus();
    });
    const use = h("button.primary", { onclick: adopt }, "Use this model");
    const told = h("div", { tabindex: -1 }, quality(candidate.quality), changes(candidate));
    fill(body, told, h(".row.choice", use, h("button", { onclick: discard }, "Discard it")));
    return told;
  }

  const adopt = errors.attempt(async () => {
    const [model, obstacle] = [await post("adopt"), state.result.why_not_again];
    const onclick = errors.attempt(() =>
      work(() => post("identify-again", { settings: { model } })),
    );
    state.candidate = null;
    fill(
      body,
      h(
        "p.notice.good",
        { role: "status" },
        `${fileName(model)} is now your laboratory's model, and new surveys use it. Earlier models are kept.`,
      ),
      h("p.muted", h("code", model)),
      obstacle
        ? h("p", `This survey cannot be identified again. ${obstacle}`)
        : h(
            ".row",
            h("button.primary", { onclick }, "Identify this survey again"),
            "Your corrections are kept.",
          ),
    );
    body.querySelector("button")?.focus();
  });

  return {
    element: h("section.card", h("h2", "Teach your laboratory's model"), errors.element, body),
    show,
  };
}

const percent = (share) => `${(100 * share).toFixed(0)}%`;

function quality({ spectra, accuracy, coverage, precision }) {
  const rightly = precision === undefined ? "" : `, ${percent(precision)} of them rightly`;
  return [
    h("h3", "Its quality"),
    h(
      "p",
      spectra
        ? `Each of ${spectra} spectra was held out in turn (cross-validation). The best match was ` +
            `right for ${percent(accuracy)}. It named ${percent(coverage)}${rightly}.`
        : "It cannot be measured yet. That takes two different particles of one polymer.",
    ),
  ];
}

function changes({ survey, library }) {
  const changed = (spectra) =>
    library.filter((change) => change.spectra === spectra && change.before !== change.after);
  return [
    table("In this survey's particles that you have not reviewed", survey),
    library
      ? [
          table("In the particles that it was taught", changed("yours"), "label"),
          table("In the library's own spectra", changed("default"), "label"),
        ]
      : h(
          "p.notice",
          "It was trained afresh, so any of its answers in the library may have changed.",
        ),
  ];
}

function table(title, rows, truth) {
  const heads = h(
    "tr",
    truth && h("th", "Really"),
    h("th", "Before"),
    h("th", "After"),
    h("th.number", "Spectra"),
  );
  const line = (change) =>
    h(
      "tr",
      truth && h("td", change[truth]),
      h("td", change.before),
      h("td", change.after),
      h("td.number", change.count),
    );
  return [
    h("h3", title),
    rows.length
      ? h("table", h("thead", heads), h("tbody", rows.map(line)))
      : h("p", "No name changes."),
  ];
}
