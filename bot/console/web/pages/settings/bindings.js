import { Pager } from "../../components.js";
import { chatAt, chatSettings, describeChat } from "../../editing/chats.js";
import { setting } from "../../editing/fields.js";
import { Entry, PagedEntryCard } from "../../editing/list.js";
import { addEntry, EditButton, RemoveButton, SettingsCard } from "../../editing/save.js";

/** @import { Config } from "../../editing/config.js" */

const within = ["bindings"];

const binding = [
  ...chatSettings("match", { label: "Messages to", several: true }),
  setting("agentId", "Go to", { required: true }),
  setting("comment", "Note to yourself"),
  setting("match.guildId", "Only in this Discord server", { rare: true }),
  setting("match.roles", "Only from these Discord roles", { rare: true }),
  setting("match.teamId", "Only in this Slack workspace", { rare: true }),
];

const otherwise = [
  setting("default", "Default agent", { hint: "It answers whatever no rule matches.", unset: "None" }),
];

/** @type {import("../settings.js").Section} */
export default function BindingsSection(place) {
  const pager = new Pager(place, 50);
  return (config) => {
    const add = { "Add a rule": () => addEntry({ title: "Add a rule", config, within }, binding) };
    return [
      PagedEntryCard(
        {
          title: "Rules",
          empty: "With no rules, the default agent answers everything. A rule lets nobody in.",
          add,
          pager,
        },
        config.effective.keys(within),
        (index) => BindingEntry(config, index),
      ),
      SettingsCard("Everything else", { config, path: ["agents"] }, otherwise),
    ];
  };
}

/** @type {(config: Config, index: string) => Child} */
function BindingEntry(config, index) {
  const subject = { config, path: [...within, index] };
  /** @param {string[]} keys */
  const text = (...keys) => config.effective.text([...subject.path, ...keys]);
  const name = `rule ${Number(index) + 1}`;
  const chat = describeChat(config, chatAt(config, [...subject.path, "match"]) ?? {});
  const roles = config.effective.list([...subject.path, "match", "roles"]).join(" or ");
  return Entry({
    key: `${index} ${chat}`,
    title: `${Number(index) + 1}. ${chat} → ${text("agentId")}`,
    notes: [
      text("match", "guildId") && `Only in server ${text("match", "guildId")}${roles && `, from role ${roles}`}.`,
      text("match", "teamId") && `Only in workspace ${text("match", "teamId")}.`,
      text("comment"),
    ],
    actions: [
      EditButton(name, subject, binding),
      RemoveButton(name, subject, `${chat} will go by the next rule that matches, or to the default agent.`),
    ],
  });
}
