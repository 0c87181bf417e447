// Picking a chat by name, for a routing rule or for where a job posts.
import { FieldRow, SelectField, TextField } from "../components.js";
import { botName } from "./config.js";
import { optionsOf, question } from "./fields.js";

/** @import { Config, Path } from "./config.js" */
/** @import { Setting, Subject } from "./fields.js" */
/** @typedef {{channel?: string, accountId?: string, peer?: {kind?: string, id?: string}}} Chat */

/**
 * @param {Config} config
 * @param {Chat} chat
 */
export function describeChat(config, chat) {
  const { kind, id } = chat.peer ?? {};
  if (!id) return `${botName(chat)}: every message`;
  if (id === "*") return `${botName(chat)}: every ${kind === "direct" ? "direct chat" : "group"}`;
  if (kind !== "direct") return `${botName(chat)}: group ${id}`;
  const person = config.people.find((name) =>
    config.effective.list(["people", name, "ids"]).includes(`${chat.channel}:${id}`),
  );
  return `${botName(chat)}: direct chat with ${person ?? id}`;
}

/**
 * @param {Config} config
 * @param {Path} path
 * @returns {Chat | undefined}
 */
export function chatAt({ effective }, path) {
  /** @param {Path} keys */
  const text = (...keys) => effective.text([...path, ...keys]);
  const peer = text("peer", "id") ? { kind: text("peer", "kind"), id: text("peer", "id") } : undefined;
  return text("channel") ? { channel: text("channel"), accountId: text("accountId"), peer } : undefined;
}

/**
 * The chats that the config knows of.
 * @param {Config} config
 * @param {boolean} several adds choices such as "every group".
 * @returns {Chat[]}
 */
function knownChats(config, several) {
  const identities = config.people.flatMap((name) => config.effective.list(["people", name, "ids"]));
  return config.bots.flatMap((bot) => {
    const { channel, accountId } = bot;
    const { path, servers } = config.groupsOf(bot);
    const listed = config.effective.keys(path);
    const groups = servers ? listed.flatMap((server) => config.effective.keys([...path, server, "channels"])) : listed;
    const users = identities.filter((id) => id.startsWith(`${channel}:`)).map((id) => id.slice(`${channel}:`.length));
    const peers = [
      ...(several ? [undefined, { kind: "direct", id: "*" }, { kind: "group", id: "*" }] : []),
      ...users.map((id) => ({ kind: "direct", id })),
      ...groups.filter((id) => id !== "*").map((id) => ({ kind: "group", id })),
    ];
    return peers.map((peer) => ({ channel, accountId, peer }));
  });
}

const another = "another";

/**
 * The fields for a key that holds a channel, an accountId and a peer.
 * @param {string} key
 * @param {{label: string, several?: boolean, none?: string}} words
 * @returns {Setting[]}
 */
export function chatSettings(key, { label, several = false, none }) {
  /** @param {Subject} subject */
  function ChatSelect({ config, path }) {
    const current = chatAt(config, [...path, key]);
    const chats = [...knownChats(config, several), ...(current ? [current] : [])];
    const known = Object.fromEntries(chats.map((chat) => [JSON.stringify(chat), describeChat(config, chat)]));
    const withoutChat = config.effective.has(path) || !config.bots.length ? "" : undefined; // a new entry starts with the first chat
    const options = optionsOf({ ...known, [another]: "Another chat…", ...(none && { "": none }) });
    return SelectField({
      name: key,
      label,
      options,
      value: current ? JSON.stringify(current) : withoutChat,
    });
  }

  /** @param {Subject} subject */
  function OtherChat({ config }) {
    const bots = config.bots.map(({ channel, accountId }) => ({
      value: JSON.stringify({ channel, accountId }),
      label: botName({ channel, accountId }),
    }));
    return [
      FieldRow(
        SelectField({ name: "chat bot", label: "Bot", options: bots, required: true }),
        SelectField({
          name: "chat kind",
          label: "Kind of chat",
          options: optionsOf({ direct: "With one person", group: "A group" }),
        }),
      ),
      TextField({
        name: "chat id",
        label: "The person's or the group's id",
        hint: "Send /whoami in that chat to see it.",
        required: true,
      }),
    ];
  }

  /** @type {Setting["read"]} */
  function read(values) {
    if (!values.text(key)) return { [key]: undefined };
    const typed = () => ({ kind: values.text("chat kind"), id: values.text("chat id").replace(/^[a-z]+:/, "") });
    /** @type {Chat} */
    const chat =
      values.text(key) === another
        ? { ...JSON.parse(values.text("chat bot") || "{}"), peer: typed() }
        : JSON.parse(values.text(key));
    // A routing rule has further keys beside these, which must stay.
    return several
      ? { [`${key}.channel`]: chat.channel, [`${key}.accountId`]: chat.accountId, [`${key}.peer`]: chat.peer }
      : { [key]: chat };
  }

  return [{ draw: ChatSelect, read }, question(OtherChat, (values) => values.text(key) === another)];
}
