/** The listed particles, the one that is shown, and any others that are marked with it. */

export class Selection {
  list = [];
  at = -1;
  marked = new Set();
  #anchor = 0;

  /** `moved` is called after every change. */
  constructor(moved) {
    this.moved = moved;
  }

  /** The particle that is shown, or undefined. */
  get current() {
    return this.list[this.at];
  }

  /** The particles that a decision is about. */
  get chosen() {
    return this.marked.size ? [...this.marked] : this.list.slice(this.at, this.at + 1);
  }

  has(place) {
    return this.marked.size ? this.marked.has(place) : place === this.current;
  }

  /** Take another list, and stay on this particle if it is there. */
  relist(list, place) {
    this.list = list;
    this.move(Math.max(0, list.indexOf(place)));
  }

  move(index, { extend = false, toggle = false } = {}) {
    const before = this.chosen;
    this.at = Math.min(Math.max(index, 0), this.list.length - 1);
    if (!extend) this.#anchor = this.at;
    const [from, to] = [Math.min(this.#anchor, this.at), Math.max(this.#anchor, this.at)];
    this.marked = new Set(toggle ? before : from < to ? this.list.slice(from, to + 1) : []);
    if (toggle && !this.marked.delete(this.current)) this.marked.add(this.current);
    if (this.marked.size === 1) this.at = this.list.indexOf([...this.marked][0]);
    if (this.marked.size === 1) this.marked.clear();
    this.moved();
  }

  /** Gives a function that returns to this selection, if the list is still the same. */
  bookmark() {
    const { list, at, marked } = this;
    return () => {
      if (list !== this.list) return;
      [this.at, this.#anchor, this.marked] = [at, at, marked];
      this.moved();
    };
  }

  clear() {
    [this.at, this.marked] = [-1, new Set()];
    this.moved();
  }

  markAll() {
    this.marked = new Set(this.list.length > 1 ? this.list : []);
    this.moved();
  }

  /** Go to the particle after the chosen ones. */
  advance() {
    if (this.at < 0) return;
    this.move(
      1 + (this.marked.size ? this.list.findLastIndex((place) => this.has(place)) : this.at),
    );
  }
}
