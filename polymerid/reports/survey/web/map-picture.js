/** A map's pixels: which particle is where, and a picture of them. */

/** The labels of the pixels that are no part of the filter, and how they are shown. */
export const AREAS = new Map([
  [-1, { label: "not measured", colour: "#f1e3b8" }],
  [-2, { label: "not counted", colour: "#c9bfe0" }],
]);
const [OPAQUE, OVER_PICTURE] = [255, 190];

export class MapPicture {
  /** `labels` and `starts` are the runs of the view "map". */
  constructor({ columns, rows, labels, starts }) {
    Object.assign(this, { columns, rows, labels, starts });
    this.canvas = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
    this.image = new ImageData(columns, rows);
    this.numbers = new Int32Array(columns * rows);
    this.boxes = new Map();
    this.#eachRun((number, start, end) => {
      this.numbers.fill(number, start, end);
      if (number <= 0) return;
      const [top, last] = [Math.floor(start / columns), Math.floor((end - 1) / columns)];
      const [left, right] =
        top === last ? [start % columns, ((end - 1) % columns) + 1] : [0, columns];
      const box = this.boxes.get(number) ?? { left, right, top };
      this.boxes.set(number, {
        left: Math.min(box.left, left),
        right: Math.max(box.right, right),
        top: box.top,
        bottom: last + 1,
      });
    });
  }

  /**
   * `colourOf` gives "#rrggbb" for a particle's number. `part` is what is painted of each particle:
   * "all", its "rim", or "none". Unless it is all, what lies under the canvas shows through.
   */
  paint(colourOf, part) {
    const pixels = new Uint32Array(this.image.data.buffer);
    const values = new Map([[0, 0]]);
    for (const [number, { colour }] of AREAS)
      values.set(number, pixelValue(colour, part === "all" ? OPAQUE : OVER_PICTURE));
    for (const number of this.boxes.keys())
      values.set(number, part === "none" ? 0 : pixelValue(colourOf(number), OPAQUE));
    this.#eachRun((number, start, end) => {
      pixels.fill(values.get(number), start, end);
      if (number <= 0 || part !== "rim") return;
      for (let place = start + 1; place < end - 1; place++) {
        const [above, below] = [place - this.columns, place + this.columns];
        if (this.numbers[above] === number && this.numbers[below] === number) pixels[place] = 0;
      }
    });
    this.canvas.getContext("2d").putImageData(this.image, 0, 0);
  }

  /** By colour, the particles' edges between two corners, as paths that `place` has moved. */
  outlines(colourOf, [left, top], [right, bottom], place) {
    const paths = new Map();
    const edge = (one, other, from, to) => {
      if (one === other || Math.max(one, other) <= 0) return;
      const colour = colourOf(Math.max(one, other));
      if (!paths.has(colour)) paths.set(colour, new Path2D());
      paths.get(colour).moveTo(...place(from));
      paths.get(colour).lineTo(...place(to));
    };
    for (let y = Math.max(0, Math.floor(top)); y <= Math.min(this.rows, bottom); y++) {
      for (let x = Math.max(0, Math.floor(left)); x <= Math.min(this.columns, right); x++) {
        edge(this.at(x, y), this.at(x - 1, y), [x, y], [x, y + 1]);
        edge(this.at(x, y), this.at(x, y - 1), [x, y], [x + 1, y]);
      }
    }
    return paths;
  }

  /** The label of a pixel. Outside the map it is 0. */
  at(x, y) {
    return (x >= 0 && x < this.columns && this.numbers[y * this.columns + x]) || 0;
  }

  /** The number of the nearest particle within `reach` pixels of a point, or 0. */
  near(x, y, reach) {
    let [found, nearest] = [this.at(Math.floor(x), Math.floor(y)), reach];
    if (found > 0) return found;
    found = 0;
    for (let row = Math.floor(y - reach); row < y + reach; row++) {
      for (let column = Math.floor(x - reach); column < x + reach; column++) {
        const [number, distance] = [
          this.at(column, row),
          Math.hypot(column + 0.5 - x, row + 0.5 - y),
        ];
        if (number > 0 && distance < nearest) [found, nearest] = [number, distance];
      }
    }
    return found;
  }

  #eachRun(visit) {
    for (let run = 0; run < this.labels.length; run++) {
      visit(this.labels[run], this.starts[run], this.starts[run + 1] ?? this.numbers.length);
    }
  }
}

/** An image's bytes are red, green, blue and opacity, so in one number they come backwards. */
const pixelValue = (colour, opacity) =>
  Number(
    `0x${opacity.toString(16)}${colour.slice(5, 7)}${colour.slice(3, 5)}${colour.slice(1, 3)}`,
  );

/** A `Picture` of pictures.py, with its `image` ready to be drawn. */
export async function loaded(picture) {
  const image = new Image();
  image.src = `data:image/${picture.limits.length ? "png" : "jpeg"};base64,${picture.content}`;
  await image.decode();
  return { ...picture, image };
}
