// The doctor, a backup, and the edits that can be undone.
import { call } from "../../api.js";
import {
  Badge,
  Button,
  Card,
  CardBody,
  FieldError,
  Notice,
  openFormDialog,
  Rows,
  sentence,
  TextField,
} from "../../components.js";
import { h } from "../../dom.js";
import { capitalised } from "../../editing/config.js";
import { Entry, EntryCard } from "../../editing/list.js";
import { describeKey } from "../../editing/save.js";
import { plural, Time } from "../../format.js";

/** The worst first, each with the state whose colour it takes. */
const severities = new Map([
  ["fault", "failed"],
  ["warning", "limited"],
  ["ok", "done"],
]);

/** @type {import("../settings.js").Section} */
export default function UpkeepSection(place) {
  /** @type {Schema<"doctor.Finding">[]} */
  let findings = [];
  let checking = false;

  async function check() {
    checking = true;
    place.refresh();
    try {
      findings = (await call("doctor")) ?? [];
    } finally {
      checking = false;
      place.refresh();
    }
  }

  return async () => {
    const [edits, download] = await Promise.all([call("edits"), call("backup/last")]);
    const worstFirst = [...severities.keys()].flatMap((wanted) =>
      findings.filter(({ severity }) => severity === wanted),
    );
    const about = checking
      ? "Checking. This can take a minute."
      : "The doctor tries every bot, model and MCP server, and says how to fix what fails. It calls each model twice.";
    return [
      Card(
        { title: "Doctor", actions: Button({ label: "Check everything", onPress: check }) },
        h("p.body.muted", { role: "status" }, about),
        !checking && findings.length > 0 && Rows(worstFirst.map(FindingEntry)),
      ),
      Card(
        { title: "Backup", actions: Button({ label: "Download a backup", onPress: askForPassphrase }) },
        CardBody(
          h(
            "p.muted",
            "One file with the settings, conversations, memories and files. It also holds your keys and tokens, so it is encrypted with a passphrase.",
          ),
          h("div", { role: "status" }, DownloadReport(download)),
        ),
      ),
      EntryCard(
        { title: "Recent changes", empty: "Changes made here, in a chat or with the roost command are listed here." },
        (edits ?? []).map(EditEntry),
      ),
    ];
  };
}

/** @type {(finding: Schema<"doctor.Finding">, index: number) => Child} */
const FindingEntry = ({ subject, severity, detail, fix }, index) =>
  Entry({
    key: String(index),
    title: [Badge(severities.get(severity) ?? severity, severity), " ", subject],
    notes: [detail, fix && `To fix it: ${fix}`],
  });

/** @param {Output<"backup/last">} download */
function DownloadReport({ summary, problem }) {
  if (problem) return Notice({ tone: "bad" }, `The last download failed. ${sentence(problem)}`);
  if (!summary) return null;
  const { created, files, warnings = [], earlierBackups } = summary;
  const gaps = earlierBackups
    ? [...warnings, `Earlier backups in the home were left out: ${earlierBackups}`]
    : warnings;
  return Notice(
    { tone: gaps.length ? "warn" : "good" },
    h("p", "The backup of ", Time(created), ` holds ${plural(files, "file")}.`),
    gaps.map((gap) => h("p", `${gap}.`)),
  );
}

const shortestPassphrase = 12;

function askForPassphrase() {
  const secret = { type: "password", autocomplete: "new-password", required: true };
  openFormDialog(
    { title: "Download a backup", submit: "Download", onSubmit: downloadBackup },
    h("p", "Keep the passphrase somewhere safe. Roost does not save it, and the backup cannot be restored without it."),
    TextField({
      ...secret,
      name: "passphrase",
      label: "Passphrase",
      hint: `At least ${shortestPassphrase} characters.`,
    }),
    TextField({ ...secret, name: "again", label: "The same again" }),
  );
}

/** @param {import("../../components.js").Values} values */
async function downloadBackup(values) {
  const passphrase = values.text("passphrase").normalize();
  if ([...passphrase].length < shortestPassphrase) throw new FieldError("passphrase", "it is too short");
  if (passphrase !== values.text("again").normalize()) throw new FieldError("again", "the two differ");
  const { url } = await call("backup/link");
  // The answer to a form goes straight to the disk, however large it is.
  const form = document.createElement("form");
  Object.assign(form, { method: "post", action: url, hidden: true });
  form.append(h("input", { type: "hidden", name: "passphrase", value: passphrase }));
  document.body.append(form);
  form.submit();
  form.remove();
  return "The download has started.";
}

/** @param {Schema<"editing.Record">} record */
function EditEntry({ id, time, changed, undoable }) {
  const title = capitalised([...new Set(changed?.map(describeKey))].join(", "));
  const onPress = () => call("edits/undo", { id }).then(() => "Undone.");
  return Entry({
    key: String(id),
    title,
    notes: [changed?.filter((key) => !key.startsWith("the ")).join(", "), Time(time)],
    actions: undoable && Button({ label: "Undo", subject: title, onPress }),
  });
}
