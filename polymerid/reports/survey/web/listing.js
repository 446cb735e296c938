/** Which particles the address asks for, and in what order. */

import { isMeant } from "chooser";
import { naturally } from "format";
import { EXCLUDED, spellings, UNKNOWN } from "result";

/** Each status filter's words, and the statuses that it lets through. */
export const STATUSES = {
  counted: ["Counted", "undecided", "confirmed", "renamed"],
  undecided: ["Not yet reviewed", "undecided"],
  decided: ["Reviewed", "confirmed", "renamed", EXCLUDED],
  confirmed: ["Confirmed", "confirmed"],
  renamed: ["Renamed", "renamed"],
  excluded: ["Excluded", EXCLUDED],
  all: ["Counted or not", "undecided", "confirmed", "renamed", EXCLUDED, "bare"],
};

/** For each parameter, what makes a test of a particle from its value. */
const FILTERS = {
  sample: ({ particles }, name) =>
    particles.sample.each((sample) => sample === name || (!sample && name === "(none)")),
  map: ({ particles }, name) => particles.map.each((map) => map === name),
  part: ({ particles, about }, part) =>
    particles.sample.each((sample) => about.blanks.includes(sample) === (part === "blanks")),
  polymer: (result, name) => (place) => result.polymer(place) === name,
  material: (result, wanted) => (place) => {
    const { material } = result.name(result.polymer(place));
    return wanted === "named" ? material !== UNKNOWN && material !== EXCLUDED : material === wanted;
  },
  group({ members, particles }, name) {
    const wanted = members.names.findIndex((group) => group.toLowerCase() === name.toLowerCase());
    return (place) => wanted >= 0 && members.places[particles.row[place]] === wanted;
  },
  flag({ particles, about }, flag) {
    const wanted = flag === "attention" ? about.attention_flags : [flag];
    return particles.flags.each((text) =>
      text.split(";").some((raised) => wanted.includes(raised)),
    );
  },
  size(result, text) {
    const [low, high, unit] = text.split("_");
    const hasUnit = result.particles.size_unit.each((own) => own === unit);
    return (place) =>
      hasUnit(place) && result.length(place) >= Number(low) && result.length(place) < Number(high);
  },
  search,
};

export const FILTER_NAMES = ["status", ...Object.keys(FILTERS)];

/** A search for "PE" means the polymer, and neither PET nor "specimen_1.csv". */
const polymerCalled = ({ names }, wanted) =>
  [...names.values()].find((entry) =>
    spellings(entry).some((name) => name.toLowerCase() === wanted),
  );

function search(result, text) {
  const wanted = text.trim().toLowerCase();
  const { id, sample, shape, copies, details } = result.particles;
  const exact = polymerCalled(result, wanted);
  if (exact) return (place) => result.polymer(place) === exact.name;
  const has = (cell) => cell.toLowerCase().includes(wanted);
  const isPolymer = (entry) => isMeant(text, [entry.label, ...entry.also_called], true);
  const polymers = new Set([...result.names.values()].filter(isPolymer).map(({ name }) => name));
  const columns = [sample, shape, copies, ...details.map(({ cells }) => cells)];
  const inColumns = columns.map((column) => column.each(has));
  return (place) =>
    has(id[place]) ||
    inColumns.some((test) => test(place)) ||
    polymers.has(result.polymer(place)) ||
    has(result.note(place));
}

/** The files that a search names, but which gave no particle. */
export function leftOut(result, text = "") {
  const wanted = text.trim().toLowerCase();
  if (!wanted || polymerCalled(result, wanted)) return [];
  return result.about.left_out.filter(({ file }) => file.toLowerCase().includes(wanted));
}

/** The status that is listed unless another is chosen. A search also finds what is not counted. */
export const usualStatus = (params) => (params.search ? "all" : "counted");

/** Whether a particle passes all the filters. */
export function filterOf(result, params) {
  const status = Object.hasOwn(STATUSES, params.status) ? params.status : usualStatus(params);
  const statuses = STATUSES[status].slice(1);
  const tests = Object.entries(FILTERS)
    .filter(([name]) => params[name])
    .map(([name, make]) => make(result, params[name]));
  return (place) => statuses.includes(result.status(place)) && tests.every((test) => test(place));
}

/** The places of the particles to list. `sort` is a column's name, after a minus if it falls. */
export function listOf(result, params) {
  const places = result.particles.queue.filter(filterOf(result, params));
  const [, minus, column] = /^(-?)(.*)$/s.exec(params.sort ?? "");
  const compare = comparison(result, column, minus ? -1 : 1);
  // The store is nearly in the order of the names, which saves most of the slow comparisons.
  if (compare) return Array.from(column === "id" ? places.sort() : places).sort(compare);
  const isDecided = (place) => result.decided[place] >= 0;
  return [...places.filter((place) => !isDecided(place)), ...places.filter(isDecided)];
}

function comparison(result, column, sign) {
  const { id, score } = result.particles;
  if (column === "id") return (one, other) => sign * naturally(id[one], id[other]);
  const names = [...result.names.keys()].sort((one, other) =>
    naturally(result.name(one).short, result.name(other).short),
  );
  const shownScore = (place) => Number.parseFloat(result.score(place).replace("<", ""));
  const value = new Map([
    ["polymer", (place) => names.indexOf(result.polymer(place))],
    ["score", (place) => (result.hasBestScore(place) ? score[place] : shownScore(place))],
    ["size", (place) => result.length(place)],
  ]).get(column);
  if (!value) return null;
  // Whichever way a column is sorted, its empty cells come last.
  const keys = Float64Array.from(id, (_, place) => sign * value(place)).map((key) =>
    Number.isNaN(key) ? Number.MAX_VALUE : key,
  );
  return (one, other) => keys[one] - keys[other];
}
