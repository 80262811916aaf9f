// The page's style rules, for the little that computed styles do not tell.

/** @param {Document | ShadowRoot} root */
export function sheetsOf(root) {
  return [...root.styleSheets, ...root.adoptedStyleSheets].filter((sheet) => !sheet.disabled);
}

/**
 * Every rule that applies now, through imports, layers and nesting. A sheet that another origin keeps
 * from scripts is yielded itself.
 * @param {any} group A sheet or a rule. @returns {Generator<any>}
 */
export function* rulesIn(group) {
  if (group.media?.length && !matchMedia(group.media.mediaText).matches) return;
  if (group.constructor.name === "CSSSupportsRule" && !CSS.supports(group.conditionText)) return;
  let rules;
  try {
    rules = (group.styleSheet ?? group).cssRules ?? [];
  } catch {
    yield group.styleSheet ?? group;
    return;
  }
  for (const rule of rules) {
    yield rule;
    yield* rulesIn(rule);
  }
}
