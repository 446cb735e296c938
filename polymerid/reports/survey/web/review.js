/** The screen on which particles are listed, looked at and corrected. */

import { partialNotice } from "banners";
import { fill, h, refill, select } from "dom";
import { capital, counted, flagName, unitName } from "format";
import { FILTER_NAMES, leftOut, STATUSES, usualStatus } from "listing";
import { EXCLUDED, UNKNOWN } from "result";
import { go, route } from "route";
import { sizeClass } from "sizes";
import { workbench } from "workbench";

const ORDERS = [
  ["", "Most worth a look first"],
  ["score", "Lowest score first"],
  ["-score", "Highest score first"],
  ["id", "By name"],
  ["-id", "By name, backwards"],
  ["polymer", "By polymer"],
  ["-polymer", "By polymer, backwards"],
  ["-size", "Largest first"],
  ["size", "Smallest first"],
];

export const reviewScreen = { id: "review", title: "Review", needsResult: true, mount };

function mount(element, { result }) {
  const change = (params, options) =>
    go("review", { ...route().params, id: "", ...params }, options);
  const search = h("input", {
    type: "search",
    placeholder: "Search (/)",
    "aria-label": "Search names, copies, polymers, notes and your own columns",
    oninput: () => change({ search: search.value }, { replace: Boolean(route().params.search) }),
    onkeydown(event) {
      if (event.key !== "Enter" && event.key !== "ArrowDown") return;
      event.preventDefault();
      bench.focus();
    },
  });
  let byPointer = false;
  const menus = h(".menus", {
    onpointerdown: () => {
      byPointer = true;
    },
    onkeydown: () => {
      byPointer = false;
    },
    // After a choice with the mouse, the next key is meant for the list.
    onchange: () => byPointer && bench.focus(),
  });
  const describe = () => {
    const chosen = [...menus.querySelectorAll("option:checked")].map(
      (option) => option.textContent,
    );
    return [...chosen, search.value && `Search: ${search.value}`].filter(Boolean).join(" · ");
  };
  const bench = workbench(result, {
    screen: "review",
    describe,
    keys: { "/": () => search.select() },
  });
  const clear = () => {
    go("review", { sort: route().params.sort });
    bench.focus();
  };
  const clearButton = h("button.quiet", { onclick: clear }, "Clear filters");
  const files = h(".no-print");
  element.classList.add("bench", "review");
  element.append(
    h(".top", h(".filters.no-print", search, menus, clearButton), partialNotice(result), files),
    bench.list,
    bench.particle,
    bench.paper,
  );

  return {
    show(params) {
      if (search.value !== (params.search ?? "")) search.value = params.search ?? "";
      refill(menus, filterMenus(result, params, change));
      clearButton.hidden = !FILTER_NAMES.some((name) => params[name]);
      bench.show(params);
      fill(files, leftOutNotice(leftOut(result, params.search)));
    },
    hide: bench.hide,
  };
}

function leftOutNotice([first, ...others]) {
  return (
    first &&
    h(
      "p.notice",
      h("b", first.file),
      ` gave no particle: ${first.reason}.`,
      others.length > 0 && ` The search fits ${counted(others.length, "more such file")}.`,
    )
  );
}

function filterMenus(result, params, change) {
  const { about, members, particles } = result;

  /** A menu that sets one of several parameters. An option is a parameter, its value and words. */
  function menu(label, everything, options) {
    const names = [...new Set(options.map(([name]) => name))];
    const used = names.find((name) => params[name]);
    const all = [["", "", everything], ...options];
    // An address may ask for something that is not offered. The menu then shows that too.
    if (used && !all.some(([name, value]) => name === used && value === params[used]))
      all.push([used, params[used], params[used]]);
    const chosen = used
      ? all.findIndex(([name, value]) => name === used && value === params[used])
      : 0;
    const choose = (index) =>
      change({
        ...Object.fromEntries(names.map((name) => [name, ""])),
        ...(index > 0 && { [all[index][0]]: all[index][1] }),
      });
    const element = select(
      label,
      all.map(([, , words], index) => [index, words]),
      chosen,
      choose,
    );
    element.classList.toggle("used", Boolean(used));
    element.title = all[chosen][2];
    return element;
  }

  const found = new Set([...particles.polymer.texts, ...result.applied.polymer.texts]);
  const names = [...result.names.values()].filter(
    (entry) => found.has(entry.name) && ![UNKNOWN, EXCLUDED].includes(entry.name),
  );
  const materials = [...new Set([...names.map((entry) => entry.material), UNKNOWN])];
  const flags = Object.keys(about.flags).filter((flag) =>
    particles.flags.texts.some((text) => text.split(";").includes(flag)),
  );
  const [low, high, unit = ""] = (params.size ?? "").split("_");
  return [
    menu("Sample", "All samples", [
      ...(about.blanks.length
        ? [
            ["part", "samples", "All but the blanks"],
            ["part", "blanks", "The blanks"],
          ]
        : []),
      ...about.samples.map((sample) => ["sample", sample, sample]),
    ]),
    (members.names.length > 0 || params.group) &&
      menu(
        "Group",
        "All groups",
        [...members.names, ...(members.names.length ? [] : [params.group])].map((group) => [
          "group",
          group,
          group,
        ]),
      ),
    menu("Polymer", "All polymers", [
      ["material", "named", "Any with a name"],
      ...materials.map((material) => ["material", material, capital(material)]),
      ...names.map((entry) => ["polymer", entry.name, entry.label]),
    ]),
    menu(
      "Status",
      STATUSES[usualStatus(params)][0],
      Object.entries(STATUSES)
        .filter(([status]) => status !== usualStatus(params))
        .map(([status, [words]]) => ["status", status, words]),
    ),
    menu("Flags", "Flagged or not", [
      ["flag", "attention", "Flags that need a look"],
      ...flags.map((flag) => ["flag", flag, flagName(flag)]),
    ]),
    params.size &&
      menu("Size", "All sizes", [
        ["size", params.size, `${sizeClass(+low, +high)} ${unitName(unit)}`],
      ]),
    menu(
      "Order",
      ORDERS[0][1],
      ORDERS.slice(1)
        .filter(([order]) => particles.length_um || !order.endsWith("size"))
        .map(([order, words]) => ["sort", order, words]),
    ),
  ];
}
