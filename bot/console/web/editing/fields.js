// The fields of the editing forms. A page gives a key and its words; the key's type picks the control.
import { Checkbox, FieldError, SelectField, TextArea, TextField } from "../components.js";
import { h } from "../dom.js";

/** @import { Choice, Values } from "../components/form.js" */
/** @import { Config, Path, Shape } from "./config.js" */

/**
 * The part of the config that a form is about.
 * @typedef {{config: Config, path: Path}} Subject
 */

/**
 * @typedef {object} Setting
 * @property {(subject: Subject) => Child} draw
 * @property {(values: Values, subject: Subject) => Record<string, unknown>} read gives values by their dotted keys.
 *   Undefined stands for "not stated".
 * @property {(values: Values, atFirst: Record<string, unknown>) => Promise<void>} [check] throws for what the file
 *   allows, but nobody means to type.
 * @property {(subject: Subject) => Record<string, Child>} [summary] is what a card shows of it.
 * @property {(values: Values) => boolean} [when] hides the field, and takes its keys out of the file, unless it holds.
 * @property {boolean} [rare] folds it away.
 */

/**
 * @typedef {object} Words
 * @property {string} [hint]
 * @property {string} [example]
 * @property {string} [unset] says what holds when nothing is stated.
 * @property {Record<string, string>} [names] words the choices.
 * @property {(subject: Subject) => string[]} [options] replaces the choices that the type has.
 * @property {boolean} [long]
 * @property {boolean} [required]
 * @property {boolean} [rare]
 * @property {(values: Values) => boolean} [when]
 */

/**
 * What a control is given.
 * @typedef {Words & {name: string, label: string, config: Config, path: Path, shape: Shape, choices?: string[]}} Slot
 */

/**
 * @typedef {object} Control
 * @property {(slot: Slot) => Child} draw
 * @property {(values: Values, slot: Slot) => unknown} read
 * @property {(slot: Slot) => Child} show
 */

const storedSecret = "[secret]";
const yesOrNo = { true: "Yes", false: "No" };

/** @type {(slot: Slot, value: string) => string} */
function worded({ names, shape }, value) {
  const wording = new Map(Object.entries({ ...(shape.kind === "boolean" && yesOrNo), ...names }));
  return wording.get(value) ?? value;
}

/**
 * What holds if a field is left empty.
 * @param {Slot} slot
 */
function fallback(slot) {
  const inherited = !slot.config.stated.has(slot.path) && slot.config.effective.text(slot.path);
  return inherited ? worded(slot, inherited) : slot.unset;
}

/** @param {Slot} slot */
function showValue(slot) {
  const value = slot.config.source(slot.path).text(slot.path);
  if (!value) return slot.unset;
  return slot.shape.kind === "number" && Number(value) >= 10_000 ? Number(value).toLocaleString() : worded(slot, value);
}

/** @type {(slot: Slot) => string[]} */
const itemsOf = ({ config, path }) => config.source(path).list(path);

/** @type {(slot: Slot) => Child} */
const showItems = (slot) =>
  itemsOf(slot)
    .map((item) => worded(slot, item))
    .join(", ") || slot.unset;

/** @type {(text: string) => string[]} */
const linesOf = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** @type {Control} */
const textControl = {
  draw(slot) {
    const { name, label, hint, required, config, path, shape } = slot;
    const placeholder = fallback(slot) ?? (slot.example && `For example: ${slot.example}`);
    const common = {
      name,
      label,
      hint,
      placeholder,
      required: required && !config.effective.has(path),
      value: config.stated.text(path),
    };
    if (slot.long) return TextArea(common);
    const suggestions = suggestionsFor(shape, config);
    const list = suggestions && `suggestions-${name}`;
    return [
      TextField({ ...common, list, inputmode: shape.kind === "number" && "decimal", autocapitalize: "none" }),
      suggestions &&
        h(
          "datalist",
          { id: list },
          suggestions.map((value) => h("option", { value })),
        ),
    ];
  },
  read: (values, { name }) => values.text(name) || undefined,
  show: showValue,
};

/** @type {(shape: Shape, config: Config) => string[] | undefined} */
function suggestionsFor({ type }, config) {
  if (type === "ModelRef") return config.models;
  return type === "Zone" || type === "ZoneName" ? Intl.supportedValuesOf("timeZone") : undefined;
}

/** @type {Control} */
const choiceControl = {
  draw(slot) {
    const { name, label, hint, required, config, path, choices = [] } = slot;
    const value = config.stated.text(path);
    const usual = fallback(slot);
    /** @type {Choice[]} */
    const options = [...new Set([...choices, value].filter(Boolean))].map((value) => ({
      value,
      label: worded(slot, value),
    }));
    if (!required) options.unshift({ value: "", label: usual ? `${usual} (default)` : "Default" });
    return SelectField({ name, label, hint, options, value });
  },
  read: textControl.read,
  show: showValue,
};

/** @type {Control} */
const ticksControl = {
  draw(slot) {
    const ticked = itemsOf(slot);
    const boxes = [...new Set([...ticked, ...(slot.choices ?? [])])].map((value) =>
      Checkbox({ name: slot.name, value, label: worded(slot, value), checked: ticked.includes(value) }),
    );
    return h("fieldset.ticks", h("legend", slot.label), slot.hint && h("small", slot.hint), boxes);
  },
  read: (values, { name }) => (values.all(name).length ? values.all(name) : undefined),
  show: showItems,
};

