/** The survey of the Samples step. The server holds it, and answers each change with the whole. */

import { get, post } from "app/api";

let [queue, waiting] = [Promise.resolve(), 0];
const listeners = [];

/** As the server last described it, or null. */
export let survey = null;

export const onSurvey = (listener) => listeners.push(listener);
export const isSaving = () => waiting > 0;

/** Run `request` after those before it, so that what was typed first arrives first. */
export function inTurn(request) {
  waiting += 1;
  const answer = queue.then(request).finally(() => (waiting -= 1));
  queue = answer.catch(() => {});
  return answer;
}

export const ask = (name, fields) =>
  inTurn(() => post(`samples/${name}`, { key: survey.key, ...fields }));

/** The page is told only once no other change is waiting, or that one would be drawn over. */
async function take(request) {
  try {
    await inTurn(async () => (survey = await request()));
  } finally {
    if (!waiting) for (const listener of listeners) listener();
  }
}

export const load = () => take(() => get("samples"));

export function change(name, fields) {
  const { key } = survey;
  return take(() => post(`samples/${name}`, { key, revision: survey.revision, ...fields }));
}
