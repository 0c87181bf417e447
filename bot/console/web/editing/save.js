// Saving an edit, and the forms that make one.
import { APIError, call } from "../api.js";
import { Button, Card, Facts, FieldError, openFormDialog, sentence, toast, Values } from "../components.js";
import { h } from "../dom.js";
import { announce, announceWithWarning } from "./announce.js";
import { capitalised, Config } from "./config.js";

/** @import { Path } from "./config.js" */
/** @import { Setting, Subject } from "./fields.js" */
/** @typedef {Schema<"settings.ChangeInput">} Change */

/**
 * @param {Output<"config/edit">} saved
 * @param {string} [news]
 */
export function announceSaved({ edit, warnings = [] }, news = "Saved.") {
  const notes = warnings.map(({ message }) => sentence(message));
  if (!edit) toast("Nothing was changed.");
  else if (notes.length) announceWithWarning([news, ...notes].join(" "), edit);
  else announce(news, edit);
}

/** The refusal of an edit that was made from an earlier version of the file. */
export class StaleError extends Error {
  /** @param {Config} latest */
  constructor(latest) {
    super("The settings have just been changed elsewhere, so nothing was saved. Look again.");
    this.latest = latest;
  }
}

/** The refusal of an edit that would leave the config unusable. */
class ProblemsError extends Error {
  /** @param {Schema<"config.Problem">[]} problems */
  constructor(problems) {
    super(problems.map(({ key, message }) => sentence(key ? `${describeKey(key)}: ${message}` : message)).join("\n"));
    this.problems = problems;
  }
}

