import { href } from "../address.js";
import { call } from "../api.js";
import {
  Avatar,
  Badge,
  Button,
  Card,
  Code,
  Empty,
  Notice,
  Page,
  Pager,
  Row,
  Rows,
  sentence,
  Stat,
} from "../components.js";
import { h } from "../dom.js";
import { accountOf, cost, count, plural, Time, tokensOf } from "../format.js";
import { Approval } from "./approval.js";
import { Nodes } from "./nodes.js";
import { Receipts } from "./receipts.js";
import { DeadLetterRow, FailureRow, troubleRows } from "./troubles.js";

/** @typedef {Schema<"admin.Overview">} Overview */

/** @param {Place} place */
export default function OverviewPage(place) {
  const pagers = {
    waiting: new Pager(place, 20),
    bots: new Pager(place, 10),
    troubles: new Pager(place, 10),
    aside: new Pager(place, 5),
  };
  return async () => {
    const [overview, deadLetters] = await Promise.all([
      call("overview"),
      call("aside", { limit: pagers.aside.wanted }),
    ]);
    const waiting = [...(overview.approvals ?? []).map(Approval), ...(overview.pairings ?? []).map(PairingRequest)];
    const troubles = troubleRows(overview);
    return Page(
      { title: "Overview", lead: Summary(overview) },
      overview.configProblem &&
        Notice(
          { tone: "bad" },
          h("strong", "The config file is invalid, so an earlier one is in force."),
          h("pre", overview.configProblem),
        ),
      Stats(overview),
      waiting.length > 0 &&
        Card(
          { title: "Waiting for you", actions: Badge("needs approval", count(waiting.length)) },
          pagers.waiting.show(waiting, (shown) => shown),
        ),
      troubles.length > 0 && Card({ title: "Trouble now" }, pagers.troubles.show(troubles, Rows)),
      deadLetters.length > 0 &&
        Card(
          { title: "Set aside", actions: Badge("set aside", count(overview.setAside)) },
          pagers.aside.show(deadLetters, (shown) => Rows(shown.map(DeadLetterRow))),
        ),
      h(".columns", { "data-key": "health" }, Bots(overview, pagers.bots), Failures(overview.failures ?? [])),
      overview.nodes && Nodes(overview.nodes),
      Card(
        { title: "Latest messages", actions: h("a", { href: href(["messages"]) }, "All messages") },
        Receipts(overview.messages ?? []),
      ),
    );
  };
}

/** @param {Overview} overview */
function Summary({ agents, accounts, since }) {
  const bots = accounts?.length ? plural(accounts.length, "bot") : "no bot";
  return [`${plural(agents, "agent")} and ${bots}`, since && [", running since ", Time(since)], "."];
}

/** @param {Overview} overview */
function Stats(overview) {
  const delayed = overview.turnsDelayed > 0 && `${count(overview.turnsDelayed)} waiting for a model`;
  return h(
    ".stats",
    { "data-key": "stats" },
    Stat({
      label: "Turns running",
      value: count(overview.turnsRunning),
      note: `${count(overview.turnsWaiting)} waiting for a slot`,
    }),
    Stat({ label: "Unanswered", value: count(overview.items), note: delayed || "in the queues" }),
    Stat({ label: "Replies to send", value: count(overview.replies), note: `${count(overview.setAside)} set aside` }),
    Stat({ label: "Spent today", value: cost(overview.today), note: plural(tokensOf(overview.today), "token") }),
  );
}

/** @param {Schema<"store.Pairing">} request */
function PairingRequest(request) {
  const { code } = request;
  const name = request.name || request.user || "";
  const account = accountOf(request);
  return h(
    ".ask",
    { "data-key": code },
    Avatar(name),
    h(
      ".grow",
      h("p", h("strong", h("bdi", name)), ` asks to use ${account}`),
      h("small", `${request.channel}:${request.user} was given the code `, Code(code)),
    ),
    h(
      ".actions",
      Button({
        label: "Turn down",
        subject: name,
        onPress: () => call("pairings/deny", { code }).then(() => "Turned down."),
      }),
      Button({
        label: "Let in",
        subject: name,
        kind: "primary",
        onPress: () => call("pairings/approve", { code }).then(() => `${name} can now use ${account}.`),
      }),
    ),
  );
}

/**
 * @param {Overview} overview
 * @param {Pager} pager
 */
function Bots({ accounts, retries = [] }, pager) {
  const card = { title: "Bots", actions: h("a", { href: href(["setup"]) }, "Set up") };
  if (!accounts?.length) {
    return Card(
      card,
      Empty(
        { icon: "chat", title: "No bot is connected" },
        "Until one is, you can ",
        h("a", { href: href(["chat"]) }, "chat here"),
        ".",
      ),
    );
  }
  const retrying = new Set(retries.map((retry) => accountOf(retry.to)));
  /** @param {Schema<"accounts.Health">} account */
  const stateOf = (account) => {
    if (!account.receiving) return account.problem ? "down" : "connecting";
    return retrying.has(accountOf(account)) ? "retrying" : "receiving";
  };
  /** @param {Schema<"accounts.Health">} account */
  const BotRow = (account) =>
    Row(
      { key: accountOf(account), actions: Badge(stateOf(account)) },
      h("strong", accountOf(account)),
      account.problem && h("small.bad", sentence(account.problem)),
      h("small", account.lastMessage ? ["Last message ", Time(account.lastMessage)] : "No message since it started"),
    );
  const worstFirst = accounts.toSorted(
    (a, b) => Number(stateOf(a) === "receiving") - Number(stateOf(b) === "receiving"),
  );
  return Card(
    card,
    pager.show(worstFirst, (shown) => Rows(shown.map(BotRow))),
  );
}

/** @param {Schema<"admin.Request">[]} requests */
const Failures = (requests) =>
  Card(
    { title: "Latest failures", actions: h("a", { href: href(["runs"], { troubled: 1 }) }, "All failures") },
    requests.length
      ? Rows(requests.map(FailureRow))
      : Empty(
          { icon: "check", title: "No run has failed lately" },
          "Failed requests show up here, also if only a sub-agent failed.",
        ),
  );
