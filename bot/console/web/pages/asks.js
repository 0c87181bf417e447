import { h } from "../dom.js";
import { personOf, when } from "../format.js";
import { avatar, code, command } from "../ui.js";

/** Spells out the characters that hide or reorder text, so that what is approved is what was read. */
const visible = text => text.replace(/\p{Cf}/gu, mark => `\\u{${mark.codePointAt(0).toString(16)}}`);

/** A call that waits for an owner, with the whole of its arguments. */
export function approval(ask) {
  const decide = (label, approve, done, kind) => command(label, "approvals/decide", { id: ask.id, approve }, `${done}: ${ask.tool} for ${ask.agent}.`, kind);
  return h(".ask", { "data-key": ask.id }, avatar(ask.agent),
    h(".grow",
      h("p", h("strong", ask.agent), " wants to use ", code(ask.tool), ` for ${personOf(ask.for)}`),
      h("small", "No answer by ", when(ask.expires), " means no."),
      h("pre", visible(ask.text))),
    h(".actions", decide("Deny", false, "Denied"), decide("Approve", true, "Approved", "primary")));
}
