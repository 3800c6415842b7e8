// The API key, which is kept for this tab alone and sent only as a header.

import { ask } from "./dialogs.js";
import { field } from "./forms.js";
import { h } from "./shared/dom.js";

const STORED_AS = "shoal-key";
let asking = null;

// A header is bytes, which the service reads as UTF-8.
const asHeader = (key) => String.fromCharCode(...new TextEncoder().encode(key));

export const hasKey = () => sessionStorage.getItem(STORED_AS) !== null;
export const authorization = () => (hasKey() ? { Authorization: `Bearer ${sessionStorage.getItem(STORED_AS)}` } : {});

export function forgetKey() {
  sessionStorage.removeItem(STORED_AS);
  location.reload();
}

/** Requests that are refused together share one prompt. */
export async function askForKey({ wasRefused }) {
  asking ??= ask({
    title: "This service needs a key",
    body: [
      wasRefused && h("p.notice.error", "That key was not accepted."),
      field(
        "API key",
        h("input", { name: "key", type: "password", required: true, autocomplete: "off" }),
        "It is kept until you close this tab.",
      ),
    ],
    confirm: "Continue",
    outlastsView: true,
    action: (form) => sessionStorage.setItem(STORED_AS, asHeader(form.get("key").trim())),
  }).finally(() => (asking = null));
  if (!(await asking)) throw new Error("This service needs a key.");
}
