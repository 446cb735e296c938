/** The first screen: new files, or earlier results. */

import { offerToAdd } from "app/adding";
import { get, post } from "app/api";
import { closing, openDialog } from "app/dialogs";
import { chooseFolder } from "app/folders";
import { errorPlace, state, work } from "app/session";
import { settingsForm } from "app/settings";
import { filePicker, onFilesDropped, upload } from "app/upload";
import { fill, h } from "dom";

export const startScreen = { id: "start", title: "Start", needsResult: false, mount };

function mount(element) {
  const [errors, settings] = [errorPlace(), {}];
  const [form, earlier] = [h("div"), h("section.card")];
  const copy = errors.attempt((found, where) => work((signal) => upload(found, where, signal)));
  const send = errors.attempt(async (dropped) => {
    const found = await dropped;
    const begin = () => copy(found, { settings });
    const draft = state.draft && !state.result && (await get("samples"));
    if (!draft?.takes_files) return begin();
    offerToAdd(found, draft, (placed) => copy(placed, { key: draft.key }), begin);
  });
  const changeSettings = errors.attempt(async ({ model, ...more }) => {
    Object.assign(settings, more);
    if (model) await post("choose-model", { model });
  });
  const open = errors.attempt((path) => work(() => post("open", { path })));
  const example = errors.attempt(() => work(() => post("read-example", { settings })));
  const browse = errors.attempt(async () => {
    const { path, opensResults } = (await chooseFolder()) ?? {};
    if (opensResults) await open(path);
    else if (path) await work(() => post("read", { path, settings }));
  });

  const zone = h(
    ".drop",
    h("h2", "Drop your spectra here"),
    h("p", "Files, folders, a zip, or a map with its companion files. Each subfolder is a sample."),
    h(
      ".row",
      filePicker("Choose files", { multiple: true }, send),
      filePicker("Upload a folder", { webkitdirectory: true }, send),
    ),
    h("p.muted", "They are copied to the working folder, and never leave this machine."),
  );
  onFilesDropped(element, send);

  const way = (words, onclick, help) =>
    h(".way", h("button", { onclick }, words), h("span.muted", help));
  const ways = h(
    ".ways",
    way("Choose a folder on this machine", browse, "Nothing is copied. Best for large maps."),
    way("Try the example", example, "Four simulated samples and a blank."),
  );
  fill(element, h(".page.columns", h("div", errors.element, zone, ways, form), earlier));

  function askToDelete(name, path) {
    const remove = errors.attempt(() => post("delete-draft", { path }).then(show));
    openDialog(
      "",
      `Delete ${name}?`,
      h("p", "Its table and the copies of its files are deleted. Your own files stay."),
      h(".row", closing("", "Keep it"), closing("", "Delete", remove)),
    );
  }

  const show = errors.attempt(async () => {
    const workspace = await get("workspace");
    const { models, surveys } = workspace;
    const row = ({ name, folder, time, is_counted }) =>
      h(
        "li",
        h("button.quiet", { onclick: () => open(folder) }, name),
        is_counted
          ? h("span.muted", time)
          : h(
              "span.row",
              h("span.tag", "Not counted yet"),
              h("button.quiet", { onclick: () => askToDelete(name, folder) }, "Delete"),
            ),
      );
    fill(form, settingsForm({ ...settings, model: models.chosen }, models, changeSettings));
    fill(
      earlier,
      h("h2", "Your surveys"),
      surveys.length ? h("ul.listed", surveys.map(row)) : h("p.muted", "There are none yet."),
      h(
        "p.muted",
        "Uploads and results are kept in the working folder, ",
        h("code", workspace.folder),
      ),
      h("p.muted", "To open results from another place, choose their folder on this machine."),
    );
  });
  return { show };
}