/** @type {[RegExp, (name: string) => string][]} */
const subjectsOfKeys = [
  [/^bindings\[(\d+)\]/, (index) => `routing rule ${Number(index) + 1}`],
  [/^the ((?:grant|admission) .*)/, (what) => `the revoked ${what}`],
  [/^bindings$/, () => "the routing rules"],
  [/^agents\/([^/]+)\/knowledge\//, (name) => `the knowledge of ${name}`],
  [/^agents\/([^/]+)\/skills\//, (name) => `the skills of ${name}`],
  [/^agents\/([^/]+)\//, (name) => `the prompt of ${name}`],
  [/^skills\//, () => "the shared skills"],
  [/^tools\.grants/, () => "the grants"],
  [/^agents\.entries\.([^.]+)/, (name) => `the agent ${name}`],
  [/^agents\.entries$/, () => "the agents"],
  [/^gateway\.timezone$/, () => "the time zone"],
  [/^agents\.default$/, () => "the default agent"],
  [/^agents\.defaults/, () => "the settings for all agents"],
  [/^models\.providers\.([^.]+)/, (name) => `the provider ${name}`],
  [/^channels\.[^.]+\.accounts\.([^.]+)/, (name) => `the bot ${name}`],
  [/^channels\.([^.]+)/, (name) => `the ${capitalised(name)} bot`],
  [/^people\.([^.]+)/, (name) => `the person ${name}`],
  [/^cron\.jobs\.([^.]+)/, (name) => `the job ${name}`],
  [/^hooks\.([^.]+)/, (name) => `the webhook ${name}`],
];

/**
 * Says in everyday words what a key of the file belongs to.
 * @param {string} key
 */
export function describeKey(key) {
  for (const [pattern, describe] of subjectsOfKeys) {
    const match = key.match(pattern);
    if (match) return describe(match[1]);
  }
  return key;
}

/**
 * Saves changes to the version of the config that the user saw.
 * @param {Config} config
 * @param {Change[]} changes
 */
export async function save({ version }, changes) {
  try {
    return await call("config/edit", { version, changes });
  } catch (error) {
    if (!(error instanceof APIError && error.status === 422)) throw error;
    const latest = await Config.load();
    if (latest.version !== version) throw new StaleError(latest);
    const { problems } = await call("config/check", { changes });
    throw problems ? new ProblemsError(problems) : error;
  }
}

/** @type {(a: unknown, b: unknown) => boolean} */
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** The fields of one open dialog. */
export class SettingsForm {
  /**
   * @param {Subject} subject
   * @param {Setting[]} settings
   */
  constructor(subject, settings) {
    this.subject = subject;
    this.parts = settings.map((setting) => {
      const box = document.createElement("fieldset");
      box.className = "setting";
      box.append(h(".form", setting.draw(subject)));
      return { setting, box };
    });
  }

  /**
   * @param {{title: string, submit?: string}} words
   * @param {(now: Record<string, unknown>, atFirst: Record<string, unknown>, values: Values) => unknown} onSubmit
   */
  open({ title, submit = "Save" }, onSubmit) {
    /** @param {boolean} rare */
    const boxes = (rare) => this.parts.filter(({ setting }) => Boolean(setting.rare) === rare).map(({ box }) => box);
    const folded = boxes(true).length > 0 && h("details.rare", h("summary", "More settings"), h(".form", boxes(true)));
    openFormDialog(
      {
        title,
        submit,
        onInput: (values) => this.reveal(values.form),
        onSubmit: async (values) => {
          const now = this.read(values);
          for (const { setting } of this.shown) await setting.check?.(values, atFirst);
          return onSubmit(now, atFirst, values);
        },
      },
      boxes(false),
      folded,
    );
    const form = /** @type {HTMLFormElement} */ (this.parts[0].box.form);
    this.reveal(form);
    const atFirst = this.read(new Values(form));
  }

  /**
   * Shows the fields that the answers so far call for. A field can depend on those above it.
   * @param {HTMLFormElement} form
   */
  reveal(form) {
    for (const { setting, box } of this.parts) {
      if (setting.when) box.hidden = box.disabled = !setting.when(new Values(form));
    }
  }

  get shown() {
    return this.parts.filter(({ box }) => !box.hidden);
  }

  /** @param {Values} values */
  read(values) {
    return Object.assign({}, ...this.shown.map(({ setting }) => setting.read(values, this.subject)));
  }
}

/**
 * Puts a problem under the field that it is about, if there is one.
 * @param {ProblemsError} error
 * @param {Path} path is that of the form's entry.
 * @param {HTMLFormElement} form
 */
function inField(error, path, form) {
  const entry = `${path.join(".")}.`;
  for (const { key = "", message } of error.problems) {
    const dotted = `${key.replaceAll(/\[(\d+)\]/g, ".$1")}.`;
    if (!dotted.startsWith(entry)) continue;
    const below = dotted.slice(entry.length);
    const slots = [...form.querySelectorAll("fieldset:enabled [data-error-of]")];
    const names = slots.map((slot) => slot.getAttribute("data-error-of") ?? "");
    const name = below ? names.find((name) => below.startsWith(`${name}.`) || name.startsWith(below)) : "name";
    const slot = slots[names.indexOf(name ?? "")];
    slot?.closest("details")?.setAttribute("open", "");
    return slot && name ? new FieldError(name, message) : new Error(message);
  }
  return error;
}

/**
 * Saves a form's changes. If the file has moved on, it says so, and lets the next press go ahead where that is safe.
 * @param {{config: Config}} base is the version that the form will save to.
 * @param {Path} path
 * @param {Change[]} changes
 * @param {HTMLFormElement} form
 */
async function saveForm(base, path, changes, form) {
  try {
    return await save(base.config, changes);
  } catch (error) {
    if (error instanceof ProblemsError) throw inField(error, path, form);
    if (!(error instanceof StaleError)) throw error;
    const { latest } = error;
    const untouched = same(latest.stated.at(path), base.config.stated.at(path));
    const numbered = latest.shape(path.slice(0, -1)).kind === "list";
    if (!untouched && (numbered || !latest.stated.has(path))) {
      throw new Error(
        "This has been moved, changed or removed elsewhere, so nothing was saved. Cancel, and look again.",
        { cause: error },
      );
    }
    base.config = latest;
    const what = untouched ? "Other settings have" : "These settings have";
    throw new Error(
      `${what} been changed elsewhere since you opened this, so nothing was saved. Press again to make your changes on top.`,
      { cause: error },
    );
  }
}

/**
 * Opens a form for what is at a path. Only the fields that the user changes are written.
 * @param {string} title
 * @param {Subject} subject
 * @param {Setting[]} settings
 */
export function editEntry(title, subject, settings) {
  const { config, path } = subject;
  const base = { config };
  new SettingsForm(subject, settings).open({ title }, async (now, atFirst, { form }) => {
    const keys = Object.keys({ ...now, ...atFirst }).filter((key) => !same(now[key], atFirst[key]));
    const changes = keys.flatMap((key) => changeTo(config, [...path, ...key.split(".")], now[key]));
    if (changes.length) announceSaved(await saveForm(base, path, changes, form));
  });
}

/** @type {(config: Config, path: Path, value: unknown) => Change[]} */
function changeTo(config, path, value) {
  if (value !== undefined) return [{ path, value }];
  const { kind, items } = config.shape(path);
  // With no tick left, or with an inherited list emptied, "none" must be stated, since silence means the default.
  const statesNone = kind === "list" && (items?.type === "AgentID" || !config.stated.has(path));
  if (statesNone) return [{ path, value: [] }];
  return config.stated.has(path) ? [{ action: "remove", path }] : [];
}

/**
 * @typedef {object} Addition
 * @property {string} title
 * @property {Config} config
 * @property {Path} within is the map or list that gets the entry.
 * @property {(values: Values) => string} [name] gives the entry's key in a map.
 * @property {(values: Values, path: Path) => Change[]} [also] gives further changes.
 * @property {(name: string) => void} [then]
 */

/**
 * Opens a form for a new entry.
 * @param {Addition} addition
 * @param {Setting[]} settings
 */
export function addEntry({ title, config, within, name, also, then }, settings) {
  const base = { config };
  const nextIndex = () => String(base.config.effective.keys(within).length);
  const subject = { config, path: [...within, name ? "" : nextIndex()] };
  new SettingsForm(subject, settings).open({ title, submit: "Add" }, async (now, _, values) => {
    const key = name?.(values) ?? nextIndex();
    const path = [...within, key];
    const value = nested(now);
    const change = name ? { action: "create", path, value } : { action: "append", path: within, value };
    announceSaved(await saveForm(base, path, [change, ...(also?.(values, path) ?? [])], values.form), "Added.");
    then?.(key);
  });
}

/**
 * Turns { "a.b": 1 } into { a: { b: 1 } }.
 * @param {Record<string, unknown>} flat
 */
export function nested(flat) {
  const root = {};
  for (const [dotted, value] of Object.entries(flat)) {
    if (value === undefined) continue;
    const keys = dotted.split(".");
    let section = root;
    for (const key of keys.slice(0, -1)) {
      if (!(key in section)) Reflect.set(section, key, {});
      section = Reflect.get(section, key);
    }
    Reflect.set(section, keys[keys.length - 1], value);
  }
  return root;
}

/**
 * @param {string} name
 * @param {Subject} subject
 * @param {Setting[]} settings
 */
export const EditButton = (name, subject, settings) =>
  Button({ label: "Edit", subject: name, onPress: () => editEntry(name, subject, settings) });

/**
 * A button that asks, and then takes an entry out of the file.
 * @param {string} name
 * @param {Subject} subject
 * @param {string} consequence
 */
export function RemoveButton(name, { config, path }, consequence) {
  async function onSubmit() {
    try {
      announceSaved(await save(config, [{ action: "remove", path }]), "Removed.");
    } catch (error) {
      if (!(error instanceof ProblemsError)) throw error;
      const users = new Set(error.problems.map(({ key, message }) => (key ? describeKey(key) : message)));
      throw new Error(`It is still in use. First change ${new Intl.ListFormat("en").format(users)}.`, { cause: error });
    }
  }
  const onPress = () =>
    void openFormDialog({ title: `Remove ${name}?`, submit: "Remove", danger: true, onSubmit }, h("p", consequence));
  return Button({ label: "Remove", subject: name, kind: "quiet", onPress });
}

/**
 * A card that shows some settings, with a button to change them.
 * @param {string} title
 * @param {Subject} subject
 * @param {Setting[]} settings
 * @param {Child[]} more
 */
export function SettingsCard(title, subject, settings, ...more) {
  const facts = Object.assign({}, ...settings.filter(({ rare }) => !rare).map(({ summary }) => summary?.(subject)));
  return Card({ title, actions: EditButton(title, subject, settings) }, Facts(facts), more);
}
