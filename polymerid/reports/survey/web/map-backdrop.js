/** Choosing what lies under a map's outlines. A report offers only the picture that it holds. */

import { h, refill, select } from "dom";
import { rounded } from "format";
import { alignPhotograph } from "map-align";
import { loaded } from "map-picture";

const [NONE, HELD, TOTAL, BAND, PHOTOGRAPH] = ["none", "held", "total", "band", "photograph"];
const OFFERED = [
  [TOTAL, "Total absorbance"],
  [BAND, "A band"],
  [PHOTOGRAPH, "Photograph"],
];
const CH_STRETCH = "2920";

/** `say` shows a message, or an Error. */
export function backdropChooser(result, canvas, say) {
  const { source, isLive } = result;
  const element = h(".row.map-backdrop.no-print");
  const file = h("input", { type: "file", accept: "image/*", hidden: true, onchange: upload });
  let map;
  let state = {}; // The `choice`, the `band`, the `picture` that is shown, and the title `inFigure`.
  let asked = 0;

  const wanted = () => (state.choice === BAND ? state.band : state.choice);
  const save = (what, fields) =>
    source.map(what, { name: map.name, version: result.decisions.version, ...fields });

  /** Show what `ask` gives, unless something else was asked for meanwhile. */
  async function show(ask) {
    const own = ++asked;
    state.picture = null;
    element.ariaBusy = true;
    draw();
    try {
      const found = await ask();
      const picture = found && (await loaded(found));
      if (asked === own) state.picture = picture;
    } catch (error) {
      if (asked === own) say(error);
    }
    if (asked !== own) return;
    element.ariaBusy = null;
    canvas.underlay(state.picture);
    draw();
  }

  function choose(changes) {
    Object.assign(state, changes);
    say("");
    if (state.choice === NONE) return show(() => null);
    if (state.choice === HELD) return show(() => state.held);
    return show(() => source.map("picture", { name: map.name, what: wanted() }));
  }

  async function firstPicture(own) {
    const held = await source.view("picture", { name: map.name });
    if (!held) return null;
    // In the app, the total absorbance is offered anyway.
    const isOffered = isLive && !held.is_in_figure;
    Object.assign(own, { held: !isOffered && held, inFigure: held.is_in_figure && held.title });
    own.choice = isOffered ? TOTAL : HELD;
    return held;
  }

  async function showInFigure({ target }) {
    const [own, what] = [state, target.checked && state.picture ? wanted() : null];
    if (what === HELD) return draw();
    const inFigure = what && own.picture.title;
    try {
      await save("figure", { what });
      Object.assign(own, { held: null, inFigure });
      if (state.choice === HELD && own === state) choose({ choice: TOTAL });
      say("Saved · the picture of the figure");
    } catch (error) {
      say(error);
    }
    draw();
  }

  async function upload() {
    const [chosen] = file.files;
    const reader = new FileReader();
    await new Promise((resolve) =>
      Object.assign(reader, { onloadend: resolve }).readAsDataURL(chosen),
    );
    file.value = "";
    const content = reader.result?.split(",")[1] ?? "";
    await source.map("preview", { file: chosen.name, content }).then(align).catch(say);
  }

  async function align(photograph) {
    const total = await source.map("picture", { name: map.name, what: TOTAL });
    const keep = async (on_photograph, on_map) => {
      await save("align", { content: photograph.content, on_photograph, on_map });
      choose({ choice: PHOTOGRAPH });
    };
    alignPhotograph(map, await loaded(total), await loaded(photograph), keep);
  }

  function draw() {
    const { choice, picture, held, inFigure } = state;
    const options = [
      [NONE, "Colours only"],
      ...(held ? [[HELD, `${held.title}${isLive ? ", as in the figure" : ""}`]] : []),
      ...(isLive ? OFFERED : []),
    ];
    const band = h("input", {
      type: "number",
      step: "any",
      value: state.band,
      "aria-label": "The band's wavenumber",
      onchange: (event) => choose({ band: event.target.value }),
    });
    const [low, high] = picture?.limits.map(rounded) ?? [];
    const isInFigure = inFigure ? inFigure === picture?.title : choice === NONE;
    const tick = h("input", {
      type: "checkbox",
      checked: isInFigure,
      disabled: choice === NONE ? isInFigure : !picture,
      onchange: showInFigure,
    });
    const realign = () => align(picture).catch(say);
    refill(
      element,
      select("Under the outlines", options, choice, (choice) => choose({ choice })),
      choice === BAND && h("label", band, " cm⁻¹"),
      choice === PHOTOGRAPH && [
        h("button", { onclick: () => file.click() }, "Choose a file…"),
        picture && h("button", { onclick: realign }, "Align…"),
      ],
      element.ariaBusy && h("span.muted", "Reading…"),
      high && h("span.muted.greys", { title: "Absorbance" }, low || "0", h("i"), high),
      isLive && h("label.push", tick, " In the paper's figure"),
      file,
    );
  }

  return {
    element,
    state: () => state,
    /** `earlier` is its `state` from before an edit. */
    open(opened, earlier) {
      [map, state] = [opened, earlier ?? { choice: NONE, band: CH_STRETCH }];
      canvas.underlay(earlier?.picture);
      if (earlier) draw();
      else
        show(() => firstPicture(state).catch((error) => (isLive ? Promise.reject(error) : null)));
    },
  };
}
