// The first step: a provider, its key and a model.
import { APIError, call } from "../../api.js";
import {
  Card,
  CardBody,
  Code,
  describeError,
  FieldError,
  Form,
  Notice,
  SelectField,
  sentence,
  TextField,
} from "../../components.js";
import { h } from "../../dom.js";
import { Draft, goTo, literalField, OutsideLink, secretField, StepLink, Working } from "./step.js";

/** @import { Values } from "../../components.js" */
/** @import { Step, StepState } from "./step.js" */
/** @typedef {Schema<"setup.Provider">} Provider */
/** @typedef {{models: Schema<"setup.ModelOption">[], problem?: string, field?: string}} Listing */

/** The choice that stands for a model which is not in the list. */
const unlisted = "*";

/** @type {Step} */
export const modelStep = {
  name: "model",
  title: "Model",
  done: ({ progress }) => Boolean(progress.model),
  open(place) {
    const step = new ModelStep(place.refresh);
    return (state) => step.draw(state);
  },
};

class ModelStep {
  picked = new Draft("provider");
  /** @type {Map<string, Listing>} */
  listings = new Map();
  /** Why the model that was just saved cannot use tools. */
  toolProblem = "";

  /** @param {() => void} refresh */
  constructor(refresh) {
    this.refresh = refresh;
  }

  /** @param {StepState} state */
  async draw({ progress, choices }) {
    const providers = choices.providers ?? [];
    const id = this.picked.fields.provider ?? progress.model?.provider;
    const provider = providers.find((each) => each.id === id) ?? providers[0];
    const saved = progress.model?.provider === provider.id ? progress.model : undefined;
    const typed = { baseUrl: provider.baseUrl, model: provider.model, ...saved, ...draftOf(provider).fields };
    if (!this.listings.has(provider.id)) {
      const listed = this.list(provider, typed);
      if (provider.needsKey) await listed; // the gateway knows these without asking anyone
    }

    /** @param {Event & {currentTarget: HTMLSelectElement}} event */
    const onchange = (event) => {
      this.picked.set({ provider: event.currentTarget.value });
      this.refresh();
    };
    const options = providers.map(({ id, title }) => ({ value: id, label: title }));
    return Card(
      { title: "Choose a model" },
      CardBody(
        progress.model && SavedModel(progress.model, this.toolProblem),
        h("p.muted", "The model writes your assistants' answers. Use a hosted service, or a server of your own."),
        SelectField({ name: "provider", label: "Provider", options, value: provider.id, onchange }),
        this.form(provider, typed, Boolean(saved)),
      ),
    );
  }

  /**
   * @param {Provider} provider
   * @param {Record<string, string | undefined>} typed
   * @param {boolean} saved
   */
  form(provider, typed, saved) {
    const draft = draftOf(provider);
    const listing = this.listings.get(provider.id) ?? { models: [] };
    const onchange = () => provider.needsKey || this.list(provider, { ...typed, ...draft.fields });
    return Form(
      {
        key: provider.id,
        submit: "Check and continue",
        actions: Working("Trying the model. One on your own machine can take a minute to load."),
        onInput: draft.keep,
        onSubmit: (values) => this.save(provider, values),
      },
      provider.needsAddress &&
        TextField({
          ...literalField,
          name: "baseUrl",
          label: "Server address",
          value: typed.baseUrl,
          placeholder: provider.needsKey ? "https://NAME.openai.azure.com" : "http://127.0.0.1:8000/v1",
          hint: ProblemOf(listing, "baseUrl"),
          required: true,
          onchange,
        }),
      TextField({
        ...secretField,
        name: "apiKey",
        label: provider.needsKey ? "API key" : "API key, if it needs one",
        value: typed.apiKey,
        hint: ProblemOf(listing, "apiKey") || KeyHint(provider, saved),
        required: provider.needsKey && !saved,
        onchange,
      }),
      provider.needsKey ? HostedModel(listing, typed, this.refresh) : OwnModel(listing, typed),
    );
  }

