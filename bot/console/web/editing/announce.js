import { call } from "../api.js";
import { Button, toast } from "../components.js";

/**
 * Tells of an edit, with a button that undoes it.
 * @param {string} news
 * @param {(Schema<"editing.Record"> | null | undefined)[]} edits
 */
export function announce(news, ...edits) {
  const ids = new Set(edits.flatMap((edit) => edit?.id ?? []));
  async function undo() {
    for (const id of ids) await call("edits/undo", { id });
    return "Undone.";
  }
  toast(news, { action: ids.size ? Button({ label: "Undo", onPress: undo }) : undefined });
}
