import { call } from "../../api.js";
import { Button, Pager } from "../../components.js";
import { h } from "../../dom.js";
import { announce } from "../../editing/announce.js";
import { setting } from "../../editing/fields.js";
import { Entry, PagedEntryCard } from "../../editing/list.js";
import { SettingsCard } from "../../editing/save.js";
import { targetOf } from "../approval.js";

const standing = [
  setting("tools.grants.sites", "Sites", { example: "api.example.com", unset: "None" }),
  setting("tools.grants.tools", "Tools", { example: "calendar_*", unset: "None" }),
];

/** @type {import("../settings.js").Section} */
export default function GrantsSection(place) {
  const pagers = { agents: new Pager(place, 12), given: new Pager(place, 50) };
  return async (config) => {
    const given = (await call("grants")) ?? [];
    const empty = 'Nobody has answered "always" when an agent asked.';
    /** @param {string} id */
    const pathOf = (id) => ["agents", "entries", id];
    /** @param {string} id */
    const hasOwn = (id) => Number(config.stated.has([...pathOf(id), "tools", "grants"]));
    /** @param {string} id */
    const AgentCard = (id) => SettingsCard(`Also for ${id}`, { config, path: pathOf(id) }, standing);
    const agents = config.agents.toSorted((a, b) => hasOwn(b) - hasOwn(a));
    return [
      SettingsCard("For all agents", { config, path: [] }, standing),
      pagers.agents.show(agents, (shown) => h(".settings-pair", shown.map(AgentCard))),
      PagedEntryCard({ title: "Given in chats", empty, pager: pagers.given }, given, GrantEntry),
    ];
  };
}

/** @param {Schema<"store.Grant">} grant */
function GrantEntry(grant) {
  const name = targetOf(grant);
  const onPress = async () =>
    announce("Revoked. The agent will ask again.", (await call("grants/revoke", { id: grant.id })).edit);
  return Entry({
    key: String(grant.id),
    title: name,
    notes: [`For ${grant.agent}, when it works for ${grant.for ?? "the owners"}.`],
    actions: Button({ label: "Revoke", subject: name, kind: "quiet", onPress }),
  });
}
