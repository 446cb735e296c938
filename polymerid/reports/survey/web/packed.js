/** Reads what packing.py wrote. */

const ARRAYS = {
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};

function bytesOf(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return bytes;
}

/** A column of few different texts. */
class Words {
  constructor({ texts, codes }) {
    this.texts = texts;
    this.codes = unpacked(codes);
  }

  at(row) {
    return this.texts[this.codes[row]];
  }

  /** A function of a row, which asks `ask` only once for each text. */
  each(ask) {
    const answers = this.texts.map((text) => ask(text));
    return (row) => answers[this.codes[row]];
  }
}

/** A view with its numbers as typed arrays, and its words as `Words`. */
export function unpacked(data) {
  if (Array.isArray(data)) return typeof data[0] === "object" ? data.map(unpacked) : data;
  if (data?.constructor !== Object) return data;
  if (data.type in ARRAYS && "bytes" in data)
    return new ARRAYS[data.type](bytesOf(data.bytes).buffer);
  if (data.texts && data.codes) return new Words(data);
  return Object.fromEntries(Object.entries(data).map(([name, part]) => [name, unpacked(part)]));
}

/** One of a block's curves, `{ raw, levelled }`, with null where it was not measured. */
export function curveOf({ scales, levels }, place, points) {
  const bytes = bytesOf(levels.slice(4 * points * place, 4 * points * (place + 1)));
  const form = (shift, low, step) =>
    Array.from({ length: points }, (_, point) => {
      const both = bytes[3 * point] | (bytes[3 * point + 1] << 8) | (bytes[3 * point + 2] << 16);
      const level = (both >> shift) & 4095;
      return level ? low + (level - 1) * step : null;
    });
  const [rawLow, rawStep, low, step] = scales.subarray(4 * place);
  return { raw: form(12, rawLow, rawStep), levelled: form(0, low, step) };
}
