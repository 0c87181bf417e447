import { call } from "../../api.js";
import { Badge, Button, openFormDialog, Pager, SelectField, TextField } from "../../components.js";
import { h } from "../../dom.js";
import { announce } from "../../editing/announce.js";
import { botName, capitalised } from "../../editing/config.js";
import { entryName, nameQuestion, question, setting } from "../../editing/fields.js";
import { Entry, EntryCard, PagedEntryCard } from "../../editing/list.js";
import { addEntry, EditButton, RemoveButton } from "../../editing/save.js";

/** @import { Config, Path } from "../../editing/config.js" */
/** @import { Setting } from "../../editing/fields.js" */

const roles = {
  guest: "Guest: can chat and search",
  member: "Member: can also use tools and files",
  owner: "Owner: can do and approve everything",
};

/** @param {string} [unticked] says what holds if no agent is ticked. */
const person = (unticked = "") => [
  setting("ids", "Their accounts", {
    example: "telegram:700000001",
    hint: "Once they have written to a bot, the Overview shows theirs.",
    required: true,
  }),
  setting("role", "Role", { names: roles, unset: roles.member }),
  setting("agents", "Their agents", {
    hint: `Their direct messages reach only these. An owner's reach all. ${unticked}`,
  }),
  setting("prompt", "A note for the agents", { long: true, example: "Ben is nine. Keep answers short." }),
  setting("timezone", "Time zone", { example: "Europe/Lisbon", rare: true }),
  setting("budget.dollarsPerDay", "Dollars a day", { rare: true }),
  setting("budget.messagesPerMinute", "Messages a minute", { rare: true }),
  setting("tools.deny", "Tools that they may not use", { example: "group:web", rare: true }),
  setting("tools.alsoAllow", "Further tools that they may use", { rare: true }),
];

const group = [
  setting("requireMention", "It answers", {
    names: { true: "Only when mentioned", false: "Every message" },
    unset: "Only when mentioned",
  }),
  setting("role", "Role of those not listed under People", { names: roles, options: () => ["guest", "member"] }),
  setting("users", "Hear only these ids", { rare: true }),
  setting("enabled", "Switched on", { unset: "Yes", rare: true }),
];

/** @type {import("../settings.js").Section} */
export default function PeopleSection(place) {
  const pagers = { listed: new Pager(place, 50), paired: new Pager(place, 50) };
  return async (config) => {
    const pairings = (await call("pairings")) ?? [];
    const paired = pairings.filter(({ approved }) => approved);
    const add = { "Add a person": () => addPerson(config, pairings) };
    return [
      PagedEntryCard(
        { title: "People", empty: "Nobody is listed yet.", add, pager: pagers.listed },
        config.people,
        (name) => PersonEntry(config, name),
      ),
      paired.length > 0 &&
        PagedEntryCard({ title: "Let in by a code", empty: "", pager: pagers.paired }, paired, PairedEntry),
      config.bots.map((bot) => GroupsCard(config, bot)),
    ];
  };
}

/** @type {(config: Config, pairings: Schema<"store.Pairing">[]) => void} */
function addPerson(config, pairings) {
  const usual = config.effective.text(["agents", "default"]);
  addEntry({ title: "Add a person", config, within: ["people"], name: entryName }, [
    nameQuestion("ben"),
    ...writerQuestion(config, pairings),
    ...person(usual && `With none ticked, they reach ${usual}.`),
  ]);
}

/**
 * Offers the unlisted people who have written to a bot, since a stranger has no way to look up their own id.
 * @type {(config: Config, pairings: Schema<"store.Pairing">[]) => Setting[]}
 */
function writerQuestion(config, pairings) {
  const listed = new Set(config.people.flatMap((name) => config.effective.list(["people", name, "ids"])));
  const names = new Map(pairings.map(({ channel, user, name }) => [`${channel}:${user}`, name]));
  const writers = [...names]
    .filter(([id]) => !listed.has(id))
    .map(([id, name]) => ({ value: id, label: name ? `${name} (${id})` : id }));
  if (!writers.length) return [];

  /** @param {Event & {currentTarget: HTMLSelectElement}} event */
  function onchange({ currentTarget: { form, value } }) {
    const ids = form?.elements.namedItem("ids");
    if (value && ids instanceof HTMLTextAreaElement) ids.value = value;
  }
  const options = [{ value: "", label: "Someone else" }, ...writers];
  const hint = "These have written to a bot. Anyone can give any name, so make sure that it is them.";
  return [question(() => SelectField({ name: "writer", label: "Who it is", hint, options, onchange }))];
}

