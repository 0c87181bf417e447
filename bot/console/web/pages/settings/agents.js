import { href, visit } from "../../address.js";
import { Badge, Pager } from "../../components.js";
import { h } from "../../dom.js";
import { entryName, nameQuestion } from "../../editing/fields.js";
import { Entry, PagedEntryCard } from "../../editing/list.js";
import { addEntry, RemoveButton, SettingsCard } from "../../editing/save.js";
import AgentSection, { about, budget, model, profile } from "./agent.js";

/** @import { Config } from "../../editing/config.js" */

/** @type {import("../settings.js").Section} */
export default function AgentsSection(place) {
  if (place.path[0]) return AgentSection(place);
  const pager = new Pager(place);
  return (config) => {
    const defaults = { config, path: ["agents", "defaults"] };
    const add = { "Add an agent": () => addAgent(config) };
    return [
      PagedEntryCard({ title: "Agents", empty: "", add, pager }, config.agents, (id) => AgentEntry(config, id)),
      SettingsCard("Model for all agents", defaults, model),
      SettingsCard("Budget for each agent", defaults, budget),
    ];
  };
}

/** @type {(config: Config, id: string) => Child} */
function AgentEntry(config, id) {
  const path = ["agents", "entries", id];
  const isDefault = config.effective.text(["agents", "default"]) === id;
  return Entry({
    key: id,
    title: [id, " ", isDefault && Badge("default")],
    notes: [config.effective.text([...path, "description"]), config.effective.text([...path, "model", "primary"])],
    actions: [
      h("a.button", { href: href(["settings", "agents", id]), "aria-label": `Edit: ${id}` }, "Edit"),
      config.agents.length > 1 &&
        RemoveButton(id, { config, path }, "It stops answering. Its files, history and memory are kept."),
    ],
  });
}

/** @param {Config} config */
function addAgent(config) {
  /** @param {string} id */
  const then = (id) => visit(href(["settings", "agents", id]));
  addEntry({ title: "Add an agent", config, within: ["agents", "entries"], name: entryName, then }, [
    nameQuestion("family"),
    ...about,
    profile,
  ]);
}