  /**
   * Finds out which models there are, which also checks a server's address as soon as it is typed.
   * @param {Provider} provider
   * @param {Record<string, string | undefined>} typed
   */
  async list(provider, { baseUrl, apiKey }) {
    /** @type {Listing} A late answer goes to its own listing, which by then is no longer shown. */
    const listing = { models: [] };
    this.listings.set(provider.id, listing);
    if (!provider.needsKey && !baseUrl) return;
    try {
      listing.models = await call("setup/models", { provider: provider.id, baseUrl, apiKey });
    } catch (error) {
      listing.problem = describeError(error);
      listing.field = (error instanceof APIError && error.field) || "baseUrl";
    }
    this.refresh();
  }

  /**
   * @param {Provider} provider
   * @param {Values} values
   */
  async save(provider, values) {
    const modelField = values.data.has("model") ? "model" : "listed";
    const report = await call("setup/model", {
      provider: provider.id,
      baseUrl: values.text("baseUrl"),
      apiKey: values.text("apiKey"),
      model: values.text(modelField),
    }).catch((error) => {
      throw error.field === "model" ? new FieldError(modelField, error.message) : error;
    });
    draftOf(provider).clear();
    this.toolProblem = report.problem ?? "";
    if (report.callsTools) goTo("bot");
    else this.refresh();
  }
}

/** @type {(listing: Listing, name: string) => Child} */
const ProblemOf = ({ problem, field }, name) => field === name && h("span.bad", problem);

/**
 * Each provider has its own, so that one's key is never sent to another.
 * @param {Provider} provider
 */
const draftOf = (provider) => new Draft(`model.${provider.id}`);

/**
 * @param {Schema<"setup.ModelChoice">} choice
 * @param {string} toolProblem
 */
const SavedModel = ({ provider, model }, toolProblem) =>
  Notice(
    { tone: toolProblem ? "warn" : "good" },
    h(
      ".spread",
      h(
        "p",
        ["Roost uses ", Code(`${provider}/${model}`), "."],
        toolProblem && ` It can chat, but reminders, memory and files will not work. ${sentence(toolProblem)}`,
      ),
      StepLink({ step: "bot", primary: false }),
    ),
  );

/**
 * @param {Provider} provider
 * @param {boolean} saved
 */
const KeyHint = ({ title, keysUrl }, saved) => [
  saved ? "Leave it empty to keep the saved one." : "It is saved on the machine that runs Roost.",
  keysUrl && [" ", OutsideLink({ label: `Get a key from ${title}`, url: keysUrl })],
];

/**
 * @param {Listing} listing
 * @param {Record<string, string | undefined>} typed
 * @param {() => void} onchange
 */
function HostedModel({ models }, typed, onchange) {
  const isListed = models.some(({ id }) => id === typed.model);
  const choice = typed.listed ?? (!typed.model || isListed ? typed.model : unlisted);
  const options = models.map(({ id, cost }) => ({
    value: id,
    label: cost ? `${id} · $${cost.in} in, $${cost.out} out` : id,
  }));
  return [
    SelectField({
      name: "listed",
      label: "Model",
      options: [{ value: "", label: "Choose…" }, ...options, { value: unlisted, label: "Another model…" }],
      value: choice,
      hint: "Prices are for a million tokens, which is about 750,000 words.",
      required: true,
      onchange,
    }),
    choice === unlisted &&
      TextField({ ...literalField, name: "model", label: "Its id", value: typed.model, required: true }),
  ];
}

/**
 * @param {Listing} listing
 * @param {Record<string, string | undefined>} typed
 */
function OwnModel({ models }, typed) {
  const mostNamed = 5;
  const ids = models.map(({ id }) => id);
  const others = ids.length > mostNamed ? `, and ${ids.length - mostNamed} more` : "";
  return [
    TextField({
      ...literalField,
      name: "model",
      label: "Model",
      value: typed.model,
      list: "models",
      hint: ids.length > 0 && `The server has ${ids.slice(0, mostNamed).join(", ")}${others}.`,
      required: true,
    }),
    h(
      "datalist",
      { id: "models" },
      ids.map((value) => h("option", { value })),
    ),
  ];
}
