// What the steps of the first run share.
import { href, visit } from "../../address.js";
import { h } from "../../dom.js";

/** @import { Values } from "../../components.js" */

/**
 * @typedef {object} StepState
 * @property {Schema<"setup.Progress">} progress
 * @property {Schema<"setup.Choices">} choices
 * @property {Schema<"setup.Reply">[]} replies
 */

/**
 * @typedef {object} Step
 * @property {string} name is the last part of its address.
 * @property {string} title
 * @property {(state: StepState) => boolean} done
 * @property {(place: Place) => (state: StepState) => Promise<Child>} open returns the function that draws it.
 */

/** @param {string} step */
export const goTo = (step) => visit(href(["setup", step]));

/** @param {{step: string, label?: string, primary?: boolean}} settings */
export const StepLink = ({ step, label = "Continue", primary = true }) =>
  h("a.button", { href: href(["setup", step]), class: primary && "primary" }, label);

/** @param {Schema<"config.Link">} link */
export const OutsideLink = ({ label, url }) =>
  h("a.outside", { href: url, target: "_blank", rel: "noopener noreferrer" }, label);

/** @param {Schema<"config.Instruction">} instruction */
export const Instruction = ({ text, link }) => [text, link && [" ", OutsideLink(link)]];

/**
 * How to make a bot at a platform.
 * @param {Schema<"config.Guide">} guide
 */
export const Steps = ({ steps }) =>
  h(
    "ol.instructions",
    steps?.map((step) => h("li", Instruction(step))),
  );

/**
 * Shows while its form waits for the gateway.
 * @param {string} text
 */
export const Working = (text) => h("span.working", text);

/** The attributes of a field for a key or a token, which a password manager should leave alone. */
export const secretField = { type: "password", autocomplete: "new-password", spellcheck: "false" };

/** The attributes of a field for an id or an address, which a phone's keyboard should not correct. */
export const literalField = { autocapitalize: "none", autocorrect: "off", spellcheck: "false" };

/** What is typed into a form. The tab keeps it through a reload, until the gateway has accepted it. */
export class Draft {
  /** @param {string} name */
  constructor(name) {
    this.slot = `roost.setup.${name}`;
  }

  /** @returns {Record<string, string | undefined>} */
  get fields() {
    return JSON.parse(sessionStorage.getItem(this.slot) ?? "{}");
  }

  /** @param {Record<string, unknown>} fields */
  set(fields) {
    sessionStorage.setItem(this.slot, JSON.stringify({ ...this.fields, ...fields }));
  }

  /** @param {Values} values */
  keep = (values) => this.set(Object.fromEntries(values.data));

  clear() {
    sessionStorage.removeItem(this.slot);
  }
}
