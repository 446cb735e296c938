/** The particles by class of size, for all samples together or for one. */

import { fill, h, select } from "dom";
import { bar, legend, typed, unitName, whole } from "format";
import { barFigure, saveButtons } from "pictures";
import { href, remember, route } from "route";

const MOST_PRINTED = 12;

export function sizeChart(result, sizes, isPrinted) {
  const samples = [...new Set(sizes.map((row) => row.sample))];
  const blanks = new Set(result.about.blanks);
  const charts = h(".sizes");
  const chart = (sample) => {
    const rows = sizes.filter((row) => (sample ? row.sample === sample : !blanks.has(row.sample)));
    const filter = sample ? { sample } : { part: blanks.size ? "samples" : "" };
    return [...Map.groupBy(rows, (row) => row.size_unit)].map(([unit, rows]) =>
      sizeTable(result, sample || "All samples, without blanks", unit, rows, filter),
    );
  };
  const draw = (sample) => fill(charts, chart(sample));
  const choose = (sample) => {
    remember({ show: "sizes", sample });
    draw(sample);
  };
  const options = samples.map((sample) => [sample, sample]);
  if (samples.length > 1 && samples.some((sample) => !blanks.has(sample)))
    options.unshift(["", "All samples"]);
  const [chosen] = options.find(([sample]) => sample === route().params.sample) ?? options[0];
  if (isPrinted && samples.length <= MOST_PRINTED)
    fill(
      charts,
      options.map(([sample]) => chart(sample)),
    );
  else draw(chosen);
  return [
    h(
      ".table-top",
      legend(result, new Set(sizes.map((row) => row.polymer))),
      options.length > 1 && !isPrinted && select("Sample", options, chosen, choose),
    ),
    charts,
    h(
      "p.muted",
      "These are the counted particles that have a size. In a map, that is the largest Feret diameter, ",
      "or a fibre's length along its curve. sizes.csv has each sample's concentrations by size.",
    ),
  ];
}

function sizeTable(result, title, unit, rows, filter) {
  const edges = [0, ...result.decisions.counting.size_classes];
  const classes = edges.map((low, place) => {
    const byPolymer = Map.groupBy(
      rows.filter((row) => row.size_from === low),
      (row) => row.polymer,
    );
    const parts = [...result.names.keys()]
      .filter((polymer) => byPolymer.has(polymer))
      .map((polymer) => ({ polymer, count: total(byPolymer.get(polymer)) }));
    return { low, high: edges[place + 1], parts, count: total(parts) };
  });
  const most = Math.max(...classes.map((group) => group.count));
  const used = classes.slice(
    classes.findIndex((group) => group.count),
    classes.findLastIndex((group) => group.count) + 1,
  );
  const line = ({ low, high, parts, count }) => {
    const link = href("review", { ...filter, size: `${low}_${high ?? Infinity}_${unit}` });
    return h(
      "tr",
      h("td.number.whole", sizeClass(low, high)),
      h("td.number", count ? h("a", { href: link }, whole(count)) : "0"),
      h("td", bar(result, parts, count / most)),
    );
  };
  const headings = [
    h("th.number.whole", `Length, ${unitName(unit)}`),
    h("th.number", "Particles"),
    h("th", "By polymer"),
  ];
  const figure = () => {
    const bars = used.map(({ low, high, parts }) => ({
      name: `${sizeClass(low, high)} ${unitName(unit)}`,
      parts: parts.map((part) => ({ ...part, value: part.count })),
    }));
    return barFigure(result, `Sizes: ${title}`, "Particles", bars);
  };
  return h(
    "table",
    h("caption", title, saveButtons("the sizes", figure)),
    h("thead", h("tr", headings)),
    h("tbody", used.map(line)),
  );
}

export const sizeClass = (low, high) =>
  Number.isFinite(high) ? `${typed(low)}–${typed(high)}` : `${typed(low)} and over`;

const total = (rows) => rows.reduce((sum, row) => sum + row.count, 0);
