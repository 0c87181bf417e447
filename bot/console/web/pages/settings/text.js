// The config file's text, with its errors beside their lines.
import { call } from "../../api.js";
import { Button, Card, CardBody, Form, Notice, sentence } from "../../components.js";
import { h } from "../../dom.js";
import { announceSaved } from "../../editing/save.js";

/** How many milliseconds the typing must rest before the text is checked. */
const checkDelay = 400;

const mostNumbered = 400;

/**
 * What has been typed and not saved. It outlives a visit to another page, but is never stored, since it may hold a secret.
 * @type {{text: string, version: string} | undefined}
 */
let draft;

addEventListener("beforeunload", (event) => draft && event.preventDefault());

/** @type {import("../settings.js").Section} */
export default function TextSection(place) {
  /** @type {Output<"config/check">} */
  let verdict = {};
  let timer = 0;
  /** Counts the times that the box has been filled afresh. */
  let generation = 0;
  let shownVersion = "";

  async function check() {
    const checked = draft;
    const latest = checked && (await call("config/check", checked).catch(() => undefined));
    if (!latest || checked !== draft) return;
    verdict = latest;
    place.refresh();
  }

  /** @param {string} text */
  function onText(text) {
    draft = { text, version: draft?.version ?? shownVersion };
    clearTimeout(timer);
    timer = setTimeout(check, checkDelay);
    place.refresh();
  }

  function discard() {
    draft = undefined;
    verdict = {};
    generation++;
    place.refresh();
  }

  async function onSubmit() {
    const sent = draft;
    if (!sent) return "Nothing was changed.";
    const saved = await call("config/edit", sent).catch(async (error) => {
      await check();
      throw verdict.problems?.some(({ line }) => line)
        ? new Error("Nothing was saved, because of the errors above.")
        : error;
    });
    announceSaved(saved);
    if (draft === sent) discard();
  }

  check();
  return async () => {
    const file = await call("config/text");
    if (!draft && file.version !== shownVersion) generation++;
    if (!draft) shownVersion = file.version;
    const stale = draft && draft.version !== file.version;
    const { problems = [], warnings = [] } = draft ? verdict : file;
    const notes = stale
      ? []
      : [
          ...problems.map((problem) => ({ ...problem, tone: "bad" })),
          ...warnings.map((problem) => ({ ...problem, tone: "warn" })),
        ];
    return Card(
      { title: file.file },
      CardBody(
        Form(
          {
            submit: "Save",
            onSubmit,
            key: String(generation),
            actions: draft && Button({ label: "Discard my changes", onPress: discard }),
          },
          h(
            "p.muted",
            "<secret-1> stands for a secret, which stays as it is. A new secret that you type is moved to the .env file.",
          ),
          Editor(draft?.text ?? file.text, notes, onText),
          stale &&
            Notice(
              { tone: "warn" },
              "The file has been changed elsewhere, so this text cannot be saved. Copy what you need, and then discard it.",
            ),
          h("ul.problems", { "data-key": "problems", "aria-live": "polite" }, notes.map(ProblemItem)),
        ),
      ),
    );
  };
}

/** @typedef {Schema<"config.Problem"> & {tone: string}} Note */

/**
 * A text box over a copy of its lines, which has their numbers and marks. The copy wraps as the box does.
 * @param {string} text
 * @param {Note[]} notes
 * @param {(text: string) => void} onText
 */
function Editor(text, notes, onText) {
  const lines = text.split("\n");
  // In a long file only some lines have their number, since an element for each would make every keystroke slow.
  const numberEvery = lines.length > mostNumbered ? 50 : 1;
  const marked = new Set(notes.flatMap(({ line }) => (line ? [line, line + 1] : [])));
  const starts = lines.map((_, index) => index + 1).filter((n) => n === 1 || n % numberEvery === 0 || marked.has(n));
  const blocks = starts.map((number, index) => {
    const note = notes.find((note) => note.line === number);
    const shown = lines.slice(number - 1, (starts[index + 1] ?? Infinity) - 1).map((line) => line || " ");
    return h(
      ".line",
      { class: note?.tone, "data-line": number },
      h("span", shown.join("\n")),
      note && h("em", note.message),
    );
  });
  /** @param {Event & {currentTarget: HTMLTextAreaElement}} event */
  const oninput = (event) => onText(event.currentTarget.value);
  // "data-own" keeps a redraw from touching the text.
  const box = h(
    "textarea",
    {
      name: "text",
      "aria-label": "The config file",
      spellcheck: "false",
      autocapitalize: "none",
      "data-own": true,
      oninput,
    },
    text,
  );
  return h(".source", { "data-key": "source" }, h(".lines-behind", { "aria-hidden": "true" }, blocks), box);
}

/** @param {Note} note */
function ProblemItem({ line, key, message, tone }) {
  /** @param {HTMLElement} button */
  function goToLine(button) {
    const box = button.closest("form")?.querySelector("textarea");
    const start =
      box?.value.split("\n", (line ?? 1) - 1).reduce((length, before) => length + before.length + 1, 0) ?? 0;
    box?.focus({ preventScroll: true });
    box?.setSelectionRange(start, start);
    button.closest("form")?.querySelector(`.line[data-line="${line}"]`)?.scrollIntoView({ block: "center" });
  }
  return h(
    "li.notice",
    { class: tone },
    line ? Button({ label: `Line ${line}`, onPress: goToLine }) : null,
    h("span", key && `${key}: `, key ? message : sentence(message)),
  );
}
