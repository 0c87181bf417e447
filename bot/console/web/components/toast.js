import { h } from "../dom.js";

/**
 * Makes a sentence of one of the gateway's phrases.
 * @param {string} text
 */
export const sentence = (text) => capitalised(text) + (/[.!?]$/.test(text) ? "" : ".");

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {unknown} error */
export const describeError = (error) => sentence(error instanceof Error ? error.message : String(error));

/**
 * Shows news for a few seconds.
 * @param {string} text
 * @param {{tone?: "bad", action?: Element, lasting?: boolean}} [options] The action is a button, such as Undo.
 *   A lasting toast stays until it is closed.
 */
export function toast(text, { tone, action, lasting } = {}) {
  const close = lasting && h("button", { type: "button", onclick: () => note.remove() }, "Close");
  const note = h("p.toast", { class: tone }, text, action, close);
  action?.addEventListener("click", () => note.remove());
  document.getElementById("toasts")?.append(note);
  if (!lasting) setTimeout(() => note.remove(), tone || action ? 10_000 : 3000);
}
