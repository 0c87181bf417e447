import { call } from "../api.js";
import { Button, toast } from "../components.js";

/** @typedef {Schema<"editing.Record"> | null | undefined} Edit */

/**
 * Tells of an edit, with a button that undoes it.
 * @param {string} news
 * @param {Edit[]} edits
 */
export function announce(news, ...edits) {
  toast(news, { action: UndoButton(edits) });
}

/**
 * Tells of an edit that may not do what was meant. That takes time to read, so it stays until it is closed.
 * @param {string} news
 * @param {Edit} edit
 */
export function announceWithWarning(news, edit) {
  toast(news, { action: UndoButton([edit]), lasting: true });
}

/** @param {Edit[]} edits */
function UndoButton(edits) {
  const ids = new Set(edits.flatMap((edit) => edit?.id ?? []));
  async function undo() {
    for (const id of ids) await call("edits/undo", { id });
    return "Undone.";
  }
  return ids.size ? Button({ label: "Undo", onPress: undo }) : undefined;
}
