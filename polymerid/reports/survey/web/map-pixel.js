/** The pixel that was clicked: its spectrum as measured, and the model's answer for it. */

import { fill, h } from "dom";
import { swatch } from "format";
import { curveOf, unpacked } from "packed";
import { spectrumPlot } from "plot";

const ONLY_IN_APP =
  "No particle is here. To see a pixel's spectrum, run “polymerid serve” on the results folder.";

/** `alone` is called when the user wants the pixel in place of its particle. */
export function pixelPanel(result, alone) {
  const { spectra } = result;
  const plot = spectrumPlot(spectra.axis);
  const [heading, reason] = [h(".row"), h("p.muted")];
  const line = document.createElementNS("http://www.w3.org/2000/svg", "polyline");
  const small = document.createElementNS(line.namespaceURI, "svg");
  small.setAttribute("viewBox", "0 0 1 1");
  small.setAttribute("preserveAspectRatio", "none");
  small.append(line);
  const element = h(".map-pixel.no-print", { hidden: true }, heading, small, reason, plot.element);
  const enlarge = h("button.quiet.push", { onclick: alone }, "Enlarge");
  let asked = 0;

  async function answerFor(name, x, y) {
    if (!result.isLive) throw new Error(ONLY_IN_APP);
    const found = unpacked(await result.source.map("pixel", { name, x, y }));
    // A reference over noise would suggest a name.
    const named = result.about.without_bands.includes(found.reason) ? [] : found.candidates;
    const candidates = named.map(async (candidate) => ({
      ...candidate,
      ...result.name(candidate.polymer),
      ...(await spectra.reference(candidate.reference)),
      substance: result.about.library.name[candidate.reference],
    }));
    const curve = curveOf(found.curves, 0, spectra.axis.length);
    return { ...found, curve, candidates: await Promise.all(candidates) };
  }

  async function show(name, x, y) {
    const [own, title] = [++asked, `Pixel ${x}, ${y}`];
    element.hidden = false;
    fill(heading, h("b", title), h("span.muted", "Reading…"));
    fill(reason);
    line.removeAttribute("points");
    plot.wait();
    try {
      const found = await answerFor(name, x, y);
      if (asked !== own) return;
      const { label, colour } = result.name(found.polymer);
      const scores = found.candidates.map(({ short, score }) => `${short} ${score}`).join(" · ");
      fill(
        heading,
        h("b", title),
        h("b.named", swatch(colour), label),
        h("span.muted.cut", scores),
        enlarge,
      );
      const why = result.about.reasons[found.reason];
      fill(reason, why, " This is one pixel as measured, with the filter in it.");
      line.setAttribute("points", pointsOf(found.curve.raw));
      const [over, ...others] = found.candidates;
      plot.draw({
        name: title,
        curve: found.curve,
        over,
        others,
        isLevelled: false,
        isZoomed: false,
      });
    } catch (error) {
      if (asked !== own) return;
      fill(heading, h("b", title), h("span.muted", error.message));
      plot.say("");
    }
  }

  function hide() {
    asked++;
    element.hidden = true;
  }

  return { element, show, hide };
}

/** A curve within a square of side 1, with the highest wavenumber on the left. */
function pointsOf(values) {
  const known = [...values.entries()].filter(([, value]) => value !== null);
  const [low, high] = [Math.min, Math.max].map((end) => end(...known.map(([, value]) => value)));
  const [first, last] = [known[0]?.[0], known.at(-1)?.[0]];
  return known
    .map(
      ([point, value]) =>
        `${(last - point) / (last - first)},${(high - value) / (high - low || 1)}`,
    )
    .join(" ");
}
