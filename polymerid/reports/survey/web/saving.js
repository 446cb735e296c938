/** The analyst's steps on their way to the server's log, and which of them this page may undo. */

import { counted, whole } from "format";

/**
 * Requests go one at a time and in order, so that an older answer never follows a newer one.
 *
 * A step has its `words` and the set of its particles' `places`. It has `polymerOf`, or a `note`, or
 * it `undoes` another step. Once saved, it has its `number` in the log, and its `size` there.
 */
export class Saving {
  waiting = [];
  failed = [];
  outcome = ""; // Of the last step.
  trouble = "";
  isTyping = false;
  #queue = Promise.resolve();
  #requests = 0;
  #materials = new Map();

  constructor(result) {
    this.result = result;
    // What another page does from now on is not this page's to undo.
    this.undoable = result.decisions.steps.map(({ step, row, id, polymer, size }) => ({
      number: step,
      size,
      words: `${polymer || "undecided"}: ${size > 1 ? counted(size, "particle") : id}`,
      places: new Set([result.placeOfRow[row]]),
    }));
  }

  isPending(place) {
    return this.waiting.some((step) => step.places.has(place));
  }

  /** The note that the particle will have once all is saved. */
  note(place) {
    const writesOne = (step) => step.note !== undefined && step.places.has(place);
    return [...this.failed, ...this.waiting].findLast(writesOne)?.note ?? this.result.note(place);
  }

  /** Say what a name of the analyst's own counts as. */
  declare(polymer, material) {
    this.#materials.set(polymer, material);
  }

  get declared() {
    return [...this.#materials].map(([name, material]) => ({ name, label: name, material }));
  }

  /** `polymerOf` is asked when the earlier steps are saved. Without it, only the `note` changes. */
  save(words, places, { polymerOf, note }) {
    const { reviewer } = this.result;
    this.#send({ words, places: new Set(places), polymerOf, note, reviewer });
  }

  /** Undo the last step, and give one of its particles. */
  undo() {
    const step = this.undoable.pop();
    if (!step) return undefined;
    this.#send({ words: `undid “${step.words}”`, places: new Set(step.places), undoes: step });
    return [...step.places][0];
  }

  retry() {
    for (const step of this.failed.splice(0)) this.#send(step);
  }

  discard() {
    this.failed = [];
    this.result.tell("change");
  }

  /** Ask the source for something that changes the result. It rejects if that fails. */
  request(ask) {
    return this.#inTurn(async () => {
      await ask(this.result.source);
      await this.result.update(await this.result.source.view("decisions"));
    });
  }

  /** Look for changes from another tab or a spreadsheet. */
  async poll() {
    if (this.#requests) return;
    const trouble = await this.request(() => {}).then(
      () => "",
      (error) => error.message,
    );
    if (trouble === this.trouble) return;
    this.trouble = trouble;
    this.result.tell("change");
  }

  #send(step) {
    const { result } = this;
    if (!step.undoes) this.undoable.push(step);
    this.waiting.push(step);
    result.tell("change");
    this.#inTurn(async () => {
      try {
        const decisions = await (step.undoes ? this.#askToUndo(step) : this.#askToChange(step));
        this.#supersede(step);
        await result.update(decisions);
      } catch (error) {
        this.#supersede(step);
        this.failed.push({ ...step, places: new Set(step.places), cause: error.message });
      }
      if (!Number.isInteger(step.number))
        this.undoable = this.undoable.filter((other) => other !== step);
      this.waiting.shift();
      result.tell("change");
    });
  }

  async #askToChange(step) {
    const { result } = this;
    const changes = [...step.places].map((place) => {
      const polymer = step.polymerOf?.(place);
      const known = result.names.get(polymer);
      const material = known ? known.is_own && known.material : this.#materials.get(polymer);
      const { reviewer, note } = step;
      return {
        id: result.particles.id[place],
        polymer,
        reviewer,
        note,
        "counts as": material || "",
      };
    });
    const decisions = await result.source.correct(changes, result.decisions.version);
    Object.assign(step, { number: decisions.step, size: decisions.changed });
    this.outcome = `Saved · ${step.words}`;
    return decisions;
  }

  async #askToUndo({ words, undoes }) {
    const { source, decisions } = this.result;
    if (!Number.isInteger(undoes.number)) return decisions; // It never reached the log.
    const answer = await source.undo(undoes.number, decisions.version);
    const left = undoes.size - answer.changed;
    if (!left) this.outcome = `Saved · ${words}`;
    else if (answer.changed)
      this.outcome = `Not undone for ${whole(left)}, which were changed since · ${undoes.words}`;
    else this.outcome = `Not undone, as it was changed since · ${undoes.words}`;
    return answer;
  }

  /** Trying a failed step again must not overrule a later one of its kind on its particles. */
  #supersede(step) {
    const isNote = ({ note, undoes }) => (undoes ?? { note }).note !== undefined;
    for (const failed of this.failed.filter((other) => isNote(other) === isNote(step)))
      for (const place of step.places) failed.places.delete(place);
    this.failed = this.failed.filter((failed) => failed.places.size);
  }

  #inTurn(job) {
    this.#requests++;
    const done = this.#queue.then(job).finally(() => this.#requests--);
    this.#queue = done.catch(() => {});
    return done;
  }
}
