/** One particle: the model's answer and the analyst's, its candidates, and its spectrum over them. */

import { choose, matching } from "chooser";
import { fill, h, refill } from "dom";
import { swatch } from "format";
import { keyButton, singleClick } from "keys";
import { shortener } from "names";
import { download, saveButtons } from "pictures";
import { spectrumPlot } from "plot";
import { spellings } from "result";
import { answers, bandsInWords, title } from "verdict";

const FIGURE = "Paper figure";

const rText = (r) => `r ${r.toFixed(2).replace("-", "−")}`;

/** `nameAs` gives the chosen particles the name of the candidate of a rank. */
export function particlePanel(result, screen, focusList, nameAs) {
  const { about, particles, spectra } = result;
  const plot = spectrumPlot(spectra.axis);
  const [heading, verdict, choices, bands] = [
    h(".title"),
    h(".answers"),
    h(".candidates"),
    h("p.bands"),
  ];
  const shortId = shortener(result.size, (at) => particles.id[at]);
  let place;
  let spectrum; // Of `place`, once it has come.
  let laid; // The row of a reference that the analyst chose. It stays from one particle to the next.
  let rank = 0;
  let isLevelled = true;
  let isZoomed = false;

  const showFault = (error) => fill(bands, h("span.fault", { role: "alert" }, error.message));
  const hasBands = () => !about.without_bands.includes(particles.reason.at(place));

  /** The candidates, and then any reference that was laid over. */
  function comparisons() {
    const all = result.candidates(place).map((candidate, rank) => ({
      ...candidate,
      ...spectrum?.candidates[rank],
    }));
    if (laid !== undefined)
      all.push({ reference: laid, polymer: about.library.polymer.at(laid), ...spectrum?.laid });
    return all.map((over) => ({
      ...over,
      ...result.name(over.polymer),
      ...(!hasBands() && { bands: [] }),
      substance: about.library.name[over.reference] ?? "",
    }));
  }

  /** A report holds the bands and the r of the candidates alone. */
  async function fetchSpectrum(row, reference) {
    const found = await spectra.particle(row);
    if (reference === undefined) return found;
    const held = found.candidates.find((candidate) => candidate.reference === reference);
    const ask = () =>
      result.isLive ? spectra.comparison(row, reference) : spectra.reference(reference);
    return { ...found, laid: held ?? (await ask()) };
  }

  function refresh() {
    if (place === undefined) return;
    refill(heading, title(result, place, screen, shortId));
    fill(verdict, answers(result, place));
  }

  function compare(wanted = rank) {
    if (place === undefined) return;
    const all = comparisons();
    rank = (wanted + all.length) % all.length;
    refill(choices, all.map(choice));
    fill(bands, spectrum && hasBands() && bandsInWords(all[rank]));
    levelButton.setAttribute("aria-pressed", isLevelled);
    zoomButton.setAttribute("aria-pressed", isZoomed);
    if (!spectrum) return;
    const others = all.filter((_, other) => other !== rank);
    plot.draw({
      name: particles.id[place],
      curve: spectrum.curve,
      over: all[rank],
      others,
      isLevelled,
      isZoomed,
    });
  }

  function choice(over, index) {
    const isLaid = over.score === undefined;
    const isJudged = over.r !== undefined;
    const against = over.bands?.filter((band) => band.kind !== "shared").length;
    const tally = isJudged &&
      over.bands.length > 0 && [
        h("span.for", `${over.bands.length - against} for`),
        against > 0 && h("span.against", ` ${against} against`),
      ];
    const remove = () => {
      laid = undefined;
      compare(0);
      focusList();
    };
    const use = singleClick(() => nameAs(index));
    return h(
      ".candidate",
      h(
        "button.compare",
        {
          "aria-pressed": String(index === rank),
          onclick: () => compare(index),
          title: `${over.label}: ${over.substance}`,
        },
        h("span.cut", swatch(over.colour), over.label),
        h("b.number", { title: about.score_name }, over.score),
        h("span.cut.muted", over.substance),
        h("span.muted", isJudged && hasBands() && rText(over.r)),
        h("span.number", tally),
      ),
      isLaid && h("button.quiet.no-print", { onclick: remove }, "Remove"),
      !isLaid && result.isLive && keyButton("button.quiet.no-print", `${index + 1}`, "Use", use),
    );
  }

  async function show(wanted) {
    if (wanted === place && spectrum) return refresh();
    place = wanted;
    element.hidden = place === undefined;
    if (place === undefined) return;
    refresh();
    await load(laid !== undefined && rank === result.candidates(place).length ? rank : 0);
  }

  async function load(wantedRank) {
    const [asked, reference] = [place, laid];
    spectrum = null;
    compare(wantedRank);
    plot.wait();
    const isCurrent = () => place === asked && (laid === reference || laid === undefined);
    try {
      const found = await fetchSpectrum(particles.row[asked], reference);
      if (!isCurrent()) return;
      spectrum = found;
      compare();
    } catch (error) {
      if (isCurrent()) plot.say(error.message);
    }
  }

  function layOver() {
    if (place === undefined) return;
    const { name, polymer } = about.library;
    const likeness = spectrum?.likeness;
    const rows = [...name.keys()];
    if (likeness) rows.sort((one, other) => likeness[other] - likeness[one]);
    const entry = (row) => result.name(polymer.at(row));
    const byName = (row) => [name[row], ...spellings(entry(row))];
    const byOtherName = (row) => entry(row).also_called ?? [];
    const found = (typed) =>
      new Set([byName, byOtherName].flatMap((texts) => matching(rows, typed, texts)));
    const find = (typed) =>
      [...found(typed)].map((row, index) => ({
        words: name[row],
        remark: polymer.at(row) + (likeness ? ` · ${rText(likeness[row])}` : ""),
        colour: entry(row).colour,
        isDefault: Boolean(typed) && index === 0,
        take() {
          laid = row;
          load(-1);
        },
      }));
    choose("Lay a reference over the spectrum", find, focusList);
  }

  /** The figure of `polymerid draw`, over the reference that is shown. */
  async function drawFigure() {
    if (figureButton.ariaBusy) return;
    const [id, over] = [particles.id[place], comparisons()[rank]];
    const reference = over.substance || over.polymer; // A class stands for its nearest reference.
    fill(figureButton, "Drawing…").ariaBusy = true;
    try {
      await result.saving.request(() => {}); // The figure names the decision that was just made.
      const pdf = await result.source.draw(id, reference, result.decisions.version);
      const address = URL.createObjectURL(new Blob([pdf], { type: "application/pdf" }));
      download(address, `${id} over ${reference}`, "pdf");
    } catch (error) {
      showFault(error);
    }
    fill(figureButton, FIGURE).ariaBusy = null;
  }

  const keys = {
    ArrowRight: () => compare(rank + 1),
    ArrowLeft: () => compare(rank - 1),
    o: layOver,
    l() {
      isLevelled = !isLevelled;
      compare();
    },
    f() {
      isZoomed = !isZoomed;
      plot.zoom(null);
      compare();
    },
  };
  const levelButton = keyButton("button", "L", "Levelled", keys.l);
  const zoomButton = keyButton("button", "F", "Fingerprint", keys.f);
  const figureButton = h("button.quiet", { onclick: drawFigure }, FIGURE);
  const tools = h(
    ".row.tools.no-print",
    levelButton,
    zoomButton,
    keyButton("button", "O", "Reference…", layOver),
    h("span.line-key.push.muted", "particle"),
    saveButtons("the plot", plot.toSave),
    result.isLive && figureButton,
  );
  const element = h(".panel", heading, verdict, choices, plot.element, bands, tools);
  return { element, keys, show, refresh, fitPaper: plot.fitPaper };
}
