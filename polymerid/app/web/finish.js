/** The last screen: downloads, and teaching the laboratory's model. */

import { address, get } from "app/api";
import { errorPlace, state } from "app/session";
import { fileName } from "app/settings";
import { teaching } from "app/teaching";
import { fill, h } from "dom";
import { naturally } from "format";

export const finish = { id: "finish", title: "Finish", needsResult: true, mount };

const ABOUT = {
  "report.html": "The report, which opens in any browser",
  "methods.txt": "The methods, for a paper",
  "particles.csv": "Each counted particle",
  "counts.csv": "By sample and polymer",
  "totals.csv": "By sample and material",
  "groups.csv": "By group and polymer",
  "group_totals.csv": "By group and material",
  "sizes.csv": "By size class",
  "maps.csv": "By map and polymer",
  "filters.csv": "Each map",
  "corrections.csv": "Your corrections",
  "decisions.csv": "Every decision, with its time and reviewer",
  "identifications.csv": "Each spectrum, with the evidence",
  "files.csv": "What became of each file",
  "counting.json": "The groups and size classes",
  "refused.csv": "What could not be read, and why",
};

function mount(element) {
  const [errors, teacher] = [errorPlace(), teaching()];
  const [files, status] = [h("div"), h("p.muted", { role: "status" })];
  const all = h("a.button.primary.push", { download: true }, "Download all as a zip");
  const again = h("section.card", { hidden: true });

  const list = errors.attempt(async () => {
    all.hidden = true;
    fill(files);
    fill(status, "Writing the tables, figures and report with your corrections…");
    const { names, command } = await get("downloads").finally(() => fill(status));
    all.href = address("/download-all");
    [all.hidden, again.hidden] = [false, !command];
    fill(
      status,
      "They hold all your corrections, and are also in ",
      h("code", state.result.folder),
    );
    fill(files, listing(names));
    fill(again, h("h2", "The same by command"), h("p.command", h("code", command)));
  });

  const downloads = h(
    "section",
    h(".row.lead", h("h2", "Download"), all),
    errors.element,
    status,
    files,
  );
  fill(element, h(".page.columns.even", downloads, h("div", teacher.element, again)));
  return {
    show() {
      list();
      teacher.show();
    },
  };
}

const kind = (name) => name.split(".").at(-1).toUpperCase();

const link = (name, words = name) =>
  h("a", { href: address("/download", { name }), download: fileName(name), title: name }, words);

function listing(names) {
  const known = Object.keys(ABOUT).filter((name) => names.includes(name));
  const isFigure = (name) => name.startsWith("figures/");
  const figures = Map.groupBy(names.filter(isFigure), (name) =>
    name.slice("figures/".length).replace(/\.\w+$/, ""),
  );
  const others = names.filter((name) => !known.includes(name) && !isFigure(name));
  const figure = ([name, files]) =>
    h(
      "li",
      name,
      h(
        "span.row",
        files.map((name) => link(name, kind(name))),
      ),
    );
  return [
    h(
      "ul.listed",
      known.map((name) => h("li", link(name), h("span.muted", ABOUT[name]))),
    ),
    figures.size > 0 && [
      h("h3", "Figures"),
      h("ul.listed", [...figures].sort(([one], [other]) => naturally(one, other)).map(figure)),
    ],
    others.length > 0 && [
      h("h3", "Other files"),
      h(
        "ul.listed",
        others.map((name) => h("li", link(name))),
      ),
    ],
  ];
}
