import { href } from "../address.js";
import { call } from "../api.js";
import {
  Badge,
  Card,
  CardBody,
  Code,
  describeError,
  Empty,
  FieldRow,
  Form,
  LinkButton,
  Notice,
  Page,
  Pager,
  SearchBox,
  SelectField,
  sentence,
  Table,
  TextField,
  Who,
} from "../components.js";
import { h } from "../dom.js";
import { accountOf } from "../format.js";
import { describeMatch, RoutingPicture } from "./routing-picture.js";

const lead = "Bindings choose the agent that answers. The most specific one wins, and file order breaks ties.";

/** @param {Place} place */
export default function RoutingPage(place) {
  const pagers = { bindings: new Pager(place, 24), verdicts: new Pager(place, 24) };
  let filter = "";
  let chosenAccount = "";
  /** @type {Input<"route"> | undefined} */
  let question;

  /** @param {string} text */
  function onText(text) {
    filter = text;
    place.refresh();
  }

  /** @param {import("../components.js").Values} values */
  function onInput(values) {
    chosenAccount = values.text("account");
    question = undefined; // an answer must not stand under another question
    place.refresh();
  }

  /** @param {import("../components.js").Values} values */
  function onSubmit(values) {
    question = questionOf(values);
    place.refresh();
  }

  return async () => {
    const asked = question;
    const [status, bindings, agents, outcome] = await Promise.all([
      call("status"),
      call("bindings"),
      call("agents"),
      asked && call("route", asked).catch(describeError),
    ]);
    const accounts = (status.accounts ?? []).map(accountOf);
    if (!accounts.length) {
      return Page(
        { title: "Routing", lead, actions: LinkButton({ label: "Add a bot", href: href(["settings", "bots"]) }) },
        h(
          ".card",
          Empty(
            { icon: "routing", title: "There is nothing to route yet" },
            "Once a bot is connected, its bindings are drawn here.",
          ),
        ),
      );
    }
    const answer = typeof outcome === "object" ? outcome : undefined;
    const route = asked && answer && !answer.refusal ? { ...answer, account: accountOf(asked) } : undefined;
    const matching = bindings.filter(({ match, agentId }) =>
      `${accountOf(match)} ${describeMatch(match)} ${agentId}`.includes(filter),
    );
    const shown = matching.filter(({ binding }, i) => i < pagers.bindings.limit || binding === answer?.binding);
    const fallback = agents.find((agent) => agent.default)?.id ?? "";
    const actions = [
      bindings.length > pagers.bindings.step && SearchBox({ label: "Filter bindings", onText }),
      LinkButton({ label: "Add or edit", href: href(["settings", "routing"]) }),
    ];
    return Page(
      { title: "Routing", lead, actions },
      h(
        ".card",
        RoutingPicture({ accounts, bindings: shown, allBindings: bindings, fallback, route }),
        shown.length < matching.length && pagers.bindings.More(),
      ),
      Card(
        { title: "Where would a message go?" },
        CardBody(
          Form({ submit: "Explain", onSubmit, onInput }, QuestionFields(accounts, chosenAccount || accounts[0])),
        ),
        h(
          ".explanation",
          { role: "status" },
          typeof outcome === "string" && Notice({ tone: "bad" }, outcome),
          answer && Explanation(answer, pagers.verdicts),
        ),
      ),
    );
  };
}

/**
 * @param {string[]} accounts
 * @param {string} account
 */
function QuestionFields(accounts, account) {
  /** @type {(name: string, label: string, placeholder?: string) => Child} */
  const OptionalField = (name, label, placeholder = "optional") =>
    TextField({ name, label, placeholder, spellcheck: "false" });
  return FieldRow(
    SelectField({ name: "account", label: "Bot", options: accounts, value: account }),
    TextField({
      name: "peer",
      label: "Chat, thread or user",
      placeholder: "as /whoami shows it",
      required: true,
      spellcheck: "false",
    }),
    SelectField({ name: "kind", label: "Kind, for a bare id", options: ["direct", "group"] }),
    OptionalField("parent", "Parent chat", "if it is a thread"),
    OptionalField("sender", "Sender", "if it is a group"),
    account.startsWith("discord/") && [OptionalField("guild", "Server id"), OptionalField("roles", "Role ids")],
    account.startsWith("slack/") && OptionalField("team", "Workspace id"),
  );
}

/**
 * @param {import("../components.js").Values} values
 * @returns {Input<"route">}
 */
function questionOf(values) {
  const [channel, accountId] = values.text("account").split("/");
  return {
    channel,
    accountId,
    peer: { kind: values.text("kind"), id: values.text("peer") },
    parent: values.text("parent") ? { kind: "group", id: values.text("parent") } : undefined,
    sender: values.text("sender"),
    guildId: values.text("guild"),
    roles: values
      .text("roles")
      .split(/[\s,]+/)
      .filter(Boolean),
    teamId: values.text("team"),
  };
}

/**
 * @param {Output<"route">} answer
 * @param {Pager} pager
 */
function Explanation({ agent, reason, refusal, peer, bindings }, pager) {
  /** @param {Schema<"routing.Verdict">} verdict */
  const rank = (verdict) => Number(!verdict.won) + Number(verdict.reason.endsWith("does not match"));
  const closestFirst = (bindings ?? []).toSorted((a, b) => rank(a) - rank(b));
  const subject = h("small", "For a message to the bot in ", Code(`${peer.kind}:${peer.id}`));
  return [
    refusal
      ? Notice(
          { tone: "warn" },
          h("strong", "Nobody answers. "),
          "The message is not admitted: ",
          refusal,
          ". ",
          agent && `If it were, ${agent} would get it: ${reason}.`,
          subject,
        )
      : Notice({ tone: "good" }, h("strong", `It goes to ${agent}. `), sentence(reason), subject),
    closestFirst.length > 0 && pager.show(closestFirst, Verdicts),
  ];
}

/** @param {Schema<"routing.Verdict">[]} verdicts */
const Verdicts = (verdicts) =>
  Table({
    rows: verdicts,
    columns: [
      {
        heading: "Binding",
        cell: ({ binding, match }) => [`${binding}. ${accountOf(match)}`, h("small", describeMatch(match))],
      },
      { heading: "Agent", kind: "tight", cell: ({ agentId }) => Who(agentId) },
      { heading: "Result", cell: ({ won, reason }) => (won ? Badge("wins", reason) : h("span.muted", reason)) },
    ],
  });
