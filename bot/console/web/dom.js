// Pages are built from elements and text nodes, never from markup, so no text can become anything else.

/** h("a.button", {href}, "Open") makes an element. Children may be nested, and null, false or undefined. */
export const h = (name, ...rest) => build(tag => document.createElement(tag), name, rest);

export const svg = (name, ...rest) => build(tag => document.createElementNS("http://www.w3.org/2000/svg", tag), name, rest);

const absent = value => value === null || value === undefined || value === false;

function build(create, name, children) {
  const [tag, ...classes] = name.split(".");
  const { class: more, style = {}, ...attributes } = children[0]?.constructor === Object ? children.shift() : {};
  const element = create(tag || "div");
  if (more) classes.push(more);
  if (classes.length) element.setAttribute("class", classes.join(" "));
  for (const [property, value] of Object.entries(style)) element.style.setProperty(property, value);
  element.handlers = {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.handlers[key] = element[key] = value;
    else if (!absent(value)) element.setAttribute(key, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity)) if (!absent(child)) element.append(child);
  return element;
}

/** Makes parent's children like these, leaving alone focus, scrolling, what is typed and what is unfolded. */
export function patch(parent, children) {
  const identity = node => `${node.nodeName} ${node.getAttribute?.("data-key") ?? ""}`;
  const spare = Map.groupBy(parent.childNodes, identity);
  const wanted = children.map(child => {
    const old = spare.get(identity(child))?.shift();
    return old ? update(old, child) : child;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  let cursor = parent.firstChild;
  for (const node of wanted) {
    if (node === cursor) cursor = cursor.nextSibling;
    else parent.insertBefore(node, cursor);
  }
}

function update(old, next) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== next.data) old.data = next.data;
    return old;
  }
  for (const name of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (name === "style") old.style.cssText = next.style.cssText; // the content policy forbids setting the attribute
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  for (const key in { ...old.handlers, ...next.handlers }) old[key] = next.handlers[key] ?? null;
  old.handlers = next.handlers;
  patch(old, [...next.childNodes]);
  return old;
}
