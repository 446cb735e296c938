/** From a drop or a file input to the server's working folder. */

import { post, put } from "app/api";
import { showProgress } from "app/session";
import { counted } from "format";

const [FILES_AT_ONCE, BYTES_AT_ONCE] = [500, 256e6];

/** A file input cannot tell of empty folders. */
export const chosenFiles = (list) => ({
  files: [...list].map((file) => ({ name: file.webkitRelativePath || file.name, file })),
  folders: [],
});

/** Call it within the drop's event, after which the browser tells nothing more. */
export async function droppedFiles(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.length) return chosenFiles(transfer.files);
  const [files, folders] = [[], []];
  const ask = (entry, method) =>
    new Promise((resolve, reject) =>
      entry[method](resolve, () =>
        reject(new Error(`${entry.name ?? "A folder"} cannot be read.`)),
      ),
    );

  async function add(entry) {
    const name = entry.fullPath.slice(1);
    if (entry.isFile) return files.push({ name, file: await ask(entry, "file") });
    folders.push(name);
    const reader = entry.createReader();
    const next = () => ask(reader, "readEntries");
    for (let some = await next(); some.length; some = await next()) {
      await Promise.all(some.map(add));
    }
  }

  await Promise.all(entries.map(add));
  return { files, folders };
}

/** Send the files, and have them read. */
export async function upload({ files, folders }, settings, signal) {
  const listed = files.map(({ name, file }) => ({ name, size: file.size }));
  const total = listed.reduce((sum, entry) => sum + entry.size, 0);
  const { upload } = await post("uploads", { files: listed, folders });
  const text = `Copying ${counted(files.length, "file")} to the working folder`;
  try {
    for (let start = 0, sent = 0; start < files.length; ) {
      let [stop, bytes] = [start, 0];
      while (stop < files.length && stop - start < FILES_AT_ONCE && bytes < BYTES_AT_ONCE) {
        bytes += listed[stop++].size;
      }
      const body = new Blob(files.slice(start, stop).map((entry) => entry.file));
      const onSent = (part) => showProgress(text, (sent + part) / (total || 1));
      await put(`uploads/${upload}/${start}/${stop}`, body, onSent, signal);
      [start, sent] = [stop, sent + bytes];
    }
    await post("read-upload", { upload, settings });
  } catch (error) {
    await post("drop-upload", { upload }).catch(() => {});
    throw error;
  }
}
