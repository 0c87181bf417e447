// A tool call that waits for an owner's answer.
import { call } from "../api.js";
import { Avatar, Button, Code, openFormDialog, TextArea } from "../components.js";
import { h } from "../dom.js";
import { personOf, Time } from "../format.js";

/**
 * Spells out the characters that hide or reorder text, so that what is approved is what was read.
 * @param {string} text
 */
const visible = (text) =>
  text.replace(/(?![\n\t])[\p{Cf}\p{Cc}]/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);

/**
 * The site or tool that a grant is for.
 * @param {{site?: string, tool?: string, to?: string}} target
 */
export function targetOf({ site, tool = "", to }) {
  if (site && tool) return visible(`${tool} signed in at ${site}`);
  return visible(site ?? (to ? `${tool} to ${to}` : tool));
}

/** @param {Schema<"store.Ask">} ask */
function yesTo({ permit }) {
  if (!permit) return "Approve";
  return permit.site && permit.tool ? "For this task" : "Once";
}

/** @param {Schema<"store.Ask">} ask */
export function Approval(ask) {
  const wish = ask.permit ? " has read outside content, and wants to use " : " wants to use ";
  // An ask may cover several calls, each of which starts a line.
  const calls = ask.text.split(/\n(?=\{)/);
  return h(
    ".ask",
    { "data-key": ask.id },
    Avatar(ask.agent),
    h(
      ".grow",
      h("p", h("strong", ask.agent), wish, Code(ask.tool), ` for ${personOf(ask.for)}`),
      h("small", "No answer by ", Time(ask.expires), " means no."),
      calls.map(Arguments),
      h("details.exact", h("summary", "As the model wrote it"), h("pre", visible(ask.text))),
    ),
    h(".actions", Answers(ask)),
  );
}

/** @param {Schema<"store.Ask">} ask */
function Answers(ask) {
  /** @type {(verdict: Input<"approvals/decide">, done: string) => Promise<string>} */
  const decide = (verdict, done) =>
    call("approvals/decide", { id: ask.id, ...verdict }).then(() => `${done}: ${ask.tool} for ${ask.agent}.`);
  const explain = () =>
    openFormDialog(
      {
        title: `Refuse ${ask.tool} for ${ask.agent}`,
        submit: "Send the refusal",
        onSubmit: (values) => decide({ approve: false, reason: values.text("reason") }, "Denied"),
      },
      TextArea({
        name: "reason",
        label: "Reason",
        hint: "The agent reads it, and can try another way.",
        required: true,
      }),
    );
  return [
    Button({ label: "Say why not", kind: "quiet", onPress: explain }),
    Button({ label: ask.permit ? "No" : "Deny", onPress: () => decide({ approve: false }, "Denied") }),
    ask.permit &&
      Button({
        label: `Always for ${targetOf(ask.permit)} here`,
        onPress: () => decide({ approve: true, always: true }, "Granted"),
      }),
    Button({
      label: yesTo(ask),
      kind: "primary",
      onPress: () => decide({ approve: true }, "Approved"),
    }),
  ];
}

/**
 * A call's arguments, each under its name, with texts on their own lines and without JSON's escapes.
 * @param {string} json
 */
export function Arguments(json) {
  const named = parseArguments(json);
  if (!named) return h("pre", visible(json));
  return h(
    "dl.arguments",
    Object.entries(named).map(([name, value]) => [
      h("dt", visible(name)),
      h("dd", h("pre", visible(typeof value === "string" ? value : JSON.stringify(value, null, 2)))),
    ]),
  );
}

/**
 * Returns nothing for what is no JSON object, since models do not always write one.
 * @param {string} json
 * @returns {Record<string, unknown> | undefined}
 */
export function parseArguments(json) {
  try {
    const parsed = JSON.parse(json, refuseRounding);
    return parsed?.constructor === Object ? parsed : undefined;
  } catch {
    return undefined;
  }
}

/** @type {(name: string, value: unknown) => unknown} */
function refuseRounding(_name, value) {
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER)
    throw new RangeError("the number would lose digits");
  return value;
}
