// Questions that block, and messages that do not.

import { fill, h, iconButton } from "./shared/dom.js";

const TOAST_MILLISECONDS = 7000;

/** Stays open, with the reason, while `action(formData)` fails. Resolves to whether it was done. */
export function ask({ title, body, confirm, action, isDangerous = false, outlastsView = false }) {
  const fault = h("p.notice.error", { role: "alert", hidden: true });
  const submit = h(isDangerous ? "button.danger" : "button.primary", confirm);
  async function onsubmit(event) {
    event.preventDefault();
    [submit.disabled, fault.hidden] = [true, true];
    try {
      await action(new FormData(event.target));
      dialog.close("done");
    } catch (error) {
      fill(fault, error.message).hidden = submit.disabled = false;
    }
  }
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const dialog = h(
    outlastsView ? "dialog.lasting" : "dialog",
    { "aria-label": title },
    h("form.stack", { onsubmit }, h("h2", title), body, fault, h("div.row.end", cancel, submit)),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "done");
    }),
  );
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog:not(.lasting)")) dialog.close();
}

/** A message that `stays` waits to be dismissed. */
export function toast(message, { isError = false, stays = isError } = {}) {
  const dismiss = () => element.remove();
  const element = h(
    isError ? "div.toast.error" : "div.toast",
    h("span", message),
    iconButton("close", "Dismiss", dismiss),
  );
  document.getElementById("toasts").append(element);
  if (!stays) setTimeout(dismiss, TOAST_MILLISECONDS);
}

export function showFailure(error) {
  if (error.name !== "AbortError") toast(error.message, { isError: true });
}

/** A button's handler, which cannot be started twice and reports its failure. */
export function attempt(action) {
  return async ({ currentTarget: button }) => {
    // A button that is really disabled loses the focus.
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    await action().catch(showFailure);
    button.ariaDisabled = null;
  };
}
