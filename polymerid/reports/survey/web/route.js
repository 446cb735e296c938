/** The address's hash, as in `#review?sample=river`. It holds the screen, filters and selection. */

const listeners = [];
let current = read();
let timer;

function read() {
  const [screen, query] = location.hash.slice(1).split("?");
  return { screen, params: Object.fromEntries(new URLSearchParams(query)) };
}

export const route = () => current;

export function href(screen, params = {}) {
  const query = String(new URLSearchParams(Object.entries(params).filter(([, value]) => value)));
  return `#${screen}${query && "?"}${query}`;
}

/** Go somewhere at once. Back returns from there, unless it takes the place of this step. */
export function go(screen, params = {}, { replace = false } = {}) {
  flush();
  history[replace ? "replaceState" : "pushState"](null, "", href(screen, params));
  arrive();
}

/** Change the address without redrawing. It waits, as browsers limit how often it may change. */
export function remember(params) {
  current = { ...current, params: { ...current.params, ...params } };
  timer ??= setTimeout(flush, 100);
}

export const onRoute = (listener) => listeners.push(listener);

function flush() {
  if (timer) history.replaceState(null, "", href(current.screen, current.params));
  timer = clearTimeout(timer);
}

function arrive() {
  timer = clearTimeout(timer);
  current = read();
  for (const listener of listeners) listener();
}

addEventListener("popstate", arrive);
addEventListener("click", flush, true);
