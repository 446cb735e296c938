/** The analyst's commands. Each takes its particles at the moment of the key, and then moves on. */

import { choose, isMeant, matching } from "chooser";
import { fill, h } from "dom";
import { counted } from "format";
import { keyButton, singleClick } from "keys";
import { noteField } from "note";
import { BARE, EXCLUDED, spellings, UNKNOWN } from "result";

export function decisionBar(result, selection, focusList) {
  const { saving } = result;
  const subject = (places) =>
    places.length > 1 ? counted(places.length, "particle") : result.particles.id[places[0]];
  const note = noteField(result, selection, subject, focusList);
  const said = h("span.said", { role: "status" });
  const reviewer = h("input.reviewer", {
    placeholder: "Your name",
    "aria-label": "Your name, as reviewer",
    oninput: () => {
      result.reviewer = reviewer.value;
    },
    onchange: () =>
      result.source
        .setReviewer(reviewer.value)
        .catch((error) => fill(said, `Your name will not be remembered. ${error.message}`)),
    onkeydown: (event) => ["Enter", "Escape"].includes(event.key) && focusList(),
  });

  function decide(words, polymerOf, places = selection.chosen) {
    if (!places.length) return;
    result.save(`${words}: ${subject(places)}`, places, { polymerOf });
    // Back can change the selection under the dialog of names.
    if (selection.has(places[0])) note.advance(subject(places).split("/").at(-1));
  }

  const name = (polymer, places) => polymer && decide(polymer, () => polymer, places);

  /** The name that Accept gives. A spectrum of the empty filter stays out of the counts. */
  function standing(place) {
    const polymer = result.polymer(place);
    return polymer === BARE ? EXCLUDED : polymer;
  }

  const decidedOnes = () =>
    selection.chosen.filter((place) => result.decision(place) || saving.isPending(place));

  function takeBack() {
    const places = decidedOnes();
    if (places.length)
      result.save(`taken back: ${subject(places)}`, places, { polymerOf: () => "" });
  }

  function rename() {
    const places = selection.chosen;
    if (!places.length) return;
    const take = (polymer) => name(polymer, places);
    choose(`Rename ${subject(places)}`, (typed) => nameChoices(result, typed, take), focusList);
  }

  function undo() {
    const index = selection.list.indexOf(result.particles.id.indexOf(saving.undo()));
    if (index >= 0 || selection.at >= 0) selection.move(index >= 0 ? index : selection.at);
  }

  const nameAs = (rank) =>
    selection.at >= 0 && name(result.candidates(selection.current)[rank]?.polymer);
  const commands = {
    a: () => decide("accepted", standing),
    1: () => nameAs(0),
    2: () => nameAs(1),
    3: () => nameAs(2),
    0: () => name(UNKNOWN),
    r: rename,
    x: () => name(EXCLUDED),
    Delete: takeBack,
    u: undo,
    "Control+z": undo,
    n: note.write,
  };
  const button = (key, words, selector = "button") =>
    keyButton(selector, key, words, singleClick(commands[key.toLowerCase()]));
  const accept = h("span");
  const buttons = [
    button("A", accept, "button.primary.accept"),
    button("R", "Rename…"),
    button("0", "Unknown"),
    button("X", "Exclude"),
  ];
  const takeBackButton = h(
    "button",
    { onclick: singleClick(takeBack), "aria-keyshortcuts": "Delete" },
    "Take back",
  );
  const [undoButton, next] = [
    button("U", "Undo", "button.push"),
    keyButton("button", "↓", "Next", () => selection.advance()),
  ];

  function show() {
    const { current, chosen } = selection;
    for (const control of [...buttons, next]) control.disabled = !chosen.length;
    takeBackButton.hidden = !chosen.some((place) => result.decision(place));
    undoButton.setAttribute("aria-disabled", !saving.undoable.length);
    undoButton.title = saving.undoable.at(-1)?.words ?? "";
    fill(
      accept,
      "Accept ",
      chosen.length > 1
        ? `all ${counted(chosen.length, "name")}`
        : chosen.length > 0 && result.name(standing(current)).short,
    );
    note.show();
    if (reviewer.value !== result.reviewer) reviewer.value = result.reviewer;
    said.textContent = saving.waiting.length || saving.failed.length ? "" : saving.outcome;
    said.title = said.textContent;
    said.className = `said ${said.textContent.startsWith("Not undone") ? "fault" : "muted"}`;
  }

  // A key that is held down decides once.
  const once = ([key, command]) => [key, (event) => event.repeat || command(event)];
  return {
    element: h(
      ".deciding.no-print",
      h(".row", buttons, takeBackButton, undoButton, next),
      h(".row", note.elements, reviewer, said),
    ),
    keys: Object.fromEntries(Object.entries(commands).map(once)),
    nameAs,
    show,
    moved() {
      note.moved();
      show();
    },
  };
}

/** The names that `typed` may mean, and then `typed` as a new one. */
function nameChoices(result, typed, take) {
  const { names, saving } = result;
  const known = [...names.values(), ...saving.declared.filter(({ name }) => !names.has(name))];
  const otherNames = (entry) => entry.also_called ?? [];
  const everyName = (entry) => [...spellings(entry), ...otherNames(entry)];
  const found = matching(known, typed, everyName);
  // A name of one's own, such as "cotton", comes before the class that is also called so.
  const itself = found.find((entry) => isMeant(typed, spellings(entry)));
  // Part of a word is no evidence for another name: "line" is not linen, nor "glass" acrylic.
  const meant = found.filter(
    (entry) =>
      isMeant(typed, otherNames(entry)) ||
      (found.length === 1 && isMeant(typed, spellings(entry), true)),
  );
  const taken = itself ?? (meant.length === 1 && meant[0]);
  const declare = (material) => ({
    words: `New name “${typed}”`,
    remark: `counts as ${material}`,
    take() {
      saving.declare(typed, material);
      take(typed);
    },
  });
  return [
    ...found.map((entry) => ({
      words: entry.label,
      remark: [otherNames(entry).find((word) => isMeant(typed, [word], true)), entry.material]
        .filter(Boolean)
        .join(" · "),
      colour: entry.colour,
      isDefault: entry === taken,
      take: () => take(entry.name),
    })),
    ...(typed && !itself && !isMeant(typed, [BARE]) ? ["plastic", "natural"].map(declare) : []),
  ];
}
