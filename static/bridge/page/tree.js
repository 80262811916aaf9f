// The page as the user sees it: one tree, across open shadow roots and same-origin frames.

/** @param {Node} node @returns {Element | null} */
export function parentOf(node) {
  const parent = /** @type {any} */ (node.parentNode);
  return node.parentElement ?? parent?.host ?? parent?.defaultView?.frameElement ?? null;
}

/** The element, then each of its ancestors. @param {Element | null} element */
export function* lineage(element) {
  for (; element; element = parentOf(element)) yield element;
}

/** The shadow root or the frame's document that an element shows. @param {Element} element @returns {ShadowRoot | Document | null} */
export function innerRoot(element) {
  return element.shadowRoot ?? /** @type {HTMLIFrameElement} */ (element).contentDocument ?? null;
}

/** @param {Document | ShadowRoot} root @returns {(Document | ShadowRoot)[]} */
export function allRoots(root = document) {
  const inner = [...root.querySelectorAll(":not(kandev-overlay)")].flatMap(
    (element) => innerRoot(element) ?? [],
  );
  return [root, ...inner.flatMap((each) => allRoots(each))];
}

/** @param {string} selector */
export function queryAll(selector, owner = document) {
  return allRoots(owner).flatMap((root) => [...root.querySelectorAll(selector)]);
}

/**
 * Asks each root in turn for an element, going inwards for as long as there is an answer.
 * @param {(root: Document | ShadowRoot) => Element | null | undefined} ask @param {Document | ShadowRoot} root
 * @returns {Element | null}
 */
export function deepest(ask, root = document) {
  const element = ask(root) ?? null;
  const inner = element && innerRoot(element);
  return (inner && inner !== root && deepest(ask, inner)) || element;
}

/** The focused element, unless the focus is on nothing in particular. */
export function focused() {
  const element = deepest((root) => root.activeElement);
  return element?.localName === "body" ? null : element;
}

/** The element that holds a node's place: itself, its parent, or its root's host. @param {Node} node */
export function elementOf(node) {
  const element =
    node.nodeType === Node.ELEMENT_NODE ? node : (parentOf(node) ?? /** @type {ShadowRoot} */ (node).host);
  return /** @type {Element} */ (element);
}

/** @param {Node} node */
export function documentOf(node) {
  return node.ownerDocument ?? /** @type {Document} */ (node);
}

/** The nodes that are drawn inside an element: a shadow root's or a slot's, else its own. @param {Element} element @returns {Node[]} */
export function childrenOf(element) {
  const assigned = /** @type {HTMLSlotElement} */ (element).assignedNodes?.();
  return assigned?.length ? assigned : [...(element.shadowRoot ?? element).childNodes];
}
