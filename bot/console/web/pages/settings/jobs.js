import { call } from "../../api.js";
import { Badge, Button, Code, openFormDialog, Pager, SelectField, sentence, TextField } from "../../components.js";
import { h } from "../../dom.js";
import { announce } from "../../editing/announce.js";
import { chatAt, chatSettings, describeChat } from "../../editing/chats.js";
import { entryName, nameQuestion, optionsOf, question, setting } from "../../editing/fields.js";
import { Entry, EntryCard, PagedEntryCard } from "../../editing/list.js";
import { addEntry, EditButton, RemoveButton, SettingsForm } from "../../editing/save.js";
import { dueTime, scheduleSettings } from "../../editing/schedule.js";
import { titleOf } from "../job.js";

/** @import { Config } from "../../editing/config.js" */
/** @import { Setting } from "../../editing/fields.js" */

const jobsPath = ["cron", "jobs"];

/** @param {string} [hint] */
const work = (hint) => [
  question(({ config, path }) =>
    SelectField({
      name: "work",
      label: "What happens",
      options: optionsOf({ prompt: "An agent does something", text: "A fixed message is sent" }),
      value: config.effective.has([...path, "text"]) ? "text" : "prompt",
    }),
  ),
  setting("prompt", "What the agent should do", {
    long: true,
    required: true,
    hint,
    when: (values) => values.text("work") === "prompt",
  }),
  setting("text", "The message", {
    long: true,
    required: true,
    hint,
    when: (values) => values.text("work") === "text",
  }),
  setting("agentId", "Agent", { unset: "The one that answers in its chat" }),
];

const destination = chatSettings("to", { label: "Post it to", none: "No chat" });

const storedJob = [...work(), ...scheduleSettings];

const job = [
  ...work(),
  ...destination,
  ...scheduleSettings,
  setting("watch", "Only if this page has changed", { example: "https://example.com/news", rare: true }),
  setting("check", "Only if this command's output has changed", { rare: true }),
  setting("model", "Model", { rare: true }),
  setting("budget.tokensPerRun", "Tokens for one run", { rare: true }),
];

const hook = [
  ...work("{{body.issue.title}} stands for that field of the request."),
  ...destination,
  setting("match", "Only requests in which", { example: "body.action=opened, reopened", rare: true }),
];

/** @type {Setting} */
const newSecret = {
  draw() {
    const value = [...crypto.getRandomValues(new Uint8Array(20))]
      .map((byte) => byte.toString(16).padStart(2, "0"))
      .join("");
    return TextField({
      name: "secret",
      label: "Secret",
      value,
      required: true,
      hint: "Copy it now for the service that will call. It is not shown again.",
    });
  },
  read: (values) => ({ secret: values.text("secret") }),
};

/** @type {import("../settings.js").Section} */
export default function JobsSection(place) {
  const pager = new Pager(place, 50);
  return async (config) => {
    const limit = pager.limit + config.effective.keys(["hooks"]).length + 1; // webhooks are listed too
    const all = ((await call("jobs", { limit })) ?? []).filter(({ source }) => source !== "hook");
    const hooks = config.effective.keys(["hooks"]).map((name) => HookEntry(config, name));
    const addJob = () =>
      addEntry({ title: "Add a job", config, within: jobsPath, name: entryName }, [
        nameQuestion("morning-briefing"),
        ...job,
      ]);
    const addHook = () =>
      addEntry({ title: "Add a webhook", config, within: ["hooks"], name: entryName }, [
        nameQuestion("github"),
        newSecret,
        ...hook,
      ]);
    return [
      PagedEntryCard(
        {
          title: "Scheduled jobs",
          empty: "A job can send a reminder, or have an agent write a briefing.",
          add: { "Add a job": addJob },
          pager,
        },
        all,
        (info) => JobEntry(config, info),
      ),
      EntryCard(
        {
          title: "Webhooks",
          empty: "A webhook lets another service start an agent's work.",
          add: { "Add a webhook": addHook },
        },
        hooks,
      ),
    ];
  };
}

/** @type {(config: Config, info: Schema<"jobs.Info">) => Child} */
function JobEntry(config, info) {
  const subject = { config, path: [...jobsPath, info.id] };
  const chat = chatAt(config, [...subject.path, "to"]);
  const inFile = info.source === "config";
  return Entry({
    key: info.id,
    title: [titleOf(info), " ", Badge(info.state)],
    notes: [
      h("span.clamp", info.prompt ?? info.text),
      info.prompt && `Done by ${info.agentId}.`,
      inFile ? chat && describeChat(config, chat) : `Made in ${info.source === "chat" ? "a chat" : "a terminal"}.`,
      info.next?.length ? `Next: ${info.next.map(dueTime).join("; ")}` : "No run is due.",
      ...(info.warnings ?? []).map(sentence),
    ],
    actions: inFile
      ? [EditButton(info.id, subject, job), RemoveButton(info.id, subject, "It will not run again.")]
      : StoredJobButtons(config, info),
  });
}

/**
 * A job from a chat or a terminal is not in the config file, so it has operations of its own.
 * @type {(config: Config, info: Schema<"jobs.Info">) => Child}
 */
function StoredJobButtons(config, info) {
  const { id } = info;
  function edit() {
    const subject = { config: config.asIfItHad(jobsPath, id, info), path: [...jobsPath, id] };
    new SettingsForm(subject, storedJob).open({ title: id }, async (now, atFirst) => {
      const changed = Object.entries(now).filter(([key, value]) => value !== atFirst[key]);
      const cleared = atFirst.activeHours && !now.activeHours ? { activeHours: "" } : {};
      const saved = await call("jobs/edit", { ...Object.fromEntries(changed), ...cleared, id });
      announce("Saved.", saved.edit);
    });
  }
  const onSubmit = () => call("jobs/remove", { id }).then(({ edit }) => announce("Removed.", edit));
  const remove = () =>
    void openFormDialog(
      { title: `Remove ${id}?`, submit: "Remove", danger: true, onSubmit },
      h("p", "It will not run again. Undo brings it back, but not the list of its runs."),
    );
  return [
    Button({ label: "Edit", subject: id, onPress: edit }),
    Button({ label: "Remove", subject: id, kind: "quiet", onPress: remove }),
  ];
}

/** @type {(config: Config, name: string) => Child} */
function HookEntry(config, name) {
  const subject = { config, path: ["hooks", name] };
  const chat = chatAt(config, [...subject.path, "to"]);
  return Entry({
    key: name,
    title: name,
    notes: [Code(`POST ${location.origin}/hooks/${name}`), chat && describeChat(config, chat)],
    actions: [
      EditButton(name, subject, [...hook, setting("secret", "Secret", { required: true })]),
      RemoveButton(name, subject, "Requests to its address will be refused."),
    ],
  });
}
