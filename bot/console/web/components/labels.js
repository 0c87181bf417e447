import { h } from "../dom.js";

/** @param {Child} text */
export const Code = (text) => h("code", text);

const statesByTone = {
  good: ["answered", "receiving", "serving", "active", "allowed", "completed", "queued", "done", "wins"],
  bad: ["failed", "failing", "set aside", "down", "dead"],
  warn: [
    "limited",
    "missed",
    "skipped",
    "needs approval",
    "blocked",
    "connecting",
    "retrying",
    "leaving",
    "waiting for approval",
    "waiting for an answer",
    "waiting for the model",
  ],
  busy: ["running", "pending", "working", "in progress", "waiting for sub-agents"],
};

/**
 * A state, in the colour of its tone.
 * @param {string} state
 * @param {Child} [label]
 */
export function Badge(state, label = state) {
  const [tone] = Object.entries(statesByTone).find(([, states]) => states.includes(state)) ?? [];
  return h("span.badge", { class: tone }, label);
}

export const hues = [205, 255, 165, 0, 315, 70, 125, 285];

/**
 * A name has the same colour on every page.
 * @param {string} name
 */
export function hueOf(name) {
  const hash = [...name].reduce((sum, letter) => (sum * 59 + (letter.codePointAt(0) ?? 0)) % 1009, 0);
  return hues[hash % hues.length];
}

/** @param {string} name */
export const Avatar = (name) =>
  h("span.avatar", { style: { "--hue": hueOf(name) }, "aria-hidden": "true" }, [...name][0]);

/**
 * A name with its avatar.
 * @param {string} name
 */
export const Who = (name) => h("span.who", Avatar(name), h("span", name));

/** @param {{outcome?: string}} run */
export const Outcome = (run) => Badge(run.outcome ?? "running");

/**
 * Text that may be long. All of it is one press away.
 * @param {string} text
 */
export function LongText(text) {
  const shown = 240;
  const letters = [...text];
  if (letters.length <= shown) return h("span.verbatim", text);
  return h("details.long", h("summary", h("span", letters.slice(0, shown).join(""), "… ")), h("span.verbatim", text));
}