/** @type {Control} */
const linesControl = {
  draw(slot) {
    const { name, label, required, example } = slot;
    const hint = [slot.hint, "One on each line."].filter(Boolean).join(" ");
    return TextArea({
      name,
      label,
      hint,
      required,
      placeholder: example && `For example: ${example}`,
      value: itemsOf(slot).join("\n"),
      class: "lines",
      spellcheck: "false",
    });
  },
  read: (values, { name }) => (values.text(name) ? linesOf(values.text(name)) : undefined),
  show: showItems,
};

/** @type {(slot: Slot) => boolean} */
const hasSecret = ({ config, path }) => config.effective.has(path);

/** @type {Control} */
const secretControl = {
  draw(slot) {
    const { name, label, hint, required, example, config, path } = slot;
    const placeholder = hasSecret(slot) ? "Saved. Type here to replace it" : example && `For example: ${example}`;
    return [
      TextField({
        name,
        label,
        hint,
        placeholder,
        type: "password",
        autocomplete: "new-password",
        required: required && !hasSecret(slot),
      }),
      config.stated.has(path) &&
        !required &&
        Checkbox({ name: `${name} forget`, label: `Remove the saved ${label.toLowerCase()}` }),
    ];
  },
  read(values, { name, config, path }) {
    const kept = config.stated.has(path) && !values.checked(`${name} forget`);
    return values.text(name) || (kept ? storedSecret : undefined);
  },
  show: (slot) => (hasSecret(slot) ? "Saved" : slot.unset),
};

/** @type {Control} A map of secrets, or of lists. */
const pairsControl = {
  draw({ name, label, hint, example, config, path, shape }) {
    const tree = config.source(path);
    const lines = tree
      .keys(path)
      .map((key) => `${key}=${tree.text([...path, key]) || tree.list([...path, key]).join(", ")}`);
    const hidden = shape.items?.kind === "secret" && "Values are saved as secrets, and not shown again.";
    hint = [hint, "One NAME=value on each line.", hidden].filter(Boolean).join(" ");
    return TextArea({
      name,
      label,
      hint,
      placeholder: example && `For example: ${example}`,
      value: lines.join("\n"),
      class: "lines",
      spellcheck: "false",
    });
  },
  read(values, { name, shape }) {
    const pairs = linesOf(values.text(name)).map((line) => {
      const [, key, value] = line.match(/^([^=:]*)[=:](.*)/) ?? [];
      if (!key?.trim()) throw new FieldError(name, "write each line as NAME=value");
      return [key.trim(), shape.items?.kind === "list" ? linesOf(value.replaceAll(",", "\n")) : value.trim()];
    });
    return pairs.length ? Object.fromEntries(pairs) : undefined;
  },
  show: ({ config, path }) => config.source(path).keys(path).join(", "),
};

/** @type {(shape: Shape, config: Config) => string[] | undefined} */
function choicesOf(shape, config) {
  if (shape.kind === "boolean") return Object.keys(yesOrNo);
  if (shape.kind === "list" && shape.items) return choicesOf(shape.items, config);
  if (shape.type === "AgentID") return config.agents;
  return shape.type === "PersonID" ? config.people : shape.choices;
}

/** @param {Slot} slot */
function controlFor({ shape, choices }) {
  if (shape.kind === "secret") return secretControl;
  if (shape.kind === "map") return pairsControl;
  if (shape.kind === "list") return choices ? ticksControl : linesControl;
  return choices ? choiceControl : textControl;
}

/**
 * The field for one key, such as "budget.dollarsPerDay".
 * @param {string} key
 * @param {string} label
 * @param {Words} [words]
 * @returns {Setting}
 */
export function setting(key, label, words = {}) {
  /** @type {(subject: Subject) => Slot} */
  function slotIn(subject) {
    const { config } = subject;
    const path = [...subject.path, ...key.split(".")];
    const shape = config.shape(path);
    return {
      ...words,
      name: key,
      label,
      config,
      path,
      shape,
      choices: words.options?.(subject) ?? choicesOf(shape, config),
    };
  }
  return {
    when: words.when,
    rare: words.rare,
    draw: (subject) => controlFor(slotIn(subject)).draw(slotIn(subject)),
    read: (values, subject) => ({ [key]: controlFor(slotIn(subject)).read(values, slotIn(subject)) }),
    summary: (subject) => ({ [label]: controlFor(slotIn(subject)).show(slotIn(subject)) }),
  };
}

/**
 * A question whose answer is no key of the file, but decides which fields are shown or what else is saved.
 * @param {(subject: Subject) => Child} draw
 * @param {(values: Values) => boolean} [when]
 * @returns {Setting}
 */
export const question = (draw, when) => ({ draw, when, read: () => ({}) });

/**
 * The name of a new entry, which entryName reads.
 * @param {string} example
 * @param {(values: Values) => boolean} [when]
 */
export const nameQuestion = (example, when) =>
  question(
    () =>
      TextField({
        name: "name",
        label: "Name",
        required: true,
        placeholder: `For example: ${example}`,
        hint: "Letters from a to z, digits and hyphens. It cannot be changed later.",
        autocapitalize: "none",
      }),
    when,
  );

/** @param {Values} values */
export const entryName = (values) => values.text("name").toLowerCase().replaceAll(/\s+/g, "-");

/** @type {(words: Record<string, string>) => Choice[]} */
export const optionsOf = (words) => Object.entries(words).map(([value, label]) => ({ value, label }));
