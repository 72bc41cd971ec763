// Elements are made only by `el`, which can add text but never markup. `patch` brings a page up to
// date without disturbing the reader's focus, selection or click.

/**
 * el("a.big.red", { href }, "text", child, [children]). Elements get no event handlers, since
 * `patch` keeps old ones in place of new ones: app.js listens for all.
 * @param {string} selector
 * @param {...Content} contents
 */
export function el(selector, ...contents) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.some(Boolean)) element.classList.add(...classes.filter(Boolean));
  add(element, contents);
  return element;
}

/** @param {HTMLElement} element @param {Content} content */
function add(element, content) {
  if (content === null || content === undefined || content === false || content === "") return;
  if (Array.isArray(content)) return content.forEach((each) => add(element, each));
  if (content instanceof Node) return element.append(content);
  if (typeof content !== "object") return element.append(String(content));
  for (const [name, value] of Object.entries(content)) {
    if (name === "style") Object.assign(element.style, value); // The page's policy forbids the attribute.
    else if (value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
}

/**
 * Two nodes with one key stand for the same thing. A row that can change its place has a
 * `data-key`, so that the link under the reader's finger never turns into another's.
 * @param {Node} node
 */
function keyOf(node) {
  if (!(node instanceof HTMLElement)) return "";
  return `${node.tagName} ${node.dataset.key ?? (node.id || node.classList[0])}`;
}

/** @param {HTMLElement} old @param {HTMLElement} fresh */
function patchAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    const isTheReaders = name === "open" ? !fresh.dataset.fold : name === "tabindex" && old === document.activeElement;
    if (value === old.getAttribute(name) || isTheReaders) continue;
    if (name === "style") old.style.cssText = fresh.style.cssText;
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  if (old instanceof HTMLInputElement && old.value !== old.defaultValue) old.value = old.defaultValue;
}

/** @param {HTMLElement} parent @param {HTMLElement} model */
function patchChildren(parent, model) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const child of [...parent.childNodes].reverse()) {
    const key = keyOf(child);
    if (!spare.get(key)?.push(child)) spare.set(key, [child]);
  }
  const wanted = [...model.childNodes].map((fresh) => {
    const old = spare.get(keyOf(fresh))?.pop();
    if (old instanceof HTMLElement && fresh instanceof HTMLElement) {
      patchAttributes(old, fresh);
      patchChildren(old, fresh);
    } else if (old && old.nodeValue !== fresh.nodeValue) {
      old.nodeValue = fresh.nodeValue;
    }
    return old ?? fresh;
  });
  for (const child of [...spare.values()].flat()) child.remove();
  let next = parent.firstChild;
  for (const child of wanted) {
    if (child === next) next = child.nextSibling;
    else parent.insertBefore(child, next);
  }
}

/** @param {HTMLElement} element */
export function focus(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/**
 * If the element with the focus goes, the nearest one around it that stays gets the focus.
 * @param {HTMLElement} parent
 * @param {Content} contents
 */
export function patch(parent, contents) {
  const around = [];
  for (let each = document.activeElement; each instanceof HTMLElement && parent.contains(each);
    each = each.parentElement) around.push(each);
  patchChildren(parent, el("div", contents));
  const heir = around.find((each) => each.isConnected);
  if (heir && heir !== document.activeElement) focus(heir);
}

/** @param {string} selector Of an element of index.html. */
export const fixed = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
