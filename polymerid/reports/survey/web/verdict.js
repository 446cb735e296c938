/** What is said of a particle in words. */

import { h } from "dom";
import { flagName, rounded, swatch, unitName } from "format";
import { EXCLUDED } from "result";
import { href } from "route";

export function title(result, place, screen, shortId) {
  const { particles } = result;
  const [id, map] = [particles.id[place], particles.map.at(place)];
  const link =
    map &&
    screen !== "maps" &&
    h("a.no-print", { href: href("maps", { map, id }) }, "Show on the map");
  return [h("h2", shortId(id)), link];
}

export function answers(result, place) {
  const { about, particles } = result;
  const named = (polymer) =>
    h("b", swatch(result.name(polymer).colour), result.name(polymer).label);
  const [best] = result.candidates(place);
  const [reason, second] = [particles.reason.at(place), particles.second_polymer.at(place)];
  const score =
    best.score !== "–" && ` Best ${about.score_name} ${best.score}, threshold ${about.threshold}.`;
  const [decision, note] = [result.decision(place), result.note(place)];
  const flags = particles.flags
    .at(place)
    .split(";")
    .filter((name) => name && name !== reason);
  const flag = (name) =>
    h(
      "span.tag",
      { title: about.flags[name], class: about.attention_flags.includes(name) && "attention" },
      flagName(name),
    );
  const meanings = flags
    .filter((name) => about.attention_flags.includes(name))
    .map((name) => ` ${about.flags[name]}`);
  return [
    h("p.facts.muted", facts(result, place).join(" · "), flags.map(flag)),
    h(
      "p.model",
      h("span.who", "Model"),
      h(
        "span",
        named(result.modelPolymer(place)),
        second && [" with ", named(second)],
        h("span.muted", ` ${about.reasons[reason]}`, score, meanings),
      ),
    ),
    (decision || note || result.isLive) &&
      h(
        "p.analyst",
        h("span.who", "Analyst"),
        h(
          "span",
          decision && named(decision.polymer),
          h("span.muted", remarks(decision, result.status(place)), note && ` “${note}”`),
        ),
      ),
  ];
}

function remarks(decision, status) {
  if (!decision) return "Not yet reviewed.";
  const done = { [EXCLUDED]: "Not counted", confirmed: "Confirmed" }[status] ?? "Renamed";
  return ` ${done}${decision.reviewer && ` by ${decision.reviewer}`}.`;
}

function facts(result, place) {
  const { particles } = result;
  const unit = unitName(particles.size_unit.at(place));
  const [length, width, curve, area, carbonyl] = [
    "length_um",
    "width_um",
    "fibre_length_um",
    "area_um2",
    "carbonyl_index",
  ].map((measure) => rounded(particles[measure]?.[place]));
  return [
    particles.sample.at(place) && `Sample ${particles.sample.at(place)}`,
    length && `${length}${width && ` × ${width}`} ${unit}`,
    curve && `${curve} ${unit} along its curve`,
    area && `${area} ${unit === "µm" ? "µm²" : "pixels in area"}`,
    particles.shape.at(place),
    particles.at_edge[place] && "cut by an edge",
    carbonyl &&
      result.polymer(place) === result.modelPolymer(place) &&
      `carbonyl index ${carbonyl}`,
    particles.copies.at(place) && `counted once with ${particles.copies.at(place)}`,
    ...particles.details.map(
      ({ heading, cells }) => cells.at(place) && `${heading}: ${cells.at(place)}`,
    ),
  ].filter(Boolean);
}

/** The bands that speak for and against a reference, with their vibrations. */
export function bandsInWords({ short, bands }) {
  if (!bands.length)
    return h("span.muted", `No band is clear enough to speak for or against ${short}.`);
  const group = (kind, selector, words) => {
    const found = bands
      .filter((band) => band.kind === kind)
      .sort((one, other) => other.wavenumber - one.wavenumber);
    const listed = found.map((band) => `${band.wavenumber} ${band.vibration}`.trim()).join(", ");
    return listed && [h(selector, words), ` ${listed}. `];
  };
  return [
    group("veto", "b.against", `Rules out ${short} (×):`),
    group("own", "b", "The reference's bands, which only the app judges:"),
    group("shared", "b.for", `For ${short}:`),
    group("lacking", "b.against", "Against, lacking in the particle (−):"),
    group("extra", "b.against", "Against, extra in the particle (+):"),
  ];
}
