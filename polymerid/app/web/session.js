/** Following the server: its one long job, and whether this page still shows the open results. */

import { get, post, shownResult, showResult } from "app/api";
import { fill, h } from "dom";
import { route } from "route";

const OWN_SCREENS = ["start", "samples", "finish"];
const TITLES = { read: "Reading the files", identify: "Identifying", teach: "Training" };
const [BUSY_MS, IDLE_MS] = [150, 2000];

const listeners = [];
const [words, bar] = [h("span", { role: "status" }), h("progress", { "aria-label": "Progress" })];
const cancelButton = h("button", { onclick: () => cancel() }, "Cancel");
const strip = h(".work", { hidden: true }, words, bar, cancelButton);
const notices = h(".standing");
let app, aborter, outdated, standing;

/** The server's latest state. */
export let state;

export const onState = (listener) => listeners.push(listener);

export async function firstLook() {
  state = await get("state");
  showResult(state.result?.key);
  return state;
}

export async function watch(started) {
  app = started;
  document.querySelector("main").before(strip, notices);
  if (state.job) follow().catch(() => {}); // The screens show its outcome.
  for (;;) {
    if (!aborter) await look().then(offerReload, (error) => showStanding(error.message));
    await new Promise((resolve) => setTimeout(resolve, IDLE_MS));
  }
}

const resultName = () => state.result.folder.split("/").at(-1);

async function look() {
  state = await get("state");
  const readOnly = state.result?.is_writable === false;
  showStanding(
    state.fault ||
      (readOnly && `${resultName()} is read-only, so no correction can be saved there.`),
  );
  for (const listener of listeners) listener();
}

function showStanding(message) {
  if (message === standing) return;
  standing = message;
  fill(notices, message && h("p.notice.error", { role: "alert" }, message));
}

/** Ask before other results are shown, or the next key would correct another particle. */
function offerReload() {
  if (aborter || outdated?.open || (state.result?.key ?? "") === shownResult()) return;
  if (!(shownResult() && state.result)) return showOpenResult();
  outdated = h(
    "dialog",
    {
      "aria-label": "Other results",
      onclose: () => {
        outdated.remove();
        showOpenResult();
      },
    },
    h("h2", "This page shows earlier results"),
    h("p", "These results have been identified again, or others were opened in another tab."),
    h("p", "The corrections that you saved are kept. Open now: ", h("b", resultName())),
    h("button.primary", { onclick: () => outdated.close() }, "Show the open results"),
  );
  document.body.appendChild(outdated).showModal();
}

async function showOpenResult() {
  showResult(state.result?.key);
  await app.reload();
}

export function showProgress(text, share) {
  if (words.textContent !== text) fill(words, text);
  if (share === undefined || share === null) bar.removeAttribute("value");
  else bar.value = share;
}

/** Show `text` until `promise` settles, unless the bar is in use. */
export function whileShowing(text, promise) {
  if (aborter) return promise;
  showProgress(text);
  [strip.hidden, cancelButton.hidden] = [false, true];
  return promise.finally(() => ([strip.hidden, cancelButton.hidden] = [!aborter, false]));
}

async function cancel() {
  aborter?.abort();
  showProgress("Cancelling");
  await post("cancel").catch(() => {});
}

/**
 * Follow the job that `begin(signal)` starts, and go on to the screen of its outcome.
 *
 * Rejects with its error. If it is cancelled, nothing happens.
 */
export async function work(begin) {
  if (aborter) throw new Error("Other work is still running. Wait for it, or cancel it.");
  aborter = new AbortController();
  const [{ signal }, focused] = [aborter, document.activeElement];
  showProgress("Starting");
  strip.hidden = false;
  cancelButton.focus();
  try {
    const answer = await begin(signal);
    if (signal.aborted) await post("cancel");
    for (await look(); state.job; await look()) {
      showProgress(state.job.text ?? TITLES[state.job.name], state.job.share);
      await new Promise((resolve) => setTimeout(resolve, BUSY_MS));
    }
    const outcome = answer?.is_open ? { name: "identify" } : state.outcome;
    if (outcome.error && !outcome.is_cancelled)
      throw Object.assign(new Error(outcome.error), { outcome });
    if (outcome.error || !OWN_SCREENS.includes(route().screen)) return;
    if (outcome.name === "read") await showOpenResult();
    if (outcome.name === "read" && route().screen !== "samples") app.go("samples");
    if (outcome.name === "identify") await showOpenResult().then(() => app.go("counts"));
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    const hasFocus = document.activeElement === cancelButton;
    [aborter, strip.hidden] = [null, true];
    const tab = document.querySelector("nav [aria-current]");
    if (hasFocus) (focused.checkVisibility() ? focused : tab).focus();
  }
}

/** Follow the job that is running, unless this page does so already. */
export const follow = async () => aborter || work(() => {});

/** A place for what went wrong. `attempt(action)` is a listener that shows its error there. */
export function errorPlace() {
  const element = h("div");
  const show = (error, ...more) => {
    fill(element, h(".notice.error.lines", { role: "alert" }, error.message, more));
    element.scrollIntoView({ block: "nearest" });
  };
  const attempt =
    (action) =>
    async (...given) => {
      fill(element);
      try {
        await action(...given);
      } catch (error) {
        show(error);
      }
    };
  return { element, show, attempt };
}
