/** Before counting: how the files fell into samples and blanks, as a table that can be changed. */

import { post } from "app/api";
import { inTurn, isSaving, load, onSurvey, survey } from "app/draft";
import { editing } from "app/editor";
import { errorPlace, follow, onState, state } from "app/session";
import { onFilesDropped } from "app/upload";
import { fill, h } from "dom";

export const samples = { id: "samples", title: "Samples", needsResult: false, mount };

// Leaving a cell saves it, so that a reload loses nothing.
addEventListener("beforeunload", () => document.activeElement?.blur());

function mount(element) {
  const [errors, waiting] = [errorPlace(), h("div")];
  const editor = editing(errors, () => revisit());
  element.append(h(".page", editor.lead, errors.element, waiting, editor.element));
  onFilesDropped(element, editor.takeFiles);
  let revisited;

  const revisit = errors.attempt(async () => {
    revisited = state.result?.key;
    if (state.result?.why_not_samples) return load();
    if ((await inTurn(() => post("revisit"))).is_reading) await follow();
    await load();
  });

  /** Follow a job's outcome, and another tab. */
  function keepUp() {
    if (element.hidden || isSaving()) return;
    if (!survey) fill(waiting, withoutSurvey(revisit));
    if (state.job) return;
    if (!state.draft && state.result && state.result.key !== revisited) revisit();
    else if (state.draft?.revision !== survey?.revision) load().catch(errors.show);
  }

  onState(keepUp);
  onSurvey(() => {
    fill(waiting, !survey && withoutSurvey(revisit));
    editor.draw();
  });
  return {
    show() {
      if (state.draft?.key !== survey?.key) editor.hide();
      editor.showModels();
      revisit();
    },
  };
}

function withoutSurvey(revisit) {
  const { job, result, outcome } = state;
  if (job) return h("p.muted", "The files are being read.");
  if (result?.why_not_samples)
    return h("p.notice", `The samples cannot be changed. ${result.why_not_samples}`);
  if (result) return h("button", { onclick: revisit }, "Show the samples");
  const failure = outcome.name === "read" && !outcome.is_cancelled && outcome.error;
  return [
    failure && h(".notice.error.lines", { role: "alert" }, failure),
    h(
      "p",
      "No spectra have been read. Choose some under ",
      h("a", { href: "#start" }, "Start"),
      ".",
    ),
  ];
}
