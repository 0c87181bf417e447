import { href } from "../address.js";
import { call } from "../api.js";
import { Avatar, Badge, Empty, LinkButton, Page, Pager, SearchBox } from "../components.js";
import { h } from "../dom.js";
import { AgentPage } from "./agent.js";

/** @param {Place} place */
export default function AgentsPage(place) {
  if (place.path[0]) return AgentPage(place);
  const pager = new Pager(place, 60);
  let filter = "";
  /** @param {string} text */
  function onText(text) {
    filter = text.toLowerCase();
    place.refresh();
  }
  return async () => {
    const agents = await call("agents");
    const found = agents.filter(({ id, description = "" }) => `${id} ${description}`.toLowerCase().includes(filter));
    const actions = [
      agents.length > 6 && SearchBox({ label: "Find an agent", onText }),
      LinkButton({ label: "Add or edit", href: href(["settings", "agents"]) }),
    ];
    return Page(
      { title: "Agents", lead: "Each has its own prompt, tools, workspace and memory.", actions },
      pager.show(found, (shown) => h(".tiles", shown.map(AgentTile))),
      !found.length && Empty({ icon: "agents", title: "No agent matches" }, "Names and descriptions are searched."),
    );
  };
}

/** @param {Schema<"admin.AgentInfo">} agent */
const AgentTile = (agent) =>
  h(
    "a.card.tile",
    { href: href(["agents", agent.id]), "data-key": agent.id },
    h(".spread", h("span.who", Avatar(agent.id), h("h2", agent.id)), agent.default && Badge("default")),
    h("p.clamp.muted", agent.description ?? "It has no description yet."),
    h("small", agent.model.primary),
  );
