// One agent's settings.
import { href } from "../../address.js";
import { call } from "../../api.js";
import { Empty, SelectField } from "../../components.js";
import { h } from "../../dom.js";
import { entryName, nameQuestion, optionsOf, question, setting } from "../../editing/fields.js";
import { Entry, EntryCard } from "../../editing/list.js";
import { addEntry, EditButton, RemoveButton, SettingsCard } from "../../editing/save.js";
import { KnowledgeCard, SkillsCard } from "./files.js";
import { ToolsByRole } from "./tools.js";

/** @import { Subject } from "../../editing/fields.js" */

export const about = [
  setting("description", "What it is for", {
    long: true,
    hint: "Other agents read this to decide whether to hand it work.",
    unset: "Not described",
  }),
  setting("prompt", "Instructions", { long: true, hint: "How it should behave, in your own words." }),
];

export const model = [
  setting("model.primary", "Model", {
    example: "openai/gpt-5.4-mini",
    hint: "The provider, a slash, and the model's id.",
    unset: "None has been chosen",
  }),
  setting("model.fallbacks", "If that fails, try", { example: "ollama/qwen3", unset: "No other" }),
  setting("params.thinking", "Reasoning effort", { unset: "The model's own" }),
  setting("models", "Others that people may pick with /model", { rare: true }),
  setting("params.temperature", "Temperature", { example: "0.7", rare: true }),
  setting("imageGenerationModel", "Model for drawing", { rare: true }),
  setting("tts.model", "Model for speaking", { rare: true }),
];

export const budget = [
  setting("budget.dollarsPerDay", "Dollars a day"),
  setting("budget.tokensPerDay", "Tokens a day"),
  setting("budget.guestPercent", "Guests' share, in percent"),
  setting("budget.stepsPerTurn", "Steps for one answer", { rare: true }),
  setting("budget.tokensPerTurn", "Tokens for one answer", { rare: true }),
  setting("budget.timePerTurn", "Time for one answer", { example: "10m", rare: true }),
];

export const profile = setting("tools.profile", "Set of tools", {
  unset: "As for all agents",
  names: {
    minimal: "Minimal",
    messaging: "Messaging",
    assistant: "Assistant",
    coding: "Coding, with commands",
    full: "Everything",
  },
});

const tools = [
  profile,
  setting("tools.requireApproval", "Ask an owner before", { example: "exec", unset: "Nothing more than usual" }),
  setting("tools.alsoAllow", "Also allow", { example: "exec", rare: true }),
  setting("tools.deny", "Never allow", { example: "group:web", rare: true }),
  setting("tools.roles.guest.alsoRead", "Guests may also read", {
    rare: true,
    names: {
      workspace: "Its workspace",
      sharedFolders: "Its shared folders",
      sharedMemory: "Its shared memory",
      skills: "Its skills",
      agentFolder: "All of its prompts and files",
    },
  }),
];

const calls = [
  setting("subagents.allowAgents", "May hand work to", {
    unset: "No other agent",
    names: { "*": "Every agent" },
    options: ({ config, path }) => [...config.agents.filter((id) => id !== path.at(-1)), "*"],
  }),
  setting("visibility", "May be called by", {
    names: { private: "Agents that list it", user: "Also its owner's other agents", public: "Every agent" },
  }),
  setting("owner", "Belongs to", { unset: "Nobody in particular" }),
  setting("subagents.maxConcurrent", "Tasks at once", { rare: true }),
  setting("subagents.maxSpawnDepth", "How often work may be handed on", { rare: true }),
];

const team = [
  setting("team.enabled", "May form teams by itself", { unset: "No" }),
  setting("team.rules", "Rules for its teams", {
    long: true,
    example: "Form a team only for research. Two rounds at most.",
  }),
  setting("team.limits.dollars", "Dollars for one team"),
  setting("team.limits.members", "Members", { rare: true }),
  setting("team.limits.rounds", "Messages from one member to another", { rare: true }),
  setting("team.limits.time", "Time for one team", { rare: true }),
];

