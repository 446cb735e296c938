/** The Plotly figure of a particle over one reference, with the other candidates in lanes below. */

import { asText, FONT, INK, MUTED } from "pictures";

const [FOR, AGAINST] = ["#1d6b3a", "#b0261c"];
const FINGERPRINT_TOP = 1900;
const MARGIN = { l: 58, r: 12, t: 45, b: 36 };
const LOW_MARGIN = { ...MARGIN, b: 18 };
const LOW = 360; // Pixels. A plot under this has no room for the lanes, or for the axis' title.
const LANE = 0.13; // Of the plot's height.
const MOST_STRETCH = 5; // Times the particle's. A flat part of a reference must still look flat.
const LABEL_WIDTH = 13;
const SIGNS = { shared: "", lacking: "−", extra: "+", veto: "×", own: "" };
const inkOf = ({ kind }) => ({ shared: FOR, own: MUTED })[kind] ?? AGAINST;

/** Without a `range`, the plot spans what was measured, or the fingerprint region of that. */
export function figureOf(axis, shown, width, height) {
  const { name, curve, over, isLevelled, isZoomed } = shown;
  const isLow = height < LOW;
  const others = isLow ? [] : shown.others;
  const form = isLevelled ? "levelled" : "raw";
  const measured = axis.filter((_, point) => curve.raw[point] !== null);
  const [high, low] = measured.length > 1 ? [measured.at(-1), measured[0]] : [axis.at(-1), axis[0]];
  const range = shown.range ?? [
    isZoomed && low < FINGERPRINT_TOP ? Math.min(high, FINGERPRINT_TOP) : high,
    low,
  ];
  const inRange = (values) =>
    values.map((value, point) =>
      axis[point] <= range[0] && axis[point] >= range[1] ? value : null,
    );
  const own = inRange(curve[form]);
  const [floor, top] = extent(own);
  const leastShare = (top - floor) / (span(curve[form]) || 1) / MOST_STRETCH;
  const reference = (other, from, to) =>
    stretched(inRange(other.curve[form]), from, to, leastShare * span(other.curve[form]));
  const line = (y, label, color, width, more) => ({
    x: axis,
    y,
    name: asText(label),
    mode: "lines",
    line: { color, width },
    hoverinfo: "skip",
    ...more,
  });
  const label = (other) => `${other.label}: ${other.substance}`;
  const bands = (over?.bands ?? []).filter(
    (band) => band.wavenumber <= range[0] && band.wavenumber >= range[1],
  );
  const fitted = (other) =>
    line(
      reference(other, isLevelled ? null : floor, top),
      label(other),
      other.colour,
      1.6,
      isLevelled && { fill: "tozeroy", fillcolor: `${other.colour}22` },
    );
  const lanes = others.length * LANE;

  const guides = ([color, wanted]) => ({
    x: wanted.flatMap((band) => [band.wavenumber, band.wavenumber, null]),
    y: wanted.flatMap(() => [0, 1, null]),
    yaxis: "y2",
    mode: "lines",
    line: { color, width: 1, dash: "dot" },
    opacity: 0.6,
    hoverinfo: "skip",
    showlegend: false,
  });
  const data = [
    ...[...Map.groupBy(bands, inkOf)].map(guides),
    ...others.map((other, lane) => {
      const base = (others.length - 1 - lane) * LANE + 0.01;
      return line(reference(other, base, base + LANE - 0.02), label(other), other.colour, 1.2, {
        yaxis: "y2",
      });
    }),
    ...(over ? [fitted(over)] : []),
    line(own, name, INK, 1.3, {
      hoverinfo: "all",
      hovertemplate: "%{x} cm⁻¹: %{y:.3f}<extra></extra>",
      legendrank: 1,
    }),
  ];
  const laneNames = others.map((other, lane) => ({
    text: asText(other.short.length > 9 ? `${other.short.slice(0, 8)}…` : other.short),
    xref: "paper",
    x: 0,
    xanchor: "right",
    yref: "paper",
    y: (others.length - 0.6 - lane) * LANE,
    yanchor: "middle",
    showarrow: false,
    font: { size: 10, color: MUTED },
  }));
  const unit = { text: "cm⁻¹", xref: "paper", x: 0, yref: "paper", y: 0, showarrow: false };
  const corner = { ...unit, xanchor: "right", yanchor: "top", xshift: -18 };
  const layout = {
    width,
    height,
    margin: isLow ? LOW_MARGIN : MARGIN,
    font: FONT,
    showlegend: false,
    hovermode: "x",
    xaxis: {
      range: [...range], // Plotly changes it.
      anchor: "y2",
      title: { text: isLow ? "" : "Wavenumber (cm⁻¹)", standoff: 4 },
      ticks: "outside",
      ticklen: 3,
      showline: true,
      linecolor: MUTED,
      showgrid: false,
      tickformat: "d",
    },
    yaxis: {
      domain: [lanes + 0.01, 1],
      fixedrange: true,
      title: { text: isLevelled ? "Levelled" : "Absorbance", standoff: 4 },
      nticks: 4,
      gridcolor: "#edf0f4",
      zeroline: false,
    },
    yaxis2: { range: [0, 1], fixedrange: true, visible: false },
    plot_bgcolor: "#fff0",
    annotations: [
      ...bandLabels(bands, range, width - MARGIN.l - MARGIN.r),
      ...(isLow ? [corner] : laneNames),
    ],
  };
  return { data, layout };
}

/** Labels over the plot. Those that would touch move apart. */
function bandLabels(bands, [high, low], width) {
  const sorted = bands.toSorted((one, other) => other.wavenumber - one.wavenumber);
  const wanted = sorted.map((band) => ((high - band.wavenumber) / (high - low)) * width);
  const places = [...wanted];
  for (let at = 1; at < places.length; at++)
    places[at] = Math.max(places[at], places[at - 1] + LABEL_WIDTH);
  for (let at = places.length - 1; at >= 0; at--)
    places[at] = Math.min(places[at], (places[at + 1] ?? width + LABEL_WIDTH) - LABEL_WIDTH);
  return sorted.map((band, at) => ({
    text: SIGNS[band.kind] + band.wavenumber,
    x: band.wavenumber,
    xshift: places[at] - wanted[at],
    yref: "paper",
    y: 1,
    yanchor: "bottom",
    textangle: -90,
    showarrow: false,
    font: { color: inkOf(band), size: 11 },
  }));
}

function extent(values) {
  const known = values.filter((value) => value !== null);
  return known.length ? [Math.min(...known), Math.max(...known)] : [0, 1];
}

function span(values) {
  const [low, high] = extent(values);
  return high - low;
}

/**
 * Scaled to lie between `floor` and `top`, as if they spanned `leastSpan` at least.
 * With no floor, 0 stays where it is.
 */
function stretched(values, floor, top, leastSpan) {
  const [lowest, high] = extent(values);
  const low = floor === null ? 0 : lowest;
  const scale = ((top || 1) - floor) / (Math.max(high - low, leastSpan) || 1);
  return values.map((value) => (value === null ? null : floor + (value - low) * scale));
}
