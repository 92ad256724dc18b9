// Text reaches the page only through these and `textContent`, and so is never read as markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {string} outline @param {string} className */
export function svgPath(outline, className) {
  const path = document.createElementNS('http://www.w3.org/2000/svg', 'path');
  path.setAttribute('d', outline);
  path.setAttribute('class', className);
  return path;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {HTMLElement} target @param {Record<string, number>} lengths In CSS pixels. */
export function setLengths(target, lengths) {
  for (const [name, length] of Object.entries(lengths)) target.style.setProperty(name, `${length}px`);
}

/** @param {'error' | 'warning'} kind @param {string} message */
export function remarkBox(kind, message) {
  return element('p', { className: `remark ${kind}` }, message);
}

/** Resolves once the browser has drawn what was changed. */
export function painted() {
  return new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}
