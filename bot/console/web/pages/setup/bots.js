// The second step: bots, each with the instructions of its platform.
import { href } from "../../address.js";
import { call } from "../../api.js";
import { Badge, Button, Card, CardBody, Form, SelectField, sentence, Tabs, TextField } from "../../components.js";
import { h } from "../../dom.js";
import { checkAgain, checkOf, keyOf, nameOf } from "./checks.js";
import { Draft, literalField, secretField, StepLink, Steps, Working } from "./step.js";

/** @import { Values } from "../../components.js" */
/** @import { Step, StepState } from "./step.js" */

/** @type {Step} */
export const botsStep = {
  name: "bot",
  title: "Bot",
  done: ({ progress }) => Boolean(progress.bots?.length),
  open: (place) => async (state) => [botsStep.done(state) && BotList(state, place), NewBot(state, place)],
};

/**
 * @param {StepState} state
 * @param {Place} place
 */
const BotList = ({ progress, choices }, { refresh }) =>
  Card(
    { title: "Your bots", actions: StepLink({ step: "owner" }) },
    h(
      "ul.rows",
      progress.bots?.map((bot) => BotRow(bot, nameOf(bot, choices, refresh), refresh)),
    ),
  );

/**
 * @param {Schema<"setup.BotState">} bot
 * @param {string} name
 * @param {() => void} refresh
 */
function BotRow(bot, name, refresh) {
  const check = checkOf(bot, refresh);
  const problem = check.problem ?? (bot.problem && sentence(bot.problem));
  const flaws = check.bot?.flaws ?? [];
  const onPress = () => checkAgain(bot).then(refresh);
  return h(
    "li",
    { "data-key": keyOf(bot) },
    h(
      ".grow",
      h(".spread", h("strong", name), Badge(healthOf(bot))),
      problem && h("p.bad", problem),
      flaws.map(Flaw),
      Boolean(problem || flaws.length) && Button({ label: "Check again", subject: name, onPress }),
    ),
  );
}

/** @param {Schema<"setup.BotState">} bot */
function healthOf({ receiving, problem }) {
  if (receiving) return "receiving";
  return problem ? "down" : "connecting";
}

/** @param {Schema<"setup.Flaw">} flaw */
const Flaw = ({ problem, fix, minor }) =>
  h(
    "p",
    { class: minor ? "muted" : "bad" },
    `${sentence(problem)} ${sentence(fix)}`,
    minor && " Direct chats work without this.",
  );

/**
 * @param {StepState} state
 * @param {Place} place
 */
function NewBot(state, { query, refresh }) {
  const guides = state.choices.platforms ?? [];
  const guide = guides.find(({ channel }) => channel === query.on) ?? guides[0];
  const first = !botsStep.done(state);
  const tabs = guides.map(({ channel, title }) => ({
    label: title,
    href: href(["setup", "bot"], { on: channel }),
    current: channel === guide.channel,
  }));
  const lead = first
    ? "A bot is the account through which people write to your assistants. Where do you chat?"
    : "One bot is enough. With two, family and work each get a chat of their own.";
  return Card(
    { title: first ? "Add a bot" : "Add another bot" },
    CardBody(h("p.muted", lead), Tabs("Platform", tabs), Steps(guide), TokenForm(guide, state, refresh)),
  );
}

/**
 * @param {Schema<"config.Guide">} guide
 * @param {StepState} state
 * @param {() => void} refresh
 */
function TokenForm({ channel, title, fields: declared }, { progress }, refresh) {
  const draft = new Draft(`bot.${channel}`);
  const typed = draft.fields;
  const agents = progress.assistants?.map(({ id }) => id) ?? [];
  const fields = (declared ?? []).map((field) => ({ ...field, name: field.key }));

  /** @param {Values} values */
  async function onSubmit(values) {
    const entered = fields.map(({ name }) => values.text(name));
    const bot = await call("setup/bot", { channel, values: entered, agent: values.text("agent") || undefined });
    draft.clear();
    values.form.reset();
    refresh();
    const known = progress.bots?.some((old) => keyOf(old) === keyOf(bot));
    return known ? `${bot.name} is connected already.` : `Connected as ${bot.name}.`;
  }

  const skip = !progress.bots?.length && StepLink({ step: "recipe", label: "Do this later", primary: false });
  return Form(
    {
      key: channel,
      submit: "Check and add",
      actions: [skip, Working(`Asking ${title}.`)],
      onInput: draft.keep,
      onSubmit,
    },
    fields.map((field) =>
      TextField({
        ...(field.public ? literalField : secretField),
        name: field.name,
        label: field.label,
        placeholder: field.example,
        value: typed[field.name],
        required: !field.optional,
      }),
    ),
    agents.length > 1 && SelectField({ name: "agent", label: "Who answers it", options: agents, value: typed.agent }),
  );
}
