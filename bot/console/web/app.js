// The frame around the pages. A page is a module whose default export takes the address
// and returns a function that draws it; that is called again whenever anything changes.
// If the function has a `drawn` method, that is given the page once it is on the screen.
import { follow, signedIn, signIn, signOut } from "./api.js";
import { h, patch } from "./dom.js";
import { icon } from "./icons.js";
import { signInPage } from "./pages/signin.js";
import { empty, sentence } from "./ui.js";

const pages = {
  overview: "Overview", chat: "Chat", routing: "Routing", agents: "Agents",
  runs: "Runs", jobs: "Jobs", teams: "Teams", spending: "Spending",
};

const app = document.getElementById("app");
let current; // the page
let listening, connected = true, banner;

const pulse = () => h("span.pulse", { class: connected ? "good" : "bad" }, connected ? "Live" : "Reconnecting");

function frame(content) {
  const link = ([name, title]) => h("a", { href: `#/${name}`, "aria-current": name === current.name && "page" }, icon(name), h("span", title));
  patch(app, [h(".frame", { "data-key": "frame" },
    h("button.skip", { onclick: () => app.querySelector("main").focus() }, "Skip to the page"),
    h("header.rail",
      h("a.brand", { href: "#/overview" }, h("img", { src: "/console/logo.svg", alt: "" }), "Roost"),
      h("nav", { "aria-label": "Pages" }, Object.entries(pages).map(link)),
      h(".rail-foot",
        h("span.connection", { role: "status" }, pulse()),
        h("button.quiet", { onclick: signOut }, "Sign out"))),
    h(".stage", banner && h("p.banner", { "data-key": "banner" }, banner), h("main", { tabindex: -1, "data-key": current.place }, content)))]);
}

/** Draws a page, once at a time. A page that is slow to draw rests in proportion, so that it cannot keep the gateway busy. */
async function draw(page) {
  if (page.drawing) return void (page.stale = true);
  page.drawing = true;
  do {
    page.stale = false;
    const began = performance.now();
    const drawn = await page.render().catch(error => connected && empty("alert", "This page cannot be shown", sentence(error.message)));
    if (page !== current) return;
    if (drawn) {
      frame(drawn);
      page.view?.drawn?.(app.querySelector("main"));
    }
    if (page.stale) await new Promise(resume => setTimeout(resume, Math.max(performance.now() - began, 40)));
  } while (page.stale);
  page.drawing = false;
}

function showConnection(up) {
  if (connected === up) return;
  connected = up;
  app.querySelector(".connection")?.replaceChildren(pulse());
}

/** A tab that nobody sees holds no connection. */
function listen() {
  const wanted = signedIn() && !document.hidden;
  if (wanted === Boolean(listening)) return;
  listening?.abort();
  listening = wanted ? new AbortController() : null;
  if (!wanted) return;
  follow(listening.signal, {
    onLost: () => showConnection(false),
    onChange(event) {
      banner = event.banner;
      showConnection(true);
      if (current) draw(current);
    },
  });
}

async function navigate() {
  let problem;
  const code = location.hash.match(/^#code=(.*)/)?.[1];
  if (code !== undefined) {
    history.replaceState(null, "", "/#/overview");
    await signIn(code).catch(() => { problem = "That link has been used, or is more than ten minutes old."; });
  }
  listen();
  if (!signedIn()) {
    current = null;
    document.title = "Sign in · Roost";
    return patch(app, [signInPage(problem, navigate)]);
  }
  const [place, search] = location.hash.slice(2).split("?");
  const [asked, ...path] = place.split("/");
  const name = Object.hasOwn(pages, asked) ? asked : "overview";
  const page = current = { name, place };
  page.render = async () => {
    page.view ??= (await import(`./pages/${name}.js`)).default({
      path: path.map(decodeURIComponent), query: Object.fromEntries(new URLSearchParams(search)), refresh: () => current && draw(current),
    });
    return page.view();
  };
  document.title = `${pages[name]} · Roost`;
  draw(page);
}

addEventListener("hashchange", navigate);
addEventListener("storage", navigate);
document.addEventListener("visibilitychange", listen);
navigate();
