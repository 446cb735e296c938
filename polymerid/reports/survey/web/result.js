/** An open result: its particles, and the analyst's decisions as the source last gave them. */

import { unpacked } from "packed";
import { Saving } from "saving";
import { Spectra } from "spectra";

export const EXCLUDED = "excluded";
export const UNKNOWN = "unknown";
export const BARE = "empty filter";

/** How one of `names` is written: "PE", "polyethylene (PE)" and "polyethylene". */
export const spellings = ({ name, label }) => [name, label, label.replace(/ \(.*\)$/, "")];

const UNCOUNTED = { material: EXCLUDED, colour: "#d9dde2" };

/**
 * A particle is known by its place in the columns of `particles`.
 *
 * It sends "change" when the decisions or their saving change.
 */
export class Result extends EventTarget {
  /** `reload` is called when the source has other particles than these, or none. */
  static async open(source, decisions, reload) {
    const views = ["about", "particles", "members"].map((name) => source.view(name));
    const [reviewer = "", ...packed] = await Promise.all([source.reviewer?.(), ...views]);
    return new Result({ source, reload, reviewer }, decisions, ...packed.map(unpacked));
  }

  constructor({ source, reload, reviewer }, decisions, about, particles, members) {
    super();
    Object.assign(this, { source, reload, reviewer, about, particles, members });
    this.isLive = Boolean(source.correct);
    this.size = particles.id.length;
    this.spectra = new Spectra(source, about);
    this.placeOfRow = new Int32Array((particles.row.at(-1) ?? 0) + 1).fill(-1);
    particles.row.forEach((row, place) => {
      this.placeOfRow[row] = place;
    });
    this.#take(decisions);
    this.saving = new Saving(this);
  }

  /** Go on from the result before an edit of a map, with the steps that wait or can be undone. */
  follow({ saving, reviewer }) {
    Object.assign(this, { saving, reviewer });
    saving.result = this;
  }

  /** Take a newer view "decisions". After an edit of a map, it is done once the new particles are shown. */
  async update(decisions) {
    if (decisions?.version !== this.decisions.version) return void this.reload();
    if (decisions.edits !== this.decisions.edits) return this.reload();
    if (decisions.revision === this.decisions.revision) return;
    if (JSON.stringify(decisions.counting) !== JSON.stringify(this.decisions.counting)) {
      this.members = unpacked(await this.source.view("members"));
    }
    this.#take(decisions);
    this.tell("change");
  }

  #take(decisions) {
    this.decisions = decisions;
    this.applied = unpacked(decisions);
    this.names = new Map(decisions.names.map((entry) => [entry.name, entry]));
    this.decided = new Int32Array(this.size).fill(-1);
    this.reviewed = [];
    this.notes = new Map();
    this.applied.rows.forEach((row, entry) => {
      const place = this.placeOfRow[row] ?? -1;
      if (place < 0) return;
      this.notes.set(place, this.applied.note.at(entry));
      if (!this.applied.polymer.at(entry)) return;
      this.decided[place] = entry;
      this.reviewed.push(place);
    });
  }

  /** Save a step on some particles. It goes by their ids, as an edit of a map changes their places. */
  save(words, places, change) {
    const particles = new Map(places.map((place) => [this.particles.id[place], place]));
    this.saving.save({ words, particles, ...change });
  }

  tell(what) {
    this.dispatchEvent(new Event(what));
  }

  /** A polymer's `label`, `short`, `material` and `colour`. */
  name(polymer) {
    return (
      this.names.get(polymer) ?? { ...UNCOUNTED, name: polymer, label: polymer, short: polymer }
    );
  }

  /** The saved `{ polymer, reviewer }` of a particle, or null. */
  decision(place) {
    const entry = this.decided[place];
    if (entry < 0) return null;
    const { polymer, reviewer } = this.applied;
    return { polymer: polymer.at(entry), reviewer: reviewer.at(entry) };
  }

  /** An undecided particle can have one too. */
  note(place) {
    return this.notes.get(place) ?? "";
  }

  modelPolymer(place) {
    return this.particles.counted[place] ? this.particles.polymer.at(place) : BARE;
  }

  /** What a particle counts as now. */
  polymer(place) {
    const entry = this.decided[place];
    return entry < 0 ? this.modelPolymer(place) : this.applied.polymer.at(entry);
  }

  /** "undecided", "confirmed", "renamed", "excluded", or "bare" for the empty filter. */
  status(place) {
    const polymer = this.polymer(place);
    if (this.decided[place] < 0) return polymer === BARE ? "bare" : "undecided";
    if (polymer === EXCLUDED) return EXCLUDED;
    return polymer === this.modelPolymer(place) ? "confirmed" : "renamed";
  }

  /** The model's best classes, as `{ polymer, score }`. */
  candidates(place) {
    return this.particles.candidates
      .map(({ polymer, score }) => ({ polymer: polymer.at(place), score: score.at(place) }))
      .filter(({ polymer }) => polymer);
  }

  /** Whether the model's best score is about the name that the particle has now. */
  hasBestScore(place) {
    const isModels = !["renamed", EXCLUDED].includes(this.status(place));
    return isModels || this.polymer(place) === this.particles.candidates[0].polymer.at(place);
  }

  /** The score of the name that the particle has now, as text. Only candidates have one. */
  score(place) {
    const candidates = this.candidates(place);
    const isNamed = ({ polymer }) => polymer === this.polymer(place);
    return (this.hasBestScore(place) ? candidates[0] : candidates.find(isNamed))?.score ?? "";
  }

  /** The length by which a particle falls into a size class, or NaN. Fibres go by their curve. */
  length(place) {
    return this.particles.fibre_length_um?.[place] || (this.particles.length_um?.[place] ?? NaN);
  }
}
