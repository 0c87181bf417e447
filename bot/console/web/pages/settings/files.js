// An agent's knowledge files and skills.
import { call } from "../../api.js";
import { Button, Checkbox, Facts, FieldError, openFormDialog, TextArea, TextField } from "../../components.js";
import { h } from "../../dom.js";
import { announce } from "../../editing/announce.js";
import { Entry, EntryCard } from "../../editing/list.js";

/** @import { Values } from "../../components.js" */

const largestUploadMiB = 20;

/** @param {number} bytes */
const size = (bytes) => `${Math.ceil(bytes / 1024).toLocaleString()} KiB`;

/**
 * @param {Blob} file
 * @returns {Promise<string>}
 */
function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^data:([^,]*,)?/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(new Blob([file]));
  });
}

/** @param {string} agent */
export async function KnowledgeCard(agent) {
  const files = (await call("knowledge", { agent })) ?? [];
  const entries = files.map(({ name, bytes }) => {
    const onPress = async () => announce(`Removed ${name}.`, await call("knowledge/remove", { agent, name }));
    return Entry({
      key: name,
      title: name,
      notes: [size(bytes)],
      actions: Button({ label: "Remove", subject: name, kind: "quiet", onPress }),
    });
  });
  const add = { "Write a note": () => writeNote(agent), "Add a file": () => uploadFile(agent) };
  return EntryCard(
    {
      title: "Knowledge",
      empty: "The agent can search the files here, for everyone who talks to it, guests too.",
      add,
    },
    entries,
  );
}

const ReplaceBox = () => Checkbox({ name: "replace", label: "Replace a file of the same name" });

/**
 * @param {string} agent
 * @param {File} file
 * @param {Values} values
 */
async function addKnowledge(agent, file, values) {
  if (file.size > largestUploadMiB << 20) {
    throw new FieldError(
      "file",
      `it is larger than ${largestUploadMiB} MiB: copy it into the agent's knowledge folder instead`,
    );
  }
  const upload = { agent, name: file.name, data: await base64(file), replace: values.checked("replace") };
  announce(`Added ${file.name}.`, await call("knowledge/add", upload));
}

/** @param {string} agent */
function uploadFile(agent) {
  /** @param {Values} values */
  const onSubmit = (values) => addKnowledge(agent, /** @type {File} */ (values.data.get("file")), values);
  const hint = "Text, PDF or an office document. Guests can search it too.";
  openFormDialog(
    { title: "Add a file", submit: "Add", onSubmit },
    TextField({ name: "file", label: "File", type: "file", required: true, hint }),
    ReplaceBox(),
  );
}

/** @param {string} agent */
function writeNote(agent) {
  /** @param {Values} values */
  const onSubmit = (values) =>
    addKnowledge(agent, new File([values.verbatim("text")], `${values.text("title")}.md`), values);
  openFormDialog(
    { title: "Write a note", submit: "Add", onSubmit },
    TextField({ name: "title", label: "Title", required: true, placeholder: "For example: House rules" }),
    TextArea({ name: "text", label: "Text", required: true, hint: "Guests can search it too." }),
    ReplaceBox(),
  );
}

/** @param {string} agent */
export async function SkillsCard(agent) {
  const { skills, problems = [] } = await call("agents/skills", { agent });
  const entries = (skills ?? []).map(({ name, description, file, lacks }) => {
    const own = file.includes(`/agents/${agent}/skills/`);
    const onPress = async () =>
      announce(`Removed ${name}.`, await call("skills/remove", { agent: own ? agent : undefined, name }));
    return Entry({
      key: file,
      title: name,
      notes: [
        description,
        !own && "All agents share it.",
        lacks && "It is not offered, because something that it needs is missing.",
      ],
      actions: Button({ label: own ? "Remove" : "Remove for all", subject: name, kind: "quiet", onPress }),
    });
  });
  const unreadable = problems.map((problem) => Entry({ key: problem, title: "Cannot be used", notes: [problem] }));
  const add = { "Add skills": () => findSkills(agent) };
  return EntryCard({ title: "Skills", empty: "A skill teaches the agent one kind of task.", add }, [
    ...entries,
    ...unreadable,
  ]);
}

/** @param {string} agent */
function findSkills(agent) {
  /** @param {Values} values */
  async function onSubmit(values) {
    const request = { agent: values.checked("shared") ? undefined : agent, source: values.text("source") };
    const { plan, digest } = await call("skills/add", request);
    if (!plan?.skills?.length)
      throw new FieldError("source", plan?.skipped?.join("; ") ?? "its skills are installed already");
    confirmSkills({ ...request, digest }, plan);
  }
  openFormDialog(
    { title: "Add skills", submit: "Look", onSubmit },
    TextField({
      name: "source",
      label: "From",
      required: true,
      hint: "The address of a git repository, or a folder on the gateway's machine.",
    }),
    Checkbox({ name: "shared", label: "For all agents" }),
  );
}

/**
 * @param {Input<"skills/add">} request
 * @param {Schema<"install.Plan">} plan
 */
function confirmSkills(request, { skills, skipped = [] }) {
  const onSubmit = async () => announce("Installed.", ...((await call("skills/add", request)).edits ?? []));
  const described = skills?.map(({ name, description, files, bytes }) => {
    const scripts = files?.filter(({ executable }) => executable).map(({ path }) => path);
    return Facts({ Skill: h("strong", name), Does: description, Size: size(bytes), Scripts: scripts?.join(", ") });
  });
  openFormDialog(
    { title: "Install these skills?", submit: "Install", onSubmit },
    h("p", "Agents will follow what they say, and may run their scripts."),
    described,
    skipped.map((reason) => h("p.muted", `Skipped: ${reason}`)),
  );
}
