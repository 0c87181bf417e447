import { call } from "../../api.js";
import { Badge, SelectField } from "../../components.js";
import { botName } from "../../editing/config.js";
import { entryName, nameQuestion, question, setting } from "../../editing/fields.js";
import { Entry, EntryCard } from "../../editing/list.js";
import { addEntry, EditButton, RemoveButton } from "../../editing/save.js";
import { Steps } from "../setup/step.js";

/** @import { Config } from "../../editing/config.js" */
/** @import { Values } from "../../components.js" */

const strangers = {
  pairing: "They get a code, which an owner can approve",
  allowlist: "They are ignored",
  open: "They are let in as guests",
  disabled: "No direct chats at all",
};

/** For a platform whose guide does not ask for a server. */
const ownServer = setting("apiRoot", "Server", { hint: "Only for a server of your own.", rare: true });

/** @param {Schema<"config.Guide"> | undefined} guide */
function botSettings(guide) {
  const fields = guide?.fields ?? [];
  return [
    ...fields.map(({ key, label, example, optional }) => setting(key, label, { example, required: !optional })),
    setting("dmPolicy", "When strangers write to it", { names: strangers, unset: strangers.pairing }),
    setting("enabled", "Switched on", { unset: "Yes", rare: true }),
    setting("allowFrom", "Also let in these ids", { rare: true }),
    setting("streaming", "Show answers as they are written", { unset: "Yes", rare: true }),
    setting("proxy", "Proxy", { example: "socks5://127.0.0.1:1080", rare: true }),
    ...(fields.some((field) => field.public) ? [] : [ownServer]),
  ];
}

/** @type {import("../settings.js").Section} */
export default function BotsSection() {
  /** @type {Schema<"config.Guide">[] | undefined} */
  let guides;
  return async (config) => {
    guides ??= (await call("setup/choices")).platforms ?? [];
    const { accounts } = await call("status");
    const entries = config.bots.map((bot) => {
      const subject = { config, path: bot.path ?? [] };
      const name = botName(bot);
      const guide = guides?.find(({ channel }) => channel === bot.channel);
      const health = accounts?.find(({ channel, accountId }) => channel === bot.channel && accountId === bot.accountId);
      const policy = config.effective.text([...subject.path, "dmPolicy"]) || "pairing";
      return Entry({
        key: name,
        title: [name, " ", Badge(stateOf(health))],
        notes: [health?.problem, `Strangers: ${Reflect.get(strangers, policy).toLowerCase()}.`],
        actions: [
          EditButton(name, subject, botSettings(guide)),
          RemoveButton(name, subject, "Roost disconnects from it. Its conversations are kept."),
        ],
      });
    });
    const add = Object.fromEntries(guides.map((guide) => [`Add ${guide.title}`, () => addBot(config, guide)]));
    return EntryCard({ title: "Bots", empty: "Add a bot, so that people can write to your agents.", add }, entries);
  };
}

/** @param {{receiving: boolean, problem?: string} | undefined} health is missing for a bot that is switched off. */
function stateOf(health) {
  if (!health) return "off";
  if (health.receiving) return "receiving";
  return health.problem ? "down" : "connecting";
}

/**
 * @param {Config} config
 * @param {Schema<"config.Guide">} guide
 */
function addBot(config, guide) {
  const { channel, title } = guide;
  const usual = config.effective.text(["agents", "default"]);
  /** @param {Values} values */
  function also(values) {
    const value = { agentId: values.text("agent"), match: { channel, accountId: entryName(values) } };
    return value.agentId === usual ? [] : [{ action: "append", path: ["bindings"], value }];
  }
  addEntry(
    {
      title: `Add a ${title} bot`,
      config,
      within: ["channels", channel, "accounts"],
      name: entryName,
      also,
    },
    [
      question(() => Steps(guide)),
      nameQuestion("work"),
      question(() => SelectField({ name: "agent", label: "Answered by", options: config.agents, value: usual })),
      ...botSettings(guide),
    ],
  );
}
