/** The screen of maps: a map between the list of its particles and the one that is shown. */

import { partialNotice } from "banners";
import { fill, h, refill, select } from "dom";
import { legend, swatch } from "format";
import { backdropChooser } from "map-backdrop";
import { mapCanvas } from "map-canvas";
import { editTools } from "map-edits";
import { AREAS } from "map-picture";
import { pixelPanel } from "map-pixel";
import { unpacked } from "packed";
import { download } from "pictures";
import { go, remember } from "route";
import { workbench } from "workbench";

const NOT_LISTED = "#55606d";
const LABEL =
  "The map. Plus and minus zoom, the arrow keys move it, and Enter takes the particle in its middle.";

// An edit gives the result other particles, so the screen is made anew. This is how it was left.
let left = null;

export const mapsScreen = {
  id: "maps",
  title: "Maps",
  needsResult: true,
  suits: (result) => result.about.maps.length > 0,
  mount,
};

function mount(element, { result, source }) {
  const { maps } = result.about;
  const { id } = result.particles;
  const { version } = result.decisions;
  const [menu, caption, key] = [h("span"), h("span.muted"), h(".map-key")];
  const message = h("span.map-message.no-print", { role: "status" });
  const numberOf = (place) => Number(id[place].slice(id[place].lastIndexOf("#") + 1));
  let map;
  let coloured;
  let found; // The polymers on the map.
  let areas = [];
  let lastPoint;

  const canvas = mapCanvas(LABEL, clicked);
  const zoom = (factor) => () => canvas.zoom(factor);
  const keys = { "+": zoom(1.5), "=": zoom(1.5), "-": zoom(1 / 1.5), Escape: leaveTool };
  const bench = workbench(result, { screen: "maps", describe: () => map.name, moved, keys });
  const { selection } = bench;
  const backdrop = backdropChooser(result, canvas, say);
  const tools = editTools(result, canvas, selection, { say, send });
  const pixel = pixelPanel(result, () => showPixel(lastPoint, -1));
  const save = () => {
    const names = [...result.names.values()].filter(({ name }) => found.has(name));
    const png = canvas.toPng([...names, ...areas]);
    if (png) download(png, map.name, "png");
  };
  const zoomTools = h(
    ".map-tools.no-print",
    h("button", { onclick: keys["+"], "aria-label": "Zoom in" }, "+"),
    h("button", { onclick: keys["-"], "aria-label": "Zoom out" }, "−"),
    h("button", { onclick: zoom(0), "aria-label": "Show the whole map" }, "Whole"),
    h("button", { onclick: save, "aria-label": "Save the map as PNG" }, "Save"),
  );
  const mapPart = h(
    ".map",
    backdrop.element,
    result.isLive && tools.element,
    h(".map-frame", canvas.element),
    zoomTools,
    h(".map-foot", canvas.scaleBar, key),
  );
  const hint = h("p.map-hint.muted.no-print", "Click the map, or a row of the list.");
  bench.particle.prepend(hint, pixel.element);
  element.classList.add("bench", "maps");
  element.append(
    h(".top", h(".filters", menu, h(".map-caption", caption, message)), partialNotice(result)),
    bench.list,
    mapPart,
    bench.particle,
    bench.paper,
  );

  /** A text or an Error takes the place of the caption. */
  function say(what) {
    message.classList.toggle("fault", what instanceof Error);
    fill(message, what.message ?? what);
  }

  function moved() {
    canvas.mark(selection.chosen.map(numberOf));
    canvas.pin([]);
    pixel.hide();
    tools.draw();
  }

  function clicked(point, number, event) {
    const index = selection.list.findIndex((place) => numberOf(place) === number);
    if (tools.takesClick(id[selection.list[index]])) return;
    say("");
    const toggle = event.ctrlKey || event.metaKey || event.shiftKey;
    if (!toggle) showPixel(point.map(Math.floor), index);
    else if (index >= 0) selection.move(index, { toggle });
  }

  /** With the particle at `index` of the list. With -1 none is selected, so no key decides one. */
  function showPixel([x, y], index) {
    if (index < 0) selection.clear();
    else selection.move(index);
    if (x < 0 || y < 0 || x >= map.columns || y >= map.rows || (index >= 0 && !result.isLive))
      return;
    lastPoint = [x, y];
    canvas.pin([[x + 0.5, y + 0.5]]);
    pixel.show(map.name, x, y);
  }

  function leaveTool() {
    if (tools.tool()) return tools.take(null);
    say("");
    if (selection.at >= 0) selection.move(selection.at);
  }

  /** Save an edit. The map takes no other until the screen is made anew. */
  function send(what, fields, words) {
    mapPart.inert = true;
    const edit = {
      what,
      fields: { name: map.name, ...fields },
      made: ([first = ""]) => element.hidden || remember({ id: first }),
      refused(error) {
        mapPart.inert = false;
        say(new Error(`Not saved. ${error.message}`));
      },
    };
    result.save(words, [], { edit });
  }

  function colour() {
    const wanted = `${result.decisions.revision} ${map?.name} ${areas.length}`;
    if (element.hidden || coloured === wanted) return;
    coloured = wanted;
    const polymers = new Map(
      selection.list.map((place) => [numberOf(place), result.polymer(place)]),
    );
    canvas.colour((number) =>
      polymers.has(number) ? result.name(polymers.get(number)).colour : NOT_LISTED,
    );
    found = new Set(polymers.values());
    const polymerKey = legend(result, found, "short");
    polymerKey.append(...areas.map(({ label, colour }) => h("span", swatch(colour), label)));
    fill(key, polymerKey);
  }

  async function load(wanted, earlier) {
    canvas.open(null);
    tools.open([]);
    tools.take(earlier?.tool ?? null);
    backdrop.open(wanted, earlier?.backdrop);
    try {
      const runs = unpacked(await source.view("map", { name: wanted.name }));
      if (map !== wanted) return;
      canvas.open({ ...map, ...runs }, earlier?.view);
      tools.open(runs.edits);
      areas = [...AREAS].filter(([label]) => runs.labels.includes(label)).map(([, area]) => area);
      colour();
    } catch (error) {
      if (map === wanted) say(error);
    }
  }

  result.addEventListener("change", colour);
  return {
    show(params) {
      const wanted = maps.find(({ name }) => name === params.map) ?? maps[0];
      const isResumed = !map && left?.version === version && left.name === wanted.name;
      const earlier = isResumed ? left : undefined;
      if (wanted !== map) {
        [map, areas] = [wanted, []];
        fill(caption, map.caption);
        load(map, earlier);
      }
      const options = maps.map(({ name }) => [name, name]);
      refill(
        menu,
        select("Map", options, map.name, (name) => go("maps", { map: name })),
      );
      bench.show({ sort: params.sort, id: params.id, map: map.name, status: "all" });
      if (earlier && !id.includes(params.id)) selection.clear();
      colour();
    },
    hide() {
      const { name } = map;
      left = { version, name, view: canvas.view(), tool: tools.tool(), backdrop: backdrop.state() };
      bench.hide();
    },
  };
}