/** @type {(kind: string) => (values: import("../../components.js").Values) => boolean} */
const forKind = (kind) => (values) => values.text("kind") === kind;

const server = [
  question(({ config, path }) =>
    SelectField({
      name: "kind",
      label: "Where it runs",
      options: optionsOf({ hosted: "On the web", local: "On this machine" }),
      value: config.effective.has([...path, "command"]) ? "local" : "hosted",
    }),
  ),
  setting("url", "Address", {
    example: "https://example.com/mcp",
    hint: "It is kept as a secret, since some hold a key.",
    required: true,
    when: forKind("hosted"),
  }),
  setting("headers", "Headers", { example: "Authorization=Bearer abc", when: forKind("hosted") }),
  setting("command", "Program", { example: "npx", required: true, when: forKind("local") }),
  setting("args", "Arguments", {
    hint: "Any value may be a password, so saved ones show as <secret-1>. Leave that to keep the value, or type a new one.",
    when: forKind("local"),
  }),
  setting("env", "Environment", { example: "GITHUB_TOKEN=abc", when: forKind("local") }),
  setting("timeoutSeconds", "Seconds to wait for a tool", { rare: true }),
];

/** @type {import("../settings.js").Section} */
export default function AgentSection(place) {
  const [id] = place.path;
  const toolsByRole = new ToolsByRole(place, id);
  /** @type {Output<"agents/mcp">} */
  let tried = [];

  async function tryServers() {
    tried = await call("agents/mcp", { id });
    place.refresh();
  }

  return async (config) => {
    if (!config.agents.includes(id)) return Empty({ icon: "agents", title: `There is no agent ${id}` });
    const subject = { config, path: ["agents", "entries", id] };
    const [byRole, skills, knowledge] = await Promise.all([
      toolsByRole.draw(subject),
      SkillsCard(id),
      KnowledgeCard(id),
    ]);
    const prompts = h(
      "p.more",
      h("a", { href: href(["agents", id]) }, "Its prompt files"),
      " add to these instructions.",
    );
    return [
      SettingsCard(`About ${id}`, subject, about, prompts),
      h(".settings-pair", SettingsCard("Model", subject, model), SettingsCard("Budget", subject, budget)),
      h(".settings-pair", SettingsCard("Other agents", subject, calls), SettingsCard("Teams", subject, team)),
      knowledge,
      skills,
      ServersCard(subject, tried ?? [], tryServers),
      SettingsCard("Tools", subject, tools, byRole),
    ];
  };
}

/**
 * @param {Subject} agent
 * @param {Schema<"mcp.ServerStatus">[]} tried
 * @param {() => Promise<void>} tryServers
 */
function ServersCard({ config, path }, tried, tryServers) {
  const within = [...path, "mcp", "servers"];
  const entries = config.effective.keys(within).map((name) => {
    const subject = { config, path: [...within, name] };
    const command = [
      config.effective.text([...subject.path, "command"]),
      ...config.effective.list([...subject.path, "args"]),
    ];
    const status = tried.find((status) => status.name === name);
    return Entry({
      key: name,
      title: name,
      notes: [
        command.join(" ") || "On the web",
        status && (status.error ?? `It works, and offers ${status.tools?.join(", ") || "no tools"}.`),
      ],
      actions: [EditButton(name, subject, server), RemoveButton(name, subject, "The agent loses this server's tools.")],
    });
  });
  const add = () =>
    addEntry({ title: "Add an MCP server", config, within, name: entryName }, [nameQuestion("calendar"), ...server]);
  const buttons = { ...(entries.length > 0 && { "Try them": tryServers }), "Add a server": add };
  return EntryCard(
    { title: "MCP servers", empty: "An MCP server gives the agent the tools of another service.", add: buttons },
    entries,
  );
}
