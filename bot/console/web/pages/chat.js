import { href, visit } from "../address.js";
import { call, isUnanswered } from "../api.js";
import { Avatar, Badge, Button, Empty, Pager, Select } from "../components.js";
import { h } from "../dom.js";
import { Draft } from "../drafts.js";
import { formatter } from "../markdown.js";
import { Composer } from "./chat/composer.js";
import { Conversations, openConversations } from "./chat/conversations.js";
import { FileViewer } from "./chat/files.js";
import { Log, textsOf } from "./chat/log.js";
import { Outbox, randomName } from "./chat/outbox.js";
import { Workers } from "./chat/workers.js";

/** @typedef {Schema<"admin.Live">} Live */

/** @type {Draft<string[]>} */
const lastOpened = new Draft("chat.last");

/**
 * The address is #/chat/AGENT/CONVERSATION. Without those, it is the one that this tab had last.
 * @param {Place} place
 * @returns {View}
 */
export default function ChatPage(place) {
  /** @type {Chat | undefined} */
  let chat;
  const view = async () => {
    chat ??= await openChat(place);
    return chat.draw();
  };
  view.drawn = (/** @type {HTMLElement} */ main) => chat?.drawn(main);
  return view;
}

/** @param {Place} place */
async function openChat(place) {
  const agents = await call("agents");
  const [lastAgent, lastSession] = lastOpened.get() ?? [];
  const usual = agents.find(({ id }) => id === lastAgent) ?? agents.find((agent) => agent.default) ?? agents[0];
  const agent = place.path[0] || usual.id;
  const session =
    place.path[1] ||
    (agent === lastAgent ? lastSession : (await call("chat/conversations", { agent, limit: 1 }))[0]?.name) ||
    "main";
  lastOpened.set([agent, session]);
  return new Chat(place, agents, agent, session);
}

/** One conversation, while it is on the screen. */
class Chat {
  /** Whether the log follows its end. It does until the user scrolls up. */
  pinned = true;
  focused = false;
  /** @type {{live: Live, conversations: Schema<"admin.Conversation">[]} | undefined} */
  stored;

  /**
   * @param {Place} place
   * @param {Schema<"admin.AgentInfo">[]} agents
   * @param {string} agent
   * @param {string} session
   */
  constructor(place, agents, agent, session) {
    this.place = place;
    this.agents = agents;
    this.agent = agent;
    this.session = session;
    this.messagePager = new Pager(place, 60);
    this.conversationPager = new Pager(place, 15);
    this.outbox = Outbox.of(agent, session, place.refresh);
    this.files = new FileViewer(agent, place);
    this.composer = new Composer({ agent, session, refresh: place.refresh, onSend: (message) => this.send(message) });
  }

  /** @param {import("./chat/outbox.js").Message} message */
  send(message) {
    this.outbox.send(message, this.stored?.live);
    this.pinned = true;
  }

  /** Reads the conversation. Without a gateway it keeps the last reading, so that an unsent message can still be drawn. */
  async read() {
    const { agent, session } = this;
    try {
      const [live, conversations] = await Promise.all([
        call("sessions/live", {
          key: `${agent}/terminal/${session}`,
          limit: this.messagePager.limit,
          whole: this.messagePager.limit > this.messagePager.step,
        }),
        call("chat/conversations", { agent, limit: this.conversationPager.wanted }),
      ]);
      this.stored = { live, conversations };
    } catch (error) {
      if (!this.stored || !isUnanswered(error)) throw error;
    }
    return this.stored;
  }

  async draw() {
    const { agent, session } = this;
    // The exchanges are copied before the history is read, so that whatever they say has arrived is in that history.
    const exchanges = await this.outbox.snapshot();
    const { live, conversations } = await this.read();
    const format = await formatter(textsOf(live, exchanges));
    const entries = Log(
      {
        live,
        exchanges,
        onRetry: (id) => this.outbox.retry(id),
        onEdit: (id) => this.composer.restore(this.outbox.takeBack(id)),
      },
      { agent, format, File: (file) => this.files.File(file) },
    );
    const description =
      this.agents.find(({ id }) => id === agent)?.description ?? "You write as an owner. /help lists the commands.";
    return h(
      ".chat",
      { "data-key": live.key },
      h(
        "section.talk",
        this.Header(live),
        h(
          ".log",
          {
            role: "log",
            "aria-label": "Messages",
            tabindex: 0,
            onscroll: (/** @type {Event & {currentTarget: Element}} */ event) => this.noteScroll(event.currentTarget),
          },
          this.hasEarlier(live) && this.messagePager.More("Show earlier messages"),
          entries.length ? entries : Empty({ icon: "chat", title: `Say something to ${agent}` }, description),
        ),
        this.composer.draw(live.state !== "done" && this.StopButton(live)),
      ),
      h(
        "aside.side",
        { "aria-label": "Work and conversations" },
        Workers(live.tree ?? []),
        h(
          "section.earlier",
          h("header", h("h2", "Conversations")),
          Conversations({ agent, current: session, conversations, pager: this.conversationPager }),
        ),
      ),
    );
  }

  /**
   * Old messages expire, so once the whole history has been asked for, only a full page suggests more.
   * @param {Live} live
   */
  hasEarlier({ length, messages }) {
    const { limit, step } = this.messagePager;
    const shown = messages?.length ?? 0;
    return length > shown && (limit === step || shown === limit);
  }

  /** @param {Live} live */
  Header(live) {
    const { agent, session } = this;
    /** @param {Event & {currentTarget: HTMLSelectElement}} event */
    const onchange = (event) => visit(href(["chat", event.currentTarget.value]));
    return h(
      "header",
      Avatar(agent),
      h("h1.hidden", `Chat with ${agent}`),
      Select({ "aria-label": "Agent", options: this.agents.map(({ id }) => id), value: agent, onchange }),
      h(".grow", live.state !== "done" && Badge(live.state)),
      h("span.without-side", Button({ label: "Earlier", onPress: () => openConversations(agent, session) })),
      Button({
        label: "New chat",
        disabled: !live.length && live.state === "done",
        onPress: () => visit(href(["chat", agent, `chat-${randomName()}`])),
      }),
    );
  }

  /**
   * It names the turn that is on screen, so a late press cannot stop the next.
   * @param {Live} live
   */
  StopButton({ key, tree }) {
    const running = tree?.find((run) => run.session === key && !run.outcome);
    const text = running ? `/stop message:${running.id}` : "/stop";
    return h(
      "span",
      { "data-key": text },
      Button({ label: "Stop", onPress: () => this.send({ text, attachments: [], byButton: true }) }),
    );
  }

  /** @param {Element} log */
  noteScroll(log) {
    this.pinned = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
  }

  /** @param {HTMLElement} main */
  drawn(main) {
    const log = main.querySelector(".log");
    if (log && this.pinned) log.scrollTop = log.scrollHeight;
    // On a phone, the focus would bring up a keyboard over the conversation.
    if (!this.focused && !matchMedia("(pointer: coarse)").matches) main.querySelector("textarea")?.focus();
    this.focused = true;
  }
}
