/** The analyst's steps on their way to the server's log, and which of them this page may undo. */

import { counted, whole } from "format";

/**
 * Requests go one at a time and in order, so that an older answer never follows a newer one.
 *
 * A step has its `words`, and its `particles`: their places at the time, by id. It also has one of:
 * - `polymerOf(place)`, which is asked when the earlier steps are saved;
 * - a `note`;
 * - an `edit` of a map: `what` and its `fields`, as in map_routes.py, `made(ids)` and `refused(error)`;
 * - the step that it `undoes`.
 *
 * Once saved, it has its `number` in the log, and its `size` there. An edit gives a new `result`,
 * which takes this object over.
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
    this.undoable = result.decisions.steps.map(({ step, id, what, size }) => ({
      number: step,
      size,
      words: `${what}: ${size > 1 ? counted(size, "particle") : id}`,
      particles: new Map([[id]]),
    }));
  }

  isPending(place) {
    return this.waiting.some((step) => this.#isAbout(step, place));
  }

  hasFailed(place) {
    return this.failed.some((step) => this.#isAbout(step, place));
  }

  #isAbout(step, place) {
    return step.particles.has(this.result.particles.id[place]);
  }

  /** The note that the particle will have once all is saved. */
  note(place) {
    const writesOne = (step) => step.note !== undefined && this.#isAbout(step, place);
    return [...this.failed, ...this.waiting].findLast(writesOne)?.note ?? this.result.note(place);
  }

  /** Say what a name of the analyst's own counts as. */
  declare(polymer, material) {
    this.#materials.set(polymer, material);
  }

  get declared() {
    return [...this.#materials].map(([name, material]) => ({ name, label: name, material }));
  }

  /** Undo a step, or else this page's last, and give the id of one of its particles. */
  undo(step = this.undoable.pop()) {
    if (!step) return undefined;
    const particles = new Map(step.particles);
    this.save({ words: `undid “${step.words}”`, particles, undoes: step });
    return [...particles.keys()][0];
  }

  retry() {
    for (const step of this.failed.splice(0)) this.save(step);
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

  save(step) {
    step.reviewer ??= this.result.reviewer;
    if (!step.undoes) this.undoable.push(step);
    this.waiting.push(step);
    this.result.tell("change");
    this.#inTurn(async () => {
      try {
        const decisions = await (step.undoes ? this.#askToUndo(step) : this.#askToTake(step));
        this.#supersede(step);
        await this.result.update(decisions);
      } catch (error) {
        this.#supersede(step);
        if (step.edit) step.edit.refused(error);
        else
          this.failed.push({ ...step, particles: new Map(step.particles), cause: error.message });
      }
      if (!Number.isInteger(step.number))
        this.undoable = this.undoable.filter((other) => other !== step);
      this.waiting.shift();
      this.result.tell("change");
    });
  }

  async #askToTake(step) {
    const { source, decisions } = this.result;
    const [{ edit, reviewer }, { version }] = [step, decisions];
    const answer = await (edit
      ? source.map(edit.what, { ...edit.fields, reviewer, version })
      : source.correct(this.#changesOf(step), version));
    Object.assign(step, { number: answer.step, size: answer.changed });
    this.outcome = `Saved · ${step.words}`;
    edit?.made(answer.made);
    return answer;
  }

  #changesOf({ particles, polymerOf, reviewer, note }) {
    return [...particles].map(([id, place]) => {
      const polymer = polymerOf?.(place);
      const known = this.result.names.get(polymer);
      const material = known ? known.is_own && known.material : this.#materials.get(polymer);
      return { id, polymer, reviewer, note, "counts as": material || "" };
    });
  }

  async #askToUndo({ words, undoes, reviewer }) {
    const { source, decisions } = this.result;
    if (!Number.isInteger(undoes.number)) return decisions; // It never reached the log.
    const answer = await source.undo(undoes.number, reviewer, decisions.version);
    const left = undoes.size - answer.changed;
    if (answer.why_not) this.outcome = `Not undone. ${answer.why_not} · ${undoes.words}`;
    else if (left > 0)
      this.outcome = `Not undone for ${whole(left)}, which were changed since · ${undoes.words}`;
    else this.outcome = `Saved · ${words}`;
    if (!answer.why_not)
      this.undoable = this.undoable.filter(({ number }) => number !== undoes.number);
    return answer;
  }

  /** Trying a failed step again must not overrule a later one of its kind on its particles. */
  #supersede(step) {
    const isNote = ({ note, undoes }) => (undoes ?? { note }).note !== undefined;
    for (const failed of this.failed.filter((other) => isNote(other) === isNote(step)))
      for (const id of step.particles.keys()) failed.particles.delete(id);
    this.failed = this.failed.filter((failed) => failed.particles.size);
  }

  #inTurn(job) {
    this.#requests++;
    const done = this.#queue.then(job).finally(() => this.#requests--);
    this.#queue = done.catch(() => {});
    return done;
  }
}