/** @type {(config: Config, name: string) => Child} */
function PersonEntry(config, name) {
  const subject = { config, path: ["people", name] };
  const role = config.effective.text([...subject.path, "role"]);
  const agents =
    role === "owner" ? "every agent" : config.effective.list([...subject.path, "agents"]).join(", ") || "no agent";
  const owners = config.people.filter((other) => config.effective.text(["people", other, "role"]) === "owner");
  const lastOwner = role === "owner" && owners.length === 1;
  const warning = lastOwner
    ? " This is the only owner, so nobody will get alerts or be able to approve in a chat."
    : "";
  return Entry({
    key: name,
    title: [name, " ", Badge(role)],
    notes: [config.effective.list([...subject.path, "ids"]).join(", "), `Talks to ${agents}.`],
    actions: [
      EditButton(name, subject, person()),
      RemoveButton(name, subject, `They become a stranger to your bots. Their history is kept.${warning}`),
    ],
  });
}

/** @param {Schema<"store.Pairing">} pairing */
function PairedEntry({ name, channel, accountId, user }) {
  const who = `${channel}:${user}`;
  async function onSubmit() {
    const revoked = await call("pairings/revoke", { who, accountId });
    announce("Revoked.", ...revoked.map(({ edit }) => edit));
  }
  const onPress = () =>
    void openFormDialog(
      { title: `Revoke ${name ?? who}?`, submit: "Revoke", danger: true, onSubmit },
      h("p", "They will need a new code."),
    );
  return Entry({
    key: `${who} ${accountId}`,
    title: name ?? who,
    notes: [`${who}, through ${botName({ channel, accountId })}`],
    actions: Button({ label: "Revoke", subject: name ?? who, kind: "quiet", onPress }),
  });
}

/** @type {(config: Config, bot: Schema<"editing.Bot">) => Child} */
function GroupsCard(config, bot) {
  const { path, servers } = config.groupsOf(bot);
  const noun = servers ? "server" : "group";
  const entries = config.effective.keys(path).flatMap((id) => {
    const channels = [...path, id, "channels"];
    const addChannel =
      servers && Button({ label: "Add a channel", subject: id, onPress: () => addGroup(config, channels, "channel") });
    return [
      GroupEntry(config, [...path, id], id === "*" ? `Every other ${noun}` : `${capitalised(noun)} ${id}`, addChannel),
      ...config.effective
        .keys(channels)
        .map((channel) => GroupEntry(config, [...channels, channel], `Channel ${channel} of server ${id}`)),
    ];
  });
  const empty = `It is silent in every ${noun}. The easy way to admit one is to send /admit there, as an owner.`;
  return EntryCard(
    { title: `${botName(bot)}: ${noun}s`, empty, add: { [`Add a ${noun}`]: () => addGroup(config, path, noun) } },
    entries,
  );
}

/** @type {(config: Config, path: Path, name: string, more?: Child) => Child} */
function GroupEntry(config, path, name, more) {
  const subject = { config, path };
  const off = config.effective.text([...path, "enabled"]) === "false";
  const always = config.effective.text([...path, "requireMention"]) === "false";
  return Entry({
    key: name,
    title: [name, " ", off && Badge("off")],
    notes: [always ? "Answers every message." : "Answers when mentioned."],
    actions: [
      more,
      EditButton(name, subject, group),
      RemoveButton(name, subject, "These terms no longer apply there."),
    ],
  });
}

/** @type {(config: Config, within: Path, noun: string) => void} */
function addGroup(config, within, noun) {
  const id = question(() =>
    TextField({ name: "name", label: `The ${noun}'s id`, hint: "Send /whoami there to see it.", required: true }),
  );
  addEntry({ title: `Add a ${noun}`, config, within, name: (values) => values.text("name").replace(/^[a-z]+:/, "") }, [
    id,
    ...group,
  ]);
}
