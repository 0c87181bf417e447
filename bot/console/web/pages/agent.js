import { href } from "../address.js";
import { call } from "../api.js";
import {
  Badge,
  Button,
  capitalised,
  Card,
  Code,
  Empty,
  Facts,
  LinkButton,
  openFormDialog,
  Page,
  Pager,
  Row,
  Rows,
  SearchBox,
  Table,
  Tabs,
  Who,
} from "../components.js";
import { h } from "../dom.js";
import { announce } from "../editing/announce.js";
import { count, dollars, dotted, Time } from "../format.js";
import { followSavedPrompts, PromptSection } from "./agent-prompt.js";
import { targetOf } from "./approval.js";

/** @typedef {Schema<"admin.AgentInfo">} Agent */

/**
 * One tab of the page. Like a page, it is made once and returns a function that draws it.
 * @typedef {(place: Place) => (agent: Agent) => Promise<Child>} Section
 */

/** @type {Record<string, Section>} */
const sections = {
  prompt: PromptSection,
  tools: ToolsSection,
  grants: GrantsSection,
  skills: SkillsSection,
  memory: MemorySection,
};

/**
 * @param {Place} place
 * @returns {View}
 */
export function AgentPage(place) {
  const [id] = place.path;
  const tab = Object.keys(sections).find((name) => name === place.query.tab) ?? "prompt";
  const drawSection = sections[tab](place);
  const tabs = Object.keys(sections).map((name) => ({
    label: capitalised(name),
    href: href(["agents", id], { tab: name }),
    current: name === tab,
  }));
  const view = async () => {
    const agent = await call("agents/show", { id });
    const actions = [
      LinkButton({ label: "Edit", href: href(["settings", "agents", id]) }),
      LinkButton({ label: "Runs", href: href(["runs"], { agent: id }) }),
      LinkButton({ label: "Chat", href: href(["chat", id]), kind: "primary" }),
    ];
    return Page(
      { title: Who(id), lead: agent.description, actions },
      h(".card", AgentFacts(agent)),
      Tabs("Sections", tabs),
      await drawSection(agent),
    );
  };
  view.drawn = (/** @type {HTMLElement} */ main) => followSavedPrompts(main, id);
  return view;
}

/** @param {Agent} agent */
function AgentFacts({ model, budget: { tokensPerDay, dollarsPerDay }, folder, workspace }) {
  const limits = [tokensPerDay && `${count(tokensPerDay)} tokens`, dollarsPerDay && dollars(dollarsPerDay)];
  return Facts({
    Model: [model.primary, ...(model.fallbacks ?? [])].join(", then "),
    "Daily budget": limits.filter(Boolean).join(", "),
    Folder: folder,
    Workspace: workspace,
  });
}

/** @param {Place} place */
function ToolsSection({ query: { role = "owner" } }) {
  /** @param {Schema<"admin.ToolInfo">} tool */
  const ToolChip = (tool) => h("span.chip", Code(tool.name), tool.needsApproval && Badge("needs approval"));
  /** @param {Agent} agent */
  return async ({ id }) => {
    const tools = await call("agents/tools", { agent: id, role });
    const { usable, withheld } = Object.groupBy(tools, (tool) => (tool.allowed ? "usable" : "withheld"));
    const roles = ["owner", "member", "guest"].map((name) => ({
      label: name,
      href: href(["agents", id], { tab: "tools", role: name }),
      current: name === role,
    }));
    return [
      Card(
        { title: `Working for ${role === "owner" ? "an" : "a"} ${role}`, actions: Tabs("Role", roles) },
        h(".actions.body", usable?.map(ToolChip) ?? h("p.muted", "It can use no tool.")),
      ),
      withheld &&
        Card(
          { title: "Withheld" },
          Table({
            rows: withheld,
            columns: [
              { heading: "Tool", kind: "tight", cell: (tool) => Code(tool.name) },
              { heading: "Because", cell: (tool) => h("span.muted", tool.rule) },
            ],
          }),
        ),
    ];
  };
}

/** @param {Place} place */
function GrantsSection(place) {
  const pager = new Pager(place);
  /** @param {Agent} agent */
  return async ({ id }) => {
    const grants = await call("grants", { agent: id });
    const advice =
      "Once it has read outside content, it asks before it sends anything out. An answer of “always” is listed here.";
    return Card(
      { title: "Grants" },
      grants.length
        ? pager.show(grants, (shown) => Rows(shown.map(GrantRow)))
        : Empty({ icon: "check", title: "Nothing has been granted" }, advice),
    );
  };
}

/** @param {Schema<"store.Grant">} grant */
function GrantRow(grant) {
  const onPress = async () => announce("Revoked.", (await call("grants/revoke", { id: grant.id })).edit);
  return Row(
    { key: grant.id, actions: Button({ label: "Revoke", subject: targetOf(grant), onPress }) },
    h("p", Code(targetOf(grant))),
    h("small", dotted(`For ${grant.for ?? "the owners"} in ${grant.scope}`, Time(grant.given))),
  );
}

/** @param {Place} place */
function SkillsSection(place) {
  const pager = new Pager(place);
  /** @param {Schema<"skills.Skill">} skill */
  const SkillRow = ({ name, description, file }) =>
    Row({ key: name }, h("strong", name), h("p", description), h("small", file));
  /** @param {Agent} agent */
  return async ({ skills, folder }) =>
    Card(
      { title: "Skills" },
      skills
        ? pager.show(skills, (shown) => Rows(shown.map(SkillRow)))
        : Empty(
            { icon: "book", title: "It has no skills yet" },
            "A skill is a folder with a SKILL.md, in ",
            Code(`${folder}/skills`),
            ".",
          ),
    );
}

/** @param {Place} place */
function MemorySection(place) {
  const pager = new Pager(place, 50);
  let text = "";
  /** @param {string} typed */
  function onText(typed) {
    text = typed;
    place.refresh();
  }
  /** @param {Agent} agent */
  return async ({ id }) => {
    const memories = await call("memories", { agent: id, text, limit: pager.wanted });
    const none = text
      ? Empty({ icon: "book", title: "No memory matches" }, "Try other words.")
      : Empty({ icon: "book", title: "It remembers nothing yet" }, "Ask it in a chat to remember something.");
    return Card(
      { title: "Memory", actions: SearchBox({ label: "Search memories", onText }) },
      memories.length ? pager.show(memories, (shown) => Rows(shown.map(MemoryRow))) : none,
    );
  };
}

/** @param {Schema<"store.Memory">} memory */
function MemoryRow({ id, text, scope, saved }) {
  const onSubmit = () => call("memories/delete", { id }).then(() => "Forgotten.");
  const onPress = () =>
    openFormDialog(
      { title: "Forget this for good?", submit: "Forget it", danger: true, onSubmit },
      h("p.verbatim", text),
    );
  return Row(
    { key: id, actions: Button({ label: "Forget", onPress }) },
    h("p.verbatim", text),
    h("small", dotted(scope, Time(saved))),
  );
}
