/** Fetches spectra and references. An answer may hold many, so all that came are kept. */

import { curveOf, unpacked } from "packed";

const KINDS = [null, "shared", "lacking", "extra", "veto"]; // As `Kind` in evidence.py.
const MOST_KEPT = 20_000;

function bandsOf({ slots, wavenumbers, kinds, assignments, vibrations }, pair) {
  return Array.from({ length: slots }, (_, slot) => pair * slots + slot)
    .filter((at) => kinds[at])
    .map((at) => ({
      wavenumber: wavenumbers[at],
      kind: KINDS[kinds[at]],
      vibration: vibrations[assignments[at]],
    }));
}

export class Spectra {
  #blocks = new Map();

  constructor(source, { axis }) {
    this.source = source;
    this.axis = Array.from({ length: axis.points }, (_, point) => axis.first + point * axis.step);
  }

  /**
   * The curve of this row of the store, and its candidates' references, each with its `r` and the
   * `bands` for and against it. From a server, `likeness` is the r with every reference.
   */
  async particle(row) {
    const [block, place] = await this.#find("spectrum", row);
    const curve = curveOf(block.curves, place, this.axis.length);
    return { curve, likeness: block.likeness, candidates: await this.#compared(block, place) };
  }

  /** Any reference, as if it were a candidate of this row. Only a server can judge that. */
  async comparison(row, reference) {
    const block = unpacked(await this.source.view("spectrum", { row, reference }));
    return (await this.#compared(block, 0))[0];
  }

  /** A reference's curve, and its own bands. */
  async reference(row) {
    const [block, place] = await this.#find("reference", row);
    const bands = bandsOf(block.bands, place).map((band) => ({ ...band, kind: "own" }));
    return { reference: row, curve: curveOf(block.curves, place, this.axis.length), bands };
  }

  #compared(block, place) {
    const count = block.candidates.length / block.rows.length;
    const candidates = Array.from({ length: count }, async (_, rank) => {
      const pair = place * count + rank;
      const reference = await this.reference(block.candidates[pair]);
      return { ...reference, r: block.r[pair], bands: bandsOf(block.bands, pair) };
    });
    return Promise.all(candidates);
  }

  async #find(view, row) {
    const key = `${view} ${row}`;
    if (!this.#blocks.has(key)) {
      if (this.#blocks.size > MOST_KEPT) this.#blocks.clear();
      this.#blocks.set(key, this.source.view(view, { row }).then(unpacked));
    }
    try {
      const coming = this.#blocks.get(key);
      const block = await coming;
      for (const other of block.rows) this.#blocks.set(`${view} ${other}`, coming);
      return [block, block.rows.indexOf(row)];
    } catch (error) {
      this.#blocks.delete(key);
      throw error;
    }
  }
}
