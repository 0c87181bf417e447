// The history is the gateway's. An outbox has what that lacks: messages on their way, drafts of answers, and commands.
import { APIError, call, lines, request } from "../../api.js";
import { describeError } from "../../components.js";
import { Draft } from "../../drafts.js";

/**
 * @typedef {object} Message
 * @property {string} text
 * @property {Schema<"channels.Attachment">[]} attachments
 * @property {boolean} [byButton] marks a command that nobody typed, and that is not shown.
 */

/**
 * A message and what has come back.
 * @typedef {object} Exchange
 * @property {string} id lets the gateway recognise a repeat, so sending again is always safe.
 * @property {Message} message
 * @property {number} position is the length that the history had when the message was written.
 * @property {number} ahead counts the messages that were not in the history yet, since their turn had not ended.
 * @property {"sending" | "unsent" | "queued" | "handled"} state A queued message is the history's to show. A handled one, such as a command, never gets there.
 * @property {string} [problem] is why it is unsent.
 * @property {string} [draft] is the answer so far.
 * @property {Schema<"local.Event">[]} replies
 */

/** Each unanswered message holds a connection, and a browser has only six: some must be left for approving and stopping. */
const mostConnections = 3;
let connections = 0;

/**
 * Outboxes outlive their pages, so that an answer still arrives after a look at another.
 * @type {Map<string, Outbox>}
 */
const outboxes = new Map();

export const randomName = () => [...crypto.getRandomValues(new Uint32Array(2))].map((n) => n.toString(36)).join("");

/** @param {Exchange} exchange */
export const isUnconfirmed = ({ state }) => state === "sending" || state === "unsent";

export class Outbox {
  /** @type {(agent: string, session: string, refresh: () => void) => Outbox} */
  static of(agent, session, refresh) {
    const outbox = outboxes.get(`${agent}/${session}`) ?? new Outbox(agent, session, refresh);
    outboxes.set(`${agent}/${session}`, outbox);
    return outbox;
  }

  /**
   * @param {string} agent
   * @param {string} session
   * @param {() => void} refresh
   */
  constructor(agent, session, refresh) {
    this.agent = agent;
    this.session = session;
    this.refresh = refresh;
    /** @type {Draft<Exchange[]>} */
    this.unconfirmed = new Draft(`chat.unsent.${agent}/${session}`);
    /** @type {Exchange[]} */
    this.exchanges = (this.unconfirmed.get() ?? []).map((exchange) => ({ ...exchange, state: "unsent" }));
    /** Messages arrive in the order in which they were written, because each waits until the last is confirmed. */
    this.lastConfirmed = Promise.resolve();
  }

  /**
   * @param {Message} message
   * @param {Schema<"admin.Live">} [live] is the conversation as it was shown.
   */
  send(message, live) {
    const place = { position: live?.length ?? 0, ahead: live?.waiting?.length ?? 0 };
    /** @type {Exchange} */
    const exchange = { id: randomName(), message, ...place, state: "sending", replies: [] };
    this.exchanges.push(exchange);
    this.transmit(exchange);
  }

  /** @param {string} id */
  retry(id) {
    const exchange = this.exchanges.find((each) => each.id === id);
    if (exchange?.state === "unsent") this.transmit(exchange);
  }

  /**
   * Removes an unsent message, and returns it.
   * @param {string} id
   */
  takeBack(id) {
    const exchange = this.exchanges.find((each) => each.id === id);
    this.exchanges = this.exchanges.filter((each) => each !== exchange);
    this.changed();
    return exchange?.message;
  }

  /** Copies the exchanges, once it has asked whether those that seem unsent have arrived after all. */
  async snapshot() {
    for (const exchange of this.exchanges.filter(({ state }) => state === "unsent")) {
      const reception = await call("chat/received", { session: this.session, id: exchange.id }).catch(() => undefined);
      if (reception?.receipt) this.confirm(exchange, reception.receipt);
    }
    return structuredClone(this.exchanges);
  }

  /** @param {Exchange} exchange */
  async transmit(exchange) {
    exchange.state = "sending";
    this.changed();
    /** @type {PromiseWithResolvers<void>} */
    const confirmed = Promise.withResolvers();
    const earlier = this.lastConfirmed;
    this.lastConfirmed = confirmed.promise;
    await earlier;

    let problem = "The connection was cut.";
    try {
      await this.converse(exchange, confirmed.resolve);
    } catch (error) {
      problem = describeError(error);
      // A stream that is cut is no failure of the message: the work goes on, and the history will have its answer.
      if (!(error instanceof APIError)) reportError(error);
    }
    if (exchange.state === "sending") Object.assign(exchange, { state: "unsent", problem });
    exchange.draft = "";
    confirmed.resolve();
    this.changed();
  }

  /**
   * Sends a message, and follows its replies.
   * @param {Exchange} exchange
   * @param {() => void} onConfirmed
   */
  async converse(exchange, onConfirmed) {
    const { text, attachments } = exchange.message;
    /** @type {Input<"chat">} */
    const prompt = { agent: this.agent, session: this.session, id: exchange.id, text, attachments, stream: true };
    const connection = new AbortController();
    connections++;
    try {
      for await (const line of lines(await request("chat", prompt, connection.signal))) {
        /** @type {Schema<"local.Event">} */
        const event = JSON.parse(line);
        if (event.accepted) {
          this.confirm(exchange, event.accepted);
          onConfirmed();
          // Without its connection, a message is answered all the same, only not word by word.
          if (exchange.state === "queued" && connections > mostConnections) return;
        } else if (event.partial) {
          exchange.draft = event.text;
        } else {
          exchange.draft = "";
          exchange.replies.push(event);
        }
        this.refresh();
      }
    } finally {
      connections--;
      connection.abort();
    }
  }

  /**
   * @param {Exchange} exchange
   * @param {Schema<"store.Receipt">} receipt
   */
  confirm(exchange, receipt) {
    exchange.state = receipt.fate === "queued" ? "queued" : "handled";
    this.changed();
  }

  changed() {
    const unconfirmed = this.exchanges.filter((exchange) => isUnconfirmed(exchange) && !exchange.message.byButton);
    if (unconfirmed.length) this.unconfirmed.set(unconfirmed);
    else this.unconfirmed.clear();
    this.refresh();
  }
}
