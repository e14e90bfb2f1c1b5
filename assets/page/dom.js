// Makes elements, and brings the page up to date with them. Data enters only as text nodes and attributes.

/**
 * @param {string} name A tag, with any classes after dots.
 * @param {Record<string, string | number | boolean | undefined | (() => void)>} attributes
 * @param {...Child} children
 */
function element(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.onclick = value;
    else if (key.startsWith("aria-") ? value !== undefined : value || value === 0)
      node.setAttribute(key, String(value));
  }
  node.classList.add(...classes);
  for (const child of /** @type {Leaf[]} */ (children.flat(4))) if (child) node.append(child);
  return node;
}

/** @param {string} id */
function elementById(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Changes only what differs, so that focus, scrolling and a screen reader's place stay.
 * @param {Element} parent
 * @param {Node[]} wanted
 */
function patchChildren(parent, wanted) {
  const present = [...parent.childNodes];
  wanted.forEach((fresh, i) => {
    const old = present[i];
    if (!old) parent.append(fresh);
    else if (old.nodeName !== fresh.nodeName) old.replaceWith(fresh);
    else if (old instanceof HTMLElement && fresh instanceof HTMLElement) patchElement(old, fresh);
    else if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  });
  for (const old of present.slice(wanted.length)) old.remove();
}

/**
 * @param {HTMLElement} old
 * @param {HTMLElement} fresh
 */
function patchElement(old, fresh) {
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes)
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  old.onclick = fresh.onclick;
  patchChildren(old, [...fresh.childNodes]);
}

/**
 * @param {string} label
 * @param {string} key The one that does the same, or "".
 * @param {() => void} run
 * @param {{kind?: string, gloss?: string, isOn?: boolean, isOff?: boolean, name?: string}} [more]
 */
function button(label, key, run, more = {}) {
  return element(
    "button",
    {
      type: "button",
      class: more.kind,
      onclick: run,
      disabled: more.isOff,
      "aria-pressed": more.isOn,
      "aria-label": more.name,
      "aria-keyshortcuts": key || undefined,
    },
    key && element("kbd", { "aria-hidden": true }, key),
    element("span", {}, element("bdi", {}, label), more.gloss && element("small", {}, more.gloss)),
  );
}

/**
 * @param {string} title
 * @param {...Child} children
 */
function pane(title, ...children) {
  return element(
    "section.pane",
    { "aria-label": title },
    element("h2", {}, title),
    element("div.scroller", { tabindex: 0 }, ...children),
  );
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} name */
function capitalised(name) {
  return name.charAt(0).toUpperCase() + name.slice(1);
}
