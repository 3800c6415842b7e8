// Where the user is, kept in the URL's fragment so that links and the back button work.

import { pairsOf } from "./api.js";

export const route = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
export const href = (state) => `#${new URLSearchParams(pairsOf(state))}`;

export function go(state) {
  location.hash = href(state);
}

/** Changes the address and draws nothing, for a view that has already changed itself. */
export function note(changes) {
  history.replaceState(null, "", href({ ...route(), ...changes }));
}

/** Fetches everything again, here or at `state`. */
export function refresh(state) {
  if (state && href(state) !== location.hash) history.pushState(null, "", href(state));
  dispatchEvent(new Event("refresh"));
}
