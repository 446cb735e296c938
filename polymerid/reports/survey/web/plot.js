/** The place where a spectrum is drawn. */

import { fill, h } from "dom";
import { figureOf } from "figure";
import { loadPlotly } from "pictures";

const SETTINGS = { displayModeBar: false, showTips: false, doubleClick: false };
const SAVED = { width: 1000, height: 560 };
const PAPER = { width: 680, height: 400 }; // Pixels across A4, within its margins. As in print.css.

export function spectrumPlot(axis) {
  const [graph, message] = [h(".graph", { role: "img" }), h("p.empty", { role: "status" })];
  const element = h(".plot", graph, message);
  let shown; // What `figureOf` draws, or null.
  let range; // The wavenumbers that were dragged across. They stay from one particle to the next.
  let plotly;
  let [isAsked, isPrinting] = [false, false];

  const figure = ({ width, height }) => figureOf(axis, { ...shown, range }, width, height);

  function draw(size) {
    const isFirst = !graph.layout;
    plotly.react(graph, { ...figure(size), config: SETTINGS });
    const over = shown.over ? ` over ${shown.over.label}` : "";
    graph.setAttribute("aria-label", `The spectrum of ${shown.name}${over}`);
    element.dataset.state = "drawn";
    if (!isFirst) return;
    graph.on("plotly_doubleclick", () => zoom(null));
    graph.on("plotly_relayout", (changed) => {
      if (Object.keys(changed).some((key) => key.startsWith("xaxis.range")))
        zoom([...graph.layout.xaxis.range]);
    });
  }

  /** Keys may come faster than plots can be drawn, so only the last one asked for is. */
  function redraw() {
    if (isAsked) return;
    isAsked = true;
    requestAnimationFrame(async () => {
      plotly = await loadPlotly().catch((error) => say(error.message));
      isAsked = false;
      if (plotly && shown && element.clientWidth && !isPrinting)
        draw({ width: element.clientWidth, height: element.clientHeight });
    });
  }

  /** Plotly's own zoom would keep the heights and the labels of the whole spectrum. */
  function zoom(wanted) {
    range = wanted;
    redraw();
  }

  function say(text, state = "empty") {
    shown = null;
    element.dataset.state = state;
    fill(message, text);
  }

  function toSave() {
    if (!shown) return null;
    const { data, layout } = figure(SAVED);
    const margin = { ...layout.margin, t: layout.margin.t + 36 };
    const legend = { orientation: "h", y: -0.12 };
    return { name: shown.name, data, layout: { ...layout, margin, legend, showlegend: true } };
  }

  /** Drawn anew, as the screen's drawing would have tiny labels if it were scaled to fit. */
  function fitPaper() {
    isPrinting = true;
    if (plotly && shown) draw(PAPER);
  }

  addEventListener("afterprint", () => {
    isPrinting = false;
    redraw();
  });
  new ResizeObserver(redraw).observe(element);
  return {
    element,
    say,
    toSave,
    fitPaper,
    zoom,
    wait: () => say("", "waiting"),
    draw(what) {
      shown = what;
      redraw();
    },
  };
}
