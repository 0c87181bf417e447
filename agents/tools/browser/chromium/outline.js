// This runs once for each document, in an isolated world. Its value has the functions that package chromium calls.
// A thrown string is a message for the model.
globalThis[Symbol.for("roost")] ??= (() => {
  const longestName = 160;
  const longestAddress = 2000;
  const mostOptions = 20;
  const roomBeforeMain = 1200;
  const roles = new Set([
    "link", "button", "checkbox", "radio", "switch", "tab", "option", "combobox", "textbox", "searchbox",
    "slider", "menuitem", "menuitemcheckbox", "menuitemradio", "treeitem",
  ]);
  const controls = "a[href], button, input, select, textarea, iframe, [role=button], [role=link], [role=treeitem]";
  const picked = { date: "2030-12-31", time: "23:59", "datetime-local": "2030-12-31T23:59", month: "2030-12", week: "2030-W52", color: "#ff0000", range: "5" };

  const refs = new WeakMap();
  const elements = new Map();
  let frames = [];

  const squeeze = text => (text ?? "").replace(/[\s\u200b]+/g, " ").trim();
  const clip = (text, most) => (text.length > most ? text.slice(0, most) + "…" : text);
  const shown = el => el.checkVisibility({ visibilityProperty: true });
  const isToggle = el => el.localName === "input" && (el.type === "checkbox" || el.type === "radio");
  const isField = el => el.matches("input, select, textarea");

  function childrenOf(el) {
    if (el.shadowRoot) return el.shadowRoot.childNodes;
    if (el.localName === "slot" && el.assignedNodes().length) return el.assignedNodes();
    if (el.localName === "details" && !el.open) return el.querySelectorAll(":scope > summary");
    return el.childNodes;
  }

  // textOf is the visible words in an element, without those of the fields in it.
  function textOf(el) {
    let text = "";
    for (const child of childrenOf(el)) {
      if (child instanceof Text) text += child.data;
      if (!(child instanceof Element) || isField(child)) continue;
      const display = getComputedStyle(child).display;
      if (display === "none" || child.matches("script, style, noscript")) continue;
      const words = child.getAttribute("aria-label") ?? child.getAttribute("alt") ?? textOf(child);
      text += display === "inline" && child.localName !== "br" ? words : ` ${words} `;
    }
    return text;
  }

  function kindOf(el, style, inClickable) {
    if (el.localName === "select") return "select";
    if (el.localName === "textarea") return "textbox";
    if (el.localName === "input") {
      if (["submit", "button", "reset", "image"].includes(el.type)) return "button";
      return ["text", "search", "email", "url", "tel"].includes(el.type) ? "textbox" : el.type;
    }
    if (el.isContentEditable) return "textbox";
    if (roles.has(el.getAttribute("role"))) return el.getAttribute("role");
    if (el.matches("a[href]")) return "link";
    if (el.matches("button, summary")) return "button";
    if (inClickable || el.matches("label, body, html")) return "";
    if (style.cursor !== "pointer" && !el.hasAttribute("onclick")) return "";
    const inner = el.querySelector(controls);
    const onlyWraps = inner && squeeze(el.textContent).length <= squeeze(inner.textContent).length + 3;
    return onlyWraps ? "" : "button";
  }

  function nameOf(el) {
    const labelledBy = (el.getAttribute("aria-labelledby") ?? "").split(" ").map(id => el.getRootNode().getElementById(id)?.textContent ?? "");
    const names = [labelledBy.join(" "), el.getAttribute("aria-label")];
    if (isField(el)) {
      names.push([...(el.labels ?? [])].map(textOf).join(" "), el.matches("[type=submit], [type=button], [type=reset]") ? el.value || el.type : "");
    } else if (!el.isContentEditable) {
      names.push(textOf(el));
    }
    for (const attribute of ["placeholder", "title", "alt", "name", "id"]) names.push(el.getAttribute(attribute));
    return names.map(squeeze).find(Boolean) ?? "";
  }

  function optionsOf(select, most) {
    const labels = [...select.options].filter(option => !option.disabled).map(option => clip(squeeze(option.label), 60));
    return labels.slice(0, most).join(" | ") + (labels.length > most ? ` | and ${labels.length - most} more` : "");
  }

  function stateOf(el, kind) {
    const aria = name => el.getAttribute("aria-" + name);
    let state = "";
    if (kind === "select") {
      state = ` = ${JSON.stringify([...el.selectedOptions].map(option => squeeze(option.label)).join(", "))} of ${optionsOf(el, mostOptions)}`;
    } else if (kind === "password") {
      state = el.value ? ` = (${el.value.length} characters)` : "";
    } else if (el.isContentEditable || isField(el) && kind !== "button" && !isToggle(el)) {
      const value = el.isContentEditable ? el.innerText.trim() : el.value;
      state = value ? " = " + JSON.stringify(clip(value, 2000)) : "";
    }
    const flags = {
      checked: isToggle(el) ? el.checked : aria("checked") === "true" || aria("pressed") === "true",
      selected: aria("selected") === "true",
      collapsed: aria("expanded") === "false" || el.matches("details:not([open]) > summary"),
      disabled: el.matches(":disabled") || aria("disabled") === "true",
      required: el.matches(":required") && !el.value,
      ["invalid: " + el.validationMessage]: el.matches(":user-invalid"),
    };
    return state + Object.keys(flags).filter(flag => flags[flag]).map(flag => `, ${flag}`).join("");
  }

  // Writer gathers the lines of one outline. Each has a place: a dialog comes first, and a long menu last.
  class Writer {
    lines = [];
    addresses = {};
    text = "";
    prefix = "";
    anchor = false;
    place = "page";
    target = document.querySelector(":target");

    constructor(nextRef, room, withAddresses) {
      Object.assign(this, { nextRef, room, withAddresses, addressRoom: 4 * room });
    }

    write(text) {
      this.text += text.slice(0, Math.max(this.room, 0));
      this.room -= text.length;
    }

    add(line) {
      this.lines.push({ ...line, place: this.place, anchor: this.anchor });
      this.anchor = false;
    }

    endLine() {
      const text = squeeze(this.text).replace(/^(\| ?)+$/, "");
      this.text = "";
      if (!text) return;
      this.add({ text: this.prefix + text });
      this.prefix = "";
    }

    control(el, kind, name) {
      if (!refs.has(el)) {
        refs.set(el, this.nextRef);
        elements.set(this.nextRef++, new WeakRef(el));
      }
      const address = kind === "link" && typeof el.href === "string" ? el.href : "";
      if (this.withAddresses && address.startsWith("http") && address.length <= longestAddress && this.addressRoom > 0) {
        this.addresses[refs.get(el)] = address;
        this.addressRoom -= address.length;
      }
      const words = clip(name || address.replace(location.origin, ""), longestName);
      this.write(`[${kind} ${refs.get(el)}${words && ": " + words}${stateOf(el, kind)}]`);
    }

    words(text, within) {
      if (!within.pre) return this.write(text.replace(/\s+/g, " "));
      const [first, ...rest] = text.split("\n");
      this.write(first);
      for (const line of rest) {
        this.endLine();
        this.prefix = line.match(/^[ \t]{0,40}/)[0];
        this.write(line);
      }
    }

    node(node, within) {
      if (this.room <= 0) return;
      if (node instanceof Text && !within.muted) this.words(node.data, within);
      if (!(node instanceof Element) || node.matches("script, style, noscript, template, head")) return;
      const style = getComputedStyle(node);
      if (style.display === "none") return;
      const place = this.placeOf(node);
      const block = place !== this.place || node.localName === "br" || !/^(inline|contents|table-cell|ruby)/.test(style.display);
      const separate = () => (within.inRow ? this.write(" ") : this.endLine());
      if (block) separate();
      const outerPlace = this.place;
      this.place = place;
      this.anchor ||= node === this.target;
      this.element(node, style, within);
      if (block) separate();
      if (style.display === "table-cell") this.write(node.nextElementSibling ? " | " : "");
      if (node.matches("pre, li, h1, h2, h3, h4, h5, h6")) this.prefix = "";
      this.place = outerPlace;
    }

    placeOf(el) {
      if (el.matches("dialog[open], [role=dialog], [role=alertdialog]")) return "dialog";
      return this.place === "page" && el.matches("main, [role=main]") ? "main" : this.place;
    }

    element(el, style, outer) {
      const visible = style.visibility === "visible";
      const within = { ...outer, muted: !visible || outer.inLabel, pre: style.whiteSpace.startsWith("pre") && !outer.inRow };
      const kind = visible ? kindOf(el, style, outer.inClickable) : "";
      if (/^h[1-6]$/.test(el.localName)) this.prefix = "#".repeat(el.localName[1]) + " ";
      if (el.localName === "li") this.prefix = "- ";
      if (kind) {
        const name = nameOf(el);
        // A mark such as # or ¶ that links to its own heading says nothing.
        if (kind === "link" && /^[#¶§]$/.test(name) && el.hash) return void (this.anchor ||= el.contains(this.target));
        const isLeaf = isField(el) || el.isContentEditable || name.length <= longestName && !el.querySelector(controls);
        this.control(el, kind, isLeaf ? name : "");
        this.anchor ||= el.contains(this.target);
        if (isLeaf) return;
        within.inClickable = true;
      } else if (el.matches("iframe, frame")) {
        if (!visible || el.clientWidth < 10 || el.clientHeight < 10) return;
        this.endLine();
        return this.add({ frame: frames.push(el) });
      } else if (el.matches("img, svg, canvas, video, audio")) {
        const name = squeeze(el.getAttribute("alt") ?? el.getAttribute("aria-label"));
        if (!within.muted && (name || el.matches("canvas, video"))) this.write(` (${el.localName}${name && ": " + clip(name, longestName)}) `);
        return;
      } else if (el.localName === "label" && el.control && visible) {
        // A label's words stand in its field's name. A styled check box often hides the real one.
        if (isToggle(el.control) && !shown(el.control)) this.control(el.control, el.control.type, nameOf(el.control));
        const named = (shown(el.control) || isToggle(el.control)) && nameOf(el.control).includes(squeeze(textOf(el)));
        within.muted = within.inLabel = named && nameOf(el.control).length <= longestName;
        within.inClickable = true;
      } else if (style.display === "table-row") {
        within.inRow = el.textContent.length < 1000 && !el.querySelector("table, iframe");
      }
      for (const child of childrenOf(el)) this.node(child, within);
    }

    arranged() {
      const dialog = this.lines.filter(line => line.place === "dialog");
      const rest = this.lines.filter(line => line.place !== "dialog");
      const mainStart = rest.findIndex(line => line.place === "main");
      let room = roomBeforeMain;
      const overflow = rest.findIndex(line => (room -= line.text?.length ?? 0) < 0);
      if (overflow >= 0 && overflow < mainStart) {
        const moved = rest.splice(overflow, mainStart - overflow, { text: "(this menu goes on at the end of the outline)" });
        rest.push({ text: "(the rest of the menu)" }, ...moved);
      }
      const lines = dialog.length ? [{ text: "(dialog)" }, ...dialog, { text: "(end of dialog)" }, ...rest] : rest;
      if (this.room <= 0) lines.push({ text: "(the rest is left out: the page is too long)" });
      return lines.map(({ text, frame, anchor }) => ({ text: text?.toWellFormed(), frame, anchor: anchor || undefined }));
    }
  }

  function find(ref) {
    const el = elements.get(ref)?.deref();
    if (!el?.isConnected) throw `element ${ref} has left the page: read it again, and use a number from that outline`;
    return el;
  }

  function usable(ref) {
    const el = find(ref);
    if (el.matches(":disabled")) throw `element ${ref} is disabled`;
    return el;
  }

  // obstacle is what a click at an element would hit instead, if anything.
  function obstacle(el) {
    const box = [...el.getClientRects()].find(box => box.width && box.height);
    if (!box) return document.documentElement;
    const hit = el.getRootNode().elementFromPoint(box.x + box.width / 2, box.y + box.height / 2) ?? document.documentElement;
    const slotted = [...el.querySelectorAll("slot")].length && el.getRootNode().host?.contains(hit);
    return el.contains(hit) || slotted ? null : hit;
  }

  function announce(el) {
    el.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
    el.dispatchEvent(new Event("change", { bubbles: true }));
  }

  function scrollerOf(el) {
    while (el && !(el.scrollHeight > el.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(el).overflowY) && el !== document.body)) {
      el = el.parentElement ?? el.getRootNode().host;
    }
    return el ?? document.scrollingElement;
  }

  function signsOut() {
    const words = /^((log|sign) ?(out|off)|abmelden|ausloggen|(se )?déconne(cter|xion)|cerrar sesión|terminar sessão|uitloggen|выйти|退出登录|登出|ログアウト|로그아웃)$/i;
    const address = /(^|[/=_])(log|sign)[-_]?(out|off)(\.(php|aspx?))?\/?($|[?&])/i;
    return [...document.querySelectorAll("a, button, form, input[type=submit], [role=button], [role=menuitem]")].some(el => {
      const names = [el.textContent, el.getAttribute("aria-label"), el.getAttribute("value")];
      const target = el.getAttribute("href") ?? el.getAttribute("action") ?? "";
      // A manual's link to its page on signing out has other words.
      return names.some(name => words.test(squeeze(name))) || address.test(target) && !el.closest("main, article");
    });
  }

  return {
    outline(nextRef, room, withAddresses) {
      frames = [];
      const writer = new Writer(nextRef, room, withAddresses);
      writer.node(document.documentElement, {});
      writer.endLine();
      const title = clip(squeeze(document.title), longestName).toWellFormed();
      return { title, lines: writer.arranged(), addresses: writer.addresses, nextRef: writer.nextRef, signsOut: signsOut() };
    },

    frame: number => frames[number - 1],

    // reveal scrolls to an element, and returns it or the label through which it can be clicked.
    reveal(ref) {
      const el = usable(ref);
      if (el.localName === "select") throw `element ${ref} is a list: use choose, with one of ${optionsOf(el, 300)}`;
      for (const candidate of [el, ...(el.labels ?? [])]) {
        candidate.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
        if (!obstacle(candidate)) return candidate;
      }
      const cover = obstacle(el);
      if (cover.contains(el)) throw `element ${ref} is not visible: open the menu or section that holds it`;
      throw `element ${ref} is covered by something else, which must be closed first: ${JSON.stringify(clip(squeeze(textOf(cover)), 80))}`;
    },

    focus: ref => usable(ref).focus(),

    takesCredential(ref) {
      const el = usable(ref);
      const name = [nameOf(el), el.name, el.id, el.autocomplete].join(" ").replace(/([a-z])([A-Z])|_/g, "$1 $2");
      const secret = /\b(pass(word|code|phrase)?|pin|t?otp|token|key|code)\b/i.test(name);
      const harmless = /\b(zip|post(al)?|area|country|promo|discount|coupon|search)\b/i.test(name);
      return el.type === "password" || el.maxLength === 1 || secret && !harmless;
    },

    // fill reports whether the text was typed, as opposed to picked.
    fill(ref, text) {
      const el = usable(ref);
      if (el.localName === "select") {
        this.choose(ref, text);
        return false;
      }
      if (isToggle(el)) {
        if (el.checked === /^(false|off|no|0|unchecked|)$/i.test(text)) el.click();
        return false;
      }
      if (el.localName === "input" && el.type in picked) {
        el.value = text;
        if (text && !el.value) throw `element ${ref} takes a value like ${picked[el.type]}`;
        announce(el);
        return false;
      }
      if (!el.matches(":read-write")) throw `element ${ref} takes no text: click it, or type into a textbox`;
      el.focus();
      if (el.getRootNode().activeElement !== el) throw `element ${ref} cannot be reached: a dialog may be in the way`;
      if (el.isContentEditable) getSelection().selectAllChildren(el);
      else el.select();
      document.execCommand(text ? "insertText" : "delete", false, text);
      return true;
    },

    choose(ref, text) {
      const el = usable(ref);
      if (el.localName !== "select") throw `element ${ref} is not a select: click it, and then click one of the options that appear`;
      const wanted = squeeze(text).toLowerCase();
      const options = [...el.options].filter(option => !option.disabled);
      const label = option => squeeze(option.label).toLowerCase();
      const partial = options.filter(option => label(option).includes(wanted));
      const option = options.find(o => label(o) === wanted) ?? options.find(o => o.value === text) ?? (partial.length === 1 && partial[0]);
      if (!option) throw `element ${ref} has no such option. It has: ${optionsOf(el, 300)}`;
      option.selected = !el.multiple || !option.selected;
      announce(el);
    },

    scroll(ref, direction) {
      const start = ref ? find(ref) : document.elementFromPoint(innerWidth / 2, innerHeight / 2);
      if (ref && !direction) return start.scrollIntoView({ block: "center", behavior: "instant" });
      const page = document.scrollingElement;
      const scroller = !ref && page.scrollHeight > innerHeight + 1 ? page : scrollerOf(start);
      const screen = Math.min(scroller.clientHeight, innerHeight) * 0.9;
      const top = { "": screen, down: screen, up: -screen, bottom: scroller.scrollHeight, top: -scroller.scrollHeight }[direction];
      if (typeof top !== "number") throw "give up, down, top or bottom as text";
      scroller.scrollBy({ top, behavior: "instant" });
    },

    save() {
      Object.assign(document.createElementNS("http://www.w3.org/1999/xhtml", "a"), { href: location.href, download: "" }).click();
    },
  };
})();
