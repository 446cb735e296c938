/** Talking to the server. Every request carries the token, and names the results that are shown. */

const token = new URLSearchParams(location.search).get("token");
const STOPPED =
  "polymerid has stopped, and can save nothing more. Start it again, and open its new address.";
let result = "";

/** From now on, requests are about the results with this key. */
export const showResult = (key) => (result = key ?? "");
export const shownResult = () => result;

export const address = (path, params = {}) =>
  `${path}?${new URLSearchParams({ ...params, result, token })}`;

export const get = (name, params) => request(address(`/api/${name}`, params));

export function post(name, fields = {}) {
  const body = JSON.stringify(fields);
  // What was typed last must outlive a reload. Browsers allow that only for small requests.
  const keepalive = body.length < 1000;
  return request(address(`/api/${name}`), { method: "POST", body, keepalive });
}

/** Send a Blob, and tell how many of its bytes have gone, which `fetch` cannot. */
export function put(name, body, onSent, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const link = new XMLHttpRequest();
    const abort = () => link.abort();
    link.open("PUT", address(`/api/${name}`));
    link.responseType = "json";
    link.upload.onprogress = (event) => onSent(event.loaded);
    link.onloadend = () => {
      signal.removeEventListener("abort", abort);
      const cause = "The upload broke off. A file may have been changed, or the disk may be full.";
      if (link.status === 204) resolve();
      else reject(new Error(link.response?.error ?? cause));
    };
    signal.addEventListener("abort", abort);
    link.send(body);
  });
}

async function request(url, settings) {
  const response = await fetch(url, settings).catch(() => {
    throw new Error(STOPPED);
  });
  const type = response.headers.get("content-type") ?? "";
  if (!response.ok) {
    throw new Error(type.includes("json") ? (await response.json()).error : await response.text());
  }
  return type.includes("json") ? response.json() : response.arrayBuffer();
}

/** What the shared screens read and change. */
export const source = {
  view: (name, params) => (result ? get(`view/${name}`, params) : Promise.resolve(null)),
  correct: (changes, version) => post("corrections", { changes, version }),
  undo: (step, reviewer, version) => post("undo", { step, reviewer, version }),
  reviewer: () => get("reviewer"),
  setReviewer: (reviewer) => post("reviewer", { reviewer }),
  missing: (restored) => post("missing", { restored }),
  counting: (settings) => post("counting", settings),
  draw: (particle, reference, version) => post("draw", { particle, reference, version }),
  map: (what, fields) => post(`map/${what}`, fields),
};
