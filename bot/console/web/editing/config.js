// The config as the editing pages read it.
import { call } from "../api.js";

/** @typedef {string[]} Path leads to a value in the config file. A list's index is a string too. */
/** @typedef {Schema<"config.Shape">} Shape */

/** A tree of objects, arrays and strings, read by path. */
export class Tree {
  /** @param {unknown} root */
  constructor(root) {
    this.root = root;
  }

  /**
   * @param {Path} path
   * @returns {unknown}
   */
  at(path) {
    let value = this.root;
    for (const key of path) {
      value = value instanceof Object && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;
    }
    return value ?? undefined;
  }

  /** @param {Path} path */
  has(path) {
    return this.at(path) !== undefined;
  }

  /** @param {Path} path */
  text(path) {
    const value = this.at(path);
    return typeof value === "string" ? value : "";
  }

  /** @param {Path} path */
  list(path) {
    const value = this.at(path);
    return Array.isArray(value) ? value.map(String) : [];
  }

  /**
   * The names in a map, or the indexes of a list.
   * @param {Path} path
   */
  keys(path) {
    const value = this.at(path);
    return value instanceof Object ? Object.keys(value) : [];
  }
}

/**
 * Gives each agent of a brief config the keys that it has from agents.defaults.
 * @param {Tree} effective
 */
function inheritDefaults(effective) {
  const entries = Object(effective.at(["agents", "entries"]));
  const defaults = Object(effective.at(["agents", "defaults"]));
  for (const id of Object.keys(entries)) entries[id] = { ...defaults, ...entries[id] };
}

/** @type {Shape | undefined} */
let fileShape;

/** One version of the config file, without its secrets. */
export class Config {
  static async load() {
    const [read, shape] = await Promise.all([call("config", { brief: true }), fileShape ?? call("config/shape")]);
    fileShape = shape;
    inheritDefaults(new Tree(read.effective));
    return new Config(read);
  }

  /** @param {Output<"config">} read */
  constructor(read) {
    this.version = read.version;
    this.loads = read.stated !== undefined;
    this.problems = read.problems ?? [];
    this.bots = read.bots ?? [];
    /** What the file says. */
    this.stated = new Tree(read.stated);
    /** What that comes to, with the defaults. */
    this.effective = new Tree(read.effective);
    this.agents = this.effective.keys(["agents", "entries"]);
  }

  /**
   * The tree that has the value in force at a path, as near as can be to how it was written.
   * @param {Path} path
   */
  source(path) {
    return this.stated.has(path) ? this.stated : this.effective;
  }

  /**
   * @param {Path} path
   * @returns {Shape}
   */
  shape(path) {
    let shape = fileShape;
    for (const key of path) shape = shape?.keys?.find(({ name }) => name === key)?.shape ?? shape?.items;
    if (!shape) throw new Error(`the config has no key ${path.join(".")}`);
    return shape;
  }

  /**
   * A config with one entry that the file does not have, so that the entry can be shown in the usual form.
   * @param {Path} within
   * @param {string} name
   * @param {object} entry
   */
  asIfItHad([section, map], name, entry) {
    const root = { ...Object(this.effective.root), [section]: { [map]: { [name]: entry } } };
    return new Config({ version: this.version, stated: root, effective: root, bots: this.bots });
  }

  get people() {
    return this.effective.keys(["people"]);
  }

  /** The models that the config names anywhere. */
  get models() {
    const chosen = this.agents.flatMap((agent) => {
      const at = ["agents", "entries", agent];
      const others = [...this.effective.list([...at, "model", "fallbacks"]), ...this.effective.list([...at, "models"])];
      return [this.effective.text([...at, "model", "primary"]), ...others];
    });
    const listed = this.effective.keys(["models", "providers"]).flatMap((provider) => {
      const at = ["models", "providers", provider, "models"];
      return this.effective.keys(at).map((index) => `${provider}/${this.effective.text([...at, index, "id"])}`);
    });
    return [...new Set([...chosen, ...listed])].filter(Boolean);
  }

  /**
   * Where a bot's groups are listed. On Discord they are servers, which have channels.
   * @param {Schema<"editing.Bot">} bot
   */
  groupsOf(bot) {
    const path = bot.path ?? [];
    const key = this.shape(path).keys?.find(({ shape }) => ["Group", "Guild"].includes(shape?.items?.type ?? ""));
    return { path: [...path, key?.name ?? ""], servers: key?.shape?.items?.type === "Guild" };
  }
}

/** @param {string} word */
export const capitalised = (word) => word.charAt(0).toUpperCase() + word.slice(1);

/** @param {{channel?: string, accountId?: string}} bot */
export function botName({ channel = "", accountId }) {
  if (accountId === "*") return `Every ${capitalised(channel)} bot`;
  return accountId && accountId !== "default"
    ? `${accountId} on ${capitalised(channel)}`
    : `The ${capitalised(channel)} bot`;
}
