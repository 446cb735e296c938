/** Plotly, and saving what is drawn as a file. */

import { h } from "dom";

export const [INK, MUTED] = ["#1c2530", "#55606d"];
export const FONT = { family: "system-ui, sans-serif", size: 11, color: MUTED };

const TALLEST_BARS = 7000; // Pixels. A browser's pictures cannot be much larger.

let loading;

/** Plotly is large, so it loads after the page has opened. */
export function loadPlotly() {
  loading ??= new Promise((resolve, reject) => {
    const held = document.getElementById("plotly");
    const src =
      held.dataset.url || URL.createObjectURL(new Blob([held.text], { type: "text/javascript" }));
    const onerror = () => {
      loading = null;
      reject(new Error("The plotting library could not be loaded."));
    };
    document.head.append(h("script", { src, onload: () => resolve(window.Plotly), onerror }));
  });
  return loading;
}

/** Plotly reads tags and entities in any text. */
export const asText = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export function download(href, name, format) {
  h("a", { href, download: `${name.replace(/[^\p{L}\p{N}.-]+/gu, "_")}.${format}` }).click();
}

/** `figureOf` gives a Plotly figure with a `name`, or nothing. */
export function saveButtons(what, figureOf) {
  async function save(format) {
    const figure = figureOf();
    if (!figure) return;
    const { name, data, layout } = figure;
    const title = {
      text: asText(name),
      x: 0.01,
      y: 1,
      yanchor: "top",
      pad: { t: 12 },
      font: { size: 14 },
    };
    const size = { width: layout.width, height: layout.height, scale: format === "png" ? 2 : 1 };
    const plotly = await loadPlotly();
    download(
      await plotly.toImage({ data, layout: { ...layout, title } }, { format, ...size }),
      name,
      format,
    );
  }
  const button = (format) => {
    const words = format.toUpperCase();
    return h(
      "button.quiet",
      { onclick: () => save(format), "aria-label": `Save ${what} as ${words}` },
      words,
    );
  };
  return h("span.save.muted.whole.no-print", "Save ", button("svg"), button("png"));
}

/** Bars in parts by polymer. Each row has a `name`, and `parts` with a `polymer` and a `value`. */
export function barFigure(result, name, axisTitle, rows) {
  const pieces = rows.flatMap(({ parts }, row) => parts.map((part) => ({ ...part, row })));
  const byPolymer = Map.groupBy(pieces, (piece) => piece.polymer);
  const found = [...result.names.values()].filter((entry) => byPolymer.has(entry.name));
  const data = found.map(({ name, label, colour }) => ({
    type: "bar",
    orientation: "h",
    name: asText(label),
    marker: { color: colour },
    x: byPolymer.get(name).map((piece) => piece.value),
    y: byPolymer.get(name).map((piece) => piece.row),
  }));
  const step = Math.min(24, TALLEST_BARS / rows.length);
  const layout = {
    width: 1100,
    height: 110 + Math.max(step * rows.length, 20 * data.length),
    margin: { t: 50, b: 60 },
    font: FONT,
    barmode: "stack",
    legend: { traceorder: "normal" },
    xaxis: { title: { text: axisTitle } },
    yaxis: {
      range: [rows.length - 0.5, -0.5],
      tickvals: [...rows.keys()],
      ticktext: rows.map((row) => `${asText(row.name)} `),
      tickfont: { size: Math.min(FONT.size, step) },
      automargin: true,
      showgrid: false,
      zeroline: false,
    },
  };
  return { name, data, layout };
}
