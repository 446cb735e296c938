/** The frame of the interface: its tabs, and the result that they show. */

import { failures, showBanners, showHeadline, showSaving } from "banners";
import { countsScreen } from "counts";
import { fill, h, refill } from "dom";
import { mapsScreen } from "maps";
import { Result } from "result";
import { reviewScreen } from "review";
import { go, href, onRoute, route } from "route";

const POLL_MS = 3000;

/**
 * Show the interface, and give the `app`.
 *
 * Each method of `source` gives a promise, which rejects with an Error fit to be shown:
 * - `view(name, params)`: a view of views.py. With no result open, "decisions" gives null.
 * - Only when live: `correct(changes, version)`, `undo(step, reviewer, version)` and the changes among
 *   `map(what, fields)` of map_routes.py, which give the view "decisions" with their `step` and how
 *   many they `changed`; `reviewer()`, `setReviewer(name)`, `missing(restored)`,
 *   `counting({ by, size_classes })`, and
 *   `draw(id, reference, version)`, which gives the bytes of a PDF.
 *
 * `screens` are more tabs, `{ before: [...], after: [...] }`. Each is
 * `{ id, title, needsResult, mount(element, app) }`, and is at `#id`. `mount` is called when the
 * screen is first shown, and again for a new result if it `needsResult`. It may give
 * `{ show(params), hide() }`. The element scrolls; put a `.page` in it for margins.
 *
 * The `app` has:
 * - `source`, and `result`, which is null or has `decisions`, the latest of that view;
 * - `reload()`: a promise. Call it when a result was opened, replaced or closed;
 * - `go(id, params)`.
 */
export async function start({ source, screens: { before = [], after = [] } = {} }) {
  const all = [...before, countsScreen, reviewScreen, mapsScreen, ...after];
  const tabs = h("nav", { "aria-label": "Screens" });
  const [headline, saving] = [h("p.headline"), h("span.tag.saving", { role: "status" })];
  const [banners, unsaved, fault, main] = [h(".banners"), h(".banners"), h(".banners"), h("main")];
  const mounted = new Map();
  const lastParams = new Map();
  const app = { source, result: null, go, reload };
  let shown;
  let loading = Promise.resolve();

  function reload() {
    loading = loading.then(open).catch(showFault);
    return loading.then(show);
  }

  function showFault(error) {
    fill(fault, h("p.notice.error", { role: "alert" }, error.message));
  }

  async function open() {
    const [old, decisions] = [app.result, await source.view("decisions")];
    fill(fault);
    const isSameRun = old && old.decisions.version === decisions?.version;
    if (isSameRun && old.decisions.edits === decisions.edits) return void old.saving.poll();
    app.result = decisions && (await Result.open(source, decisions, reload));
    app.result?.addEventListener("change", showState);
    if (isSameRun) app.result.follow(old);
    else forget(old);
    for (const [screen, view] of mounted) {
      if (!screen.needsResult) continue;
      if (view === shown) leave();
      view.element.remove();
      mounted.delete(screen);
    }
    document.title = app.result ? `${app.result.about.folder} · polymerid` : "polymerid";
    showState();
  }

  function forget(old) {
    // The ids of corrections that failed may now be those of other spectra.
    const showUnsaved = () =>
      fill(unsaved, old.saving.failed.length > 0 && failures(old.saving, false));
    old?.addEventListener("change", showUnsaved);
    old?.tell("change");
    lastParams.clear();
  }

  function showState() {
    showHeadline(headline, app.result);
    showSaving(saving, app.result);
    showBanners(banners, app.result);
  }

  function leave() {
    shown.element.hidden = true;
    shown.hide?.();
    shown = null;
  }

  function show() {
    const offered = all.filter(
      (candidate) =>
        !candidate.needsResult || (app.result && (candidate.suits?.(app.result) ?? true)),
    );
    const screen =
      offered.find((candidate) => candidate.id === route().screen) ??
      (app.result ? countsScreen : offered[0]);
    refill(
      tabs,
      offered.map((candidate) => tab(candidate, candidate === screen)),
    );
    if (shown && shown !== mounted.get(screen)) leave();
    // Counts has the same figures, larger. Start and Samples may be about another survey.
    headline.hidden = screen === countsScreen || !screen?.needsResult;
    if (!screen) return;
    if (!mounted.has(screen)) {
      const element = main.appendChild(h("section.screen", { "aria-label": screen.title }));
      mounted.set(screen, { element, ...screen.mount(element, app) });
    }
    shown = mounted.get(screen);
    shown.element.hidden = false;
    shown.show?.(route().params);
  }

  /** A tab leads back to where its screen was left. */
  function tab(screen, isCurrent) {
    const onclick = (event) => {
      event.preventDefault();
      lastParams.set(route().screen, route().params);
      go(screen.id, lastParams.get(screen.id));
    };
    return h(
      "a",
      { href: href(screen.id), "aria-current": isCurrent && "page", onclick },
      screen.title,
    );
  }

  if (source.correct) watch(app);
  await open().catch(showFault);
  const header = h("header", h("h1", "polymerid"), tabs, headline, saving);
  document.getElementById("plain").replaceWith(h(".app", header, fault, unsaved, banners, main));
  showState();
  onRoute(show);
  show();
  return app;
}

/** Follow changes from elsewhere, and warn before the page is left with something unsaved. */
function watch(app) {
  const poll = () => document.hidden || app.result?.saving.poll();
  setInterval(poll, POLL_MS);
  addEventListener("focus", poll);
  addEventListener("beforeunload", (event) => {
    const saving = app.result?.saving;
    if (saving?.isTyping || saving?.waiting.length || saving?.failed.length) event.preventDefault();
  });
}
