// A conversation's history, with what it lacks put where it happened.
import { href } from "../../address.js";
import { Button, LongText } from "../../components.js";
import { h } from "../../dom.js";
import { Approval } from "../approval.js";
import { Answer, FileName, HistoryEntry, Question, spokenTexts } from "../history.js";
import { isUnconfirmed } from "./outbox.js";

/** @typedef {Schema<"admin.Live">} Live */
/** @typedef {import("./outbox.js").Exchange} Exchange */
/** @typedef {import("../history.js").HistoryStyle} HistoryStyle */
/** @typedef {{onRetry: (id: string) => void, onEdit: (id: string) => void}} Remedies */

/**
 * The texts that need formatting.
 * @type {(live: Live, exchanges: Exchange[]) => (string | undefined)[]}
 */
export const textsOf = (live, exchanges) => [
  ...spokenTexts(live.messages ?? []),
  ...exchanges.flatMap(({ replies }) => replies.map(({ text }) => text)),
  ...(live.asks ?? []).map((ask) => (ask.tool ? undefined : ask.text)),
  draftOf(live, exchanges),
];

/**
 * @param {{live: Live, exchanges: Exchange[]} & Remedies} conversation
 * @param {HistoryStyle} style
 */
export function Log({ live, exchanges, ...remedies }, style) {
  const { agent, format } = style;
  const messages = live.messages ?? [];
  const asks = live.asks ?? [];
  const first = live.length - messages.length;
  // What was said before the first message on screen is left out with that part of the history.
  const byPosition = Map.groupBy(
    exchanges.filter((exchange) => !isUnconfirmed(exchange)),
    (exchange) => positionOf(exchange, live),
  );
  /** @param {number} position */
  const unstoredAt = (position) => byPosition.get(position)?.map((exchange) => Unstored(exchange, live, style));
  const draft = draftOf(live, exchanges);

  const entries = [
    messages.map((message, index) => [
      first + index === live.floor && index > 0 && Divider(live),
      unstoredAt(first + index),
      HistoryEntry({ messages, index, key: first + index }, style),
      message.run !== messages[index + 1]?.run && Failure(live.failures?.find(({ id }) => id === message.run)),
    ]),
    live.floor === live.length && messages.length > 0 && Divider(live),
    live.waiting?.map((text) => Question("waiting", text)),
    unstoredAt(live.length),
    asks.map((ask) =>
      ask.tool ? Approval(ask) : Answer({ key: `ask ${ask.id}`, agent: ask.agent }, format(ask.text)),
    ),
    !asks.length &&
      (draft || live.state !== "done") &&
      Answer(
        { key: "draft", agent, tone: "draft" },
        draft ? format(draft) : h(".thinking", { role: "img", "aria-label": "Working" }),
      ),
    exchanges.filter(isUnconfirmed).map((exchange) => Unconfirmed(exchange, remedies)),
  ];
  return entries.flat(5).filter(Boolean);
}

/**
 * Where an exchange's notices go: after its own message, if that is in the history or on its way there.
 * They also go after the messages that were ahead of it, and the answer to those.
 * @type {(exchange: Exchange, live: Live) => number}
 */
function positionOf({ position, ahead, state }, live) {
  const earlier = ahead ? ahead + 1 : 0;
  return Math.min(position + earlier + Number(state === "queued"), live.length);
}

/**
 * The assistant's words that have joined the history since a position.
 * @type {(live: Live, position: number) => string[]}
 */
function storedSince({ messages, length }, position) {
  const since = (messages ?? []).filter((_, index, all) => length - all.length + index >= position);
  return spokenTexts(since).flatMap((text) => text?.trim() || []);
}

/**
 * The answer so far, without its beginning if the history has that already.
 * @type {(live: Live, exchanges: Exchange[]) => string}
 */
function draftOf(live, exchanges) {
  const exchange = exchanges.findLast(({ draft }) => draft);
  if (!exchange?.draft) return "";
  let draft = exchange.draft.trim();
  for (const stored of storedSince(live, exchange.position)) {
    if (stored.startsWith(draft) && !live.waiting?.length) return "";
    if (draft.startsWith(stored)) draft = draft.slice(stored.length).trim();
  }
  return draft;
}

/**
 * What the history lacks of an exchange: a command with its reply, or the notices on the way to an answer.
 * @type {(exchange: Exchange, live: Live, style: HistoryStyle) => Child[]}
 */
function Unstored({ id, message, state, position, replies }, live, { agent, format }) {
  const stored = storedSince(live, position);
  /** @param {Schema<"local.Event">} reply */
  function isShownElsewhere({ text, interim, question }) {
    const isAsk = question || /`\/approve \d+`/.test(text);
    // A command may set a turn going, as /approve does, and then the turn's answer is its reply.
    if (state === "handled") return Boolean(interim && isAsk) || stored.some((each) => text.trim().endsWith(each));
    return !interim || isAsk || text.startsWith("File: ") || stored.some((each) => text.includes(each));
  }
  return [
    state === "handled" && !message.byButton && Question(id, message.text),
    ...replies
      .filter((reply) => !isShownElsewhere(reply))
      .map(({ text, failed }) => Answer({ key: id, agent, tone: failed ? "bad" : undefined }, format(text))),
  ];
}

/** @type {(exchange: Exchange, remedies: Remedies) => Child} */
function Unconfirmed({ id, message, state, problem = "" }, { onRetry, onEdit }) {
  const files = message.attachments.map(({ name = "" }) => FileName({ name }));
  return [
    (!message.byButton || state === "unsent") &&
      Question(id, files.length > 0 && h(".files", files), message.byButton ? "Stop" : message.text),
    state === "unsent" &&
      h(
        ".unsent.actions",
        { "data-key": `${id} unsent` },
        h("span.bad", { role: "alert" }, `Not sent. ${problem}`),
        Button({ label: message.byButton ? "Dismiss" : "Edit", onPress: () => onEdit(id) }),
        Button({ label: "Send again", kind: "primary", onPress: () => onRetry(id) }),
      ),
  ];
}

/** @param {Schema<"admin.RunFailure"> | undefined} failure */
const Failure = (failure) =>
  failure &&
  h(
    ".failure.cause",
    { "data-key": `failure ${failure.id}` },
    LongText(failure.cause || failure.outcome),
    " ",
    h("a", { href: href(["runs", failure.id]) }, "See the run"),
  );

/** @param {Live} live */
const Divider = ({ summary }) =>
  h(
    "p.or",
    { "data-key": "floor" },
    summary ? "The agent has only a summary of what is above" : "The agent began afresh here",
  );
