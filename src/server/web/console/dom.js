// Building the page. Every string goes in as text.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function find(id, kind) {
  const found = document.getElementById(id);
  if (found instanceof kind) return found;
  throw new Error(`the page has no ${kind.name} called ${id}`);
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
export function makeSvg(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * @param {string} id
 * @param {...(Node | string)} children
 */
export function fill(id, ...children) {
  find(id, HTMLElement).replaceChildren(...children);
}

/**
 * @param {string} id
 * @param {() => void} act
 */
export function onClick(id, act) {
  find(id, HTMLButtonElement).addEventListener("click", act);
}

/** @param {unknown} error */
export function showError(error) {
  fill("error", error instanceof Error ? error.message : String(error));
}

export function clearError() {
  fill("error");
}

/**
 * Says what there is to say about the board.
 * @param {string} headline
 * @param {string} [detail]
 * @param {Record<string, string | undefined>} [figures]
 */
export function report(headline, detail = "", figures = {}) {
  fill("headline", headline);
  fill("detail", detail && sentence(detail));
  const pairs = Object.entries(figures).flatMap(([name, value]) =>
    value ? [make("div", {}, make("dt", {}, name), make("dd", {}, value))] : [],
  );
  fill("statistics", ...pairs);
  find("reading", HTMLElement).scrollTop = 0;
}

/**
 * A sentence of the daemon's, with a person's words in place of the names of fields.
 * @param {string} text
 */
export function sentence(text) {
  const plain = text
    .replace(/timeout_ms \((\d+)\)/g, (_, ms) => `the time limit of ${ms / 1000} s`)
    .replace(/rules\[(\d+)\]/g, (_, index) => `rule ${Number(index) + 1}`);
  const startsWithCell = /^r\d+c\d/.test(plain);
  const first = startsWithCell ? plain.charAt(0) : plain.charAt(0).toUpperCase();
  return first + plain.slice(1) + (/[.?]$/.test(plain) ? "" : ".");
}

/**
 * An enum's value in words: "naked single" for TECHNIQUE_NAKED_SINGLE.
 * @param {string} [name]
 */
export function words(name = "") {
  const plain = name.split("_").slice(1).join(" ").toLowerCase();
  return plain
    .replace(/^(x|xy|xyz|bug)\b/, (letters) => letters.toUpperCase())
    .replace(" wing", "-wing");
}

/** @param {string | number} [count] */
export function whole(count = 0) {
  return Math.round(Number(count)).toLocaleString("en");
}
