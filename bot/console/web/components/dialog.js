// A dialog lies outside the page, so no redraw changes what it shows or acts on.
import { h } from "../dom.js";
import { Button } from "./button.js";
import { Form } from "./form.js";

/**
 * Opens a modal dialog, and resolves once it has closed.
 * @param {string} title
 * @param {(close: () => void) => Child} content
 * @returns {Promise<void>}
 */
export function openDialog(title, content) {
  const dialog = document.createElement("dialog");
  dialog.ariaLabel = title;
  dialog.append(
    h("h2", title),
    h(
      ".dialog-body",
      content(() => dialog.close()),
    ),
  );
  guardTyping(dialog);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (dialog.hidden) return; // it is suspended
      dialog.remove();
      resolve();
    };
  });
}

/**
 * Has it take a second Escape, or a phone's Back, to throw away what was typed. The first may be meant for a list of suggestions.
 * @param {HTMLDialogElement} dialog
 */
function guardTyping(dialog) {
  const warning = h(
    "p.notice.unsaved",
    { role: "alert" },
    "What you entered is not saved. Press Cancel to discard it.",
  );
  let edited = false;
  dialog.addEventListener("input", () => {
    edited = true;
    warning.remove();
  });
  dialog.addEventListener("cancel", (event) => {
    // A file picker that is closed sends this event too.
    if (event.target !== dialog || !edited || warning.isConnected) return;
    event.preventDefault();
    dialog.querySelector(".actions")?.before(warning);
    warning.scrollIntoView({ block: "nearest" });
  });
}

/**
 * Opens a form in a dialog, which closes once onSubmit has succeeded. Without fields, it asks for confirmation.
 * @param {import("./form.js").FormSettings & {title: string}} settings
 * @param {Child[]} fields
 */
export function openFormDialog({ title, onSubmit, actions, ...settings }, ...fields) {
  return openDialog(title, (close) => {
    /** @param {import("./form.js").Values} values */
    async function submitAndClose(values) {
      const news = await onSubmit(values);
      close();
      return news;
    }
    const cancel = Button({ label: "Cancel", onPress: close });
    // A second Enter must not confirm what the first has only asked about.
    cancel.autofocus = Boolean(settings.danger);
    return Form({ ...settings, onSubmit: submitAndClose, actions: [actions, cancel] }, fields);
  });
}

/**
 * Puts the open dialogs away with what is typed in them, or brings them back.
 * @param {boolean} suspended
 */
export function suspendDialogs(suspended) {
  for (const dialog of document.querySelectorAll("dialog")) {
    if (dialog.hidden === suspended) continue;
    dialog.hidden = suspended;
    if (suspended) dialog.close();
    else dialog.showModal();
  }
}
