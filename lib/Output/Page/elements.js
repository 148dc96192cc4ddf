// Builds elements. Whatever comes from the user's files goes in as text, never as markup.

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children)
    if (child || child === 0) element.append(child instanceof Node ? child : String(child));
  return element;
}

/** @type {(tag: string, attributes?: Attributes, children?: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, children = []) =>
  fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, children?: Child[]) => Element} */
export const svg = (tag, attributes = {}, children = []) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(name: string, title: string, basis: string, body: Child[]) => HTMLElement} */
export const card = (name, title, basis, body) =>
  html("div", { class: `card ${name}` }, [
    html("h3", {}, [title, html("small", {}, [basis])]),
    ...body,
  ]);

/** @type {(heads: string[], rows: Child[][]) => HTMLElement} */
export function table(heads, rows) {
  const isNumeric = heads.map((_, column) => rows.some((cells) => typeof cells[column] === "number"));
  /** @type {(tag: string, cells: Child[]) => HTMLElement} */
  const row = (tag, cells) =>
    html("tr", {}, cells.map((cell, column) => html(tag, isNumeric[column] ? { class: "number" } : {}, [cell])));
  return html("div", { class: "scroller" }, [
    html("table", {}, [row("th", heads), ...rows.map((cells) => row("td", cells))]),
  ]);
}
