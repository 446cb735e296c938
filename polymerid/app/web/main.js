/** The app: the shared screens on a live source, between its own. */

import { source } from "app/api";
import { finish } from "app/finish";
import { samples } from "app/samples";
import { firstLook, watch } from "app/session";
import { startScreen } from "app/start";
import { go, route } from "route";
import { start } from "shell";

const state = await firstLook();
if (!route().screen) {
  const isReading = state.draft || state.job || state.outcome.error;
  go(state.result ? "counts" : isReading ? "samples" : "start", {}, { replace: true });
}
watch(await start({ source, screens: { before: [startScreen, samples], after: [finish] } }));
