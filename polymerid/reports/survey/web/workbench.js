/** A list of particles beside the one that is shown, and the keys that work both. */

import { decisionBar } from "deciding";
import { fill, h } from "dom";
import { counted, whole } from "format";
import { keyHelp, listenToKeys } from "keys";
import { filterOf, listOf } from "listing";
import { particlePanel } from "particle";
import { go, remember, route } from "route";
import { Selection } from "selection";
import { particleTable } from "table";

const FETCHED_AHEAD = 3;

/**
 * `screen` is the id of the screen that holds it. `describe` words the filters for print.
 * `moved` is told when the selection changes, and `keys` are the screen's own.
 */
export function workbench(result, { screen, describe, moved = () => {}, keys = {} }) {
  const { id, row } = result.particles;
  const selection = new Selection(showCurrent);
  const table = particleTable(result, selection, screen, (sort) =>
    go(screen, { ...route().params, sort, id: "" }),
  );
  const panel = particlePanel(
    result,
    screen,
    () => table.element.focus(),
    (rank) => bar.nameAs(rank),
  );
  const bar = result.isLive ? decisionBar(result, selection, () => table.element.focus()) : null;
  const [position, stale] = [h("span.position", { role: "status" }), h("span")];
  const selectAll =
    result.isLive && h("button.quiet", { onclick: () => selection.markAll() }, "Select all");
  const help = keyHelp(result.isLive);
  let params = null; // Null while the screen is hidden.
  let listed; // The list's particles, and those that were reviewed when it was made.
  let revision;

  function showCurrent() {
    const { current, list, at, marked } = selection;
    remember({ id: id[current] ?? "" });
    const chosen = marked.size ? ` · ${whole(marked.size)} selected` : "";
    fill(
      position,
      list.length
        ? `${whole(at + 1)} of ${counted(list.length, "particle")}${chosen}`
        : "No particles",
    );
    table.reveal();
    bar?.moved();
    moved(selection);
    panel.show(current).then(() => {
      if (selection.current !== current) return;
      // A failure is told when that particle is shown.
      for (const next of list.slice(at + 1, at + 1 + FETCHED_AHEAD))
        result.spectra.particle(row[next]).catch(() => {});
    });
  }

  function relist(place) {
    const list = listOf(result, params);
    revision = result.decisions.revision;
    listed = { has: new Uint8Array(result.size), reviewed: result.reviewed };
    for (const member of list) listed.has[member] = 1;
    fill(stale);
    selection.relist(list, place);
  }

  // The list stays as it is during a review, so that no row moves from under the next key.
  result.addEventListener("change", () => {
    if (!params) return;
    table.draw();
    panel.refresh();
    bar?.show();
    if (revision === result.decisions.revision) return;
    revision = result.decisions.revision;
    const passes = filterOf(result, params);
    const isStale = [...listed.reviewed, ...result.reviewed].some(
      (place) => passes(place) !== Boolean(listed.has[place]),
    );
    const onclick = () => {
      relist(selection.current);
      table.element.focus();
    };
    fill(
      stale,
      isStale &&
        h(
          "button.quiet",
          { onclick, title: "Corrections have changed which particles fit" },
          "Update list",
        ),
    );
  });

  const step = (by) => (event) =>
    selection.move(selection.at + by(), { extend: event.shiftKey && result.isLive });
  const keyboard = listenToKeys({
    ArrowDown: step(() => 1),
    ArrowUp: step(() => -1),
    j: step(() => 1),
    k: step(() => -1),
    PageDown: step(table.inView),
    PageUp: step(() => -table.inView()),
    Home: step(() => -Infinity),
    End: step(() => Infinity),
    Escape: () => selection.move(selection.at),
    "?": help.open,
    ...(bar && { "Control+a": () => selection.markAll() }),
    ...panel.keys,
    ...bar?.keys,
    ...keys,
  });

  function print() {
    table.print(describe());
    panel.fitPaper();
  }

  return {
    selection,
    focus: () => table.element.focus(),
    list: h(
      ".list",
      table.element,
      h(".row.list-foot.no-print", position, stale, h("span.push", selectAll, help.button)),
    ),
    paper: table.paper,
    particle: h(".particle", panel.element, bar?.element),
    show(wanted) {
      const isArriving = !params;
      params = wanted;
      table.showSort(params.sort);
      relist(id.indexOf(params.id));
      keyboard.listen(true);
      addEventListener("beforeprint", print);
      if (isArriving) table.element.focus();
    },
    hide() {
      bar?.moved(); // A note that is being typed is saved.
      params = null;
      keyboard.listen(false);
      removeEventListener("beforeprint", print);
    },
  };
}
