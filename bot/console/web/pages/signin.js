import { signIn } from "../api.js";
import { h } from "../dom.js";
import { acting, code } from "../ui.js";

export function signInPage(problem, onSignedIn) {
  const submit = acting(async form => {
    await signIn(form.elements.token.value.trim());
    onSignedIn();
  });
  return h("main.signin", h("form.card", { onsubmit: submit },
    h("img", { src: "/console/logo.svg", alt: "" }),
    h("h1", "Sign in to Roost"),
    problem && h("p.notice.warn", { role: "alert" }, problem),
    h("p.muted", "Run this where the gateway runs, and open the link that it prints."),
    h("pre", "roost console"),
    h("p.or", "or"),
    h("label", h("span", "Enter the ", code("gateway.token")),
      h("input", { type: "password", name: "token", required: true, autocomplete: "current-password" })),
    h("button.primary", "Sign in")));
}
