/** What shows on every screen: the headline, whether all is saved, and what needs the analyst. */

import { fill, h, refill } from "dom";
import { counted, whole } from "format";

const MOST_NAMED = 200;

export function showHeadline(element, result) {
  const figures = Object.entries(result?.decisions.headline ?? {});
  fill(
    element,
    figures.map(([name, count]) => h("span", h("b", whole(count)), ` ${name}`)),
  );
}

export function showSaving(element, result) {
  const { waiting, failed, outcome, isTyping } = result?.saving ?? {};
  let state = result && !result.isLive ? "Read-only report" : "";
  if (outcome && !result.decisions.missing.length) state = "All saved";
  if (waiting?.length) state = "Saving…";
  if (isTyping) state = "Enter saves the note";
  if (failed?.length) state = "Not saved";
  element.textContent = state;
  element.hidden = !state;
  element.dataset.state = state;
}

export function showBanners(element, result) {
  if (!result) return fill(element);
  const { lost, missing } = result.decisions;
  const { failed, trouble } = result.saving;
  // An alert that is drawn again would be read out again, and an open list would close.
  const shown = JSON.stringify([lost, missing, failed.map((step) => step.words), trouble]);
  if (element.shown === shown && element.firstChild) return;
  element.shown = shown;
  refill(
    element,
    failed.length > 0 && failures(result.saving),
    trouble &&
      !failed.length &&
      h("p.notice.error", { role: "alert" }, `This page may be out of date. ${trouble}`),
    missing.length > 0 && missingBanner(result, missing),
    lost.length > 0 &&
      h(
        ".notice",
        listing(
          `${counted(lost.length, "correction")} kept but not applied, as the spectra have changed or gone`,
          lost.map((entry) => `${entry.id}: ${entry.polymer} (spectrum ${entry.spectrum})`),
        ),
      ),
  );
}

export function failures(saving, canRetry = true) {
  const { failed } = saving;
  const count = failed.reduce((sum, step) => sum + (step.particles.size || 1), 0);
  const summary = [h("b", `${counted(count, "correction")} NOT saved. `), failed.at(-1).cause];
  const forget = (event) => {
    event.target.closest(".notice").remove();
    saving.discard();
  };
  return h(
    ".notice.error",
    { role: "alert" },
    listing(
      summary,
      failed.map((step) => step.words),
    ),
    canRetry && h("button.primary", { onclick: () => saving.retry() }, "Try again"),
    h("button", { onclick: forget }, "Discard"),
  );
}

/** Says what a large report leaves out. */
export function partialNotice({ size, particles: { total, with_spectra: withSpectra } }) {
  if (withSpectra === total) return null;
  const listed =
    size < total && `It lists only ${whole(size)}, so a list may be shorter than its count. `;
  return h(
    "p.notice.partial",
    `To stay small, this report holds the spectra of ${whole(withSpectra)} of the ${whole(total)} particles. `,
    listed,
    "The counts include all. Run “polymerid serve” on the folder to see all.",
  );
}

function missingBanner(result, missing) {
  const fault = h("b", { role: "alert" });
  const answer = (restored) => () =>
    result.saving
      .request((source) => source.missing(restored))
      .catch((error) => fill(fault, ` ${error.message}`));
  const summary = `corrections.csv has lost ${counted(missing.length, "saved correction")}. A spreadsheet may have saved an older copy.`;
  return h(
    ".notice",
    listing(
      [summary, fault],
      missing.map((entry) => `${entry.id}: ${entry.polymer}`),
    ),
    result.isLive && [
      h("button.primary", { onclick: answer(true) }, "Put back"),
      h("button", { onclick: answer(false) }, "Forget"),
    ],
  );
}

function listing(summary, lines) {
  const more = lines.length - MOST_NAMED;
  const items = [...lines.slice(0, MOST_NAMED), more > 0 && `and ${whole(more)} more`];
  return h(
    "details",
    h("summary", summary),
    h(
      "ul",
      items.map((item) => item && h("li", item)),
    ),
  );
}
