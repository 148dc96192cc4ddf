// Figures and places in words.

import { texts } from "./data.js";
import { html } from "./elements.js";

/** @param {number | null} fraction */
export const percent = (fraction) => (fraction === null ? "unknown" : `${Math.round(100 * fraction)}%`);

/** @param {Figures} used */
export const describe = (used) =>
  `${used.registers} registers, ${used.spill_stores} B spill stores, ${used.stack} B stack, ` +
  `${used.shared} B shared, occupancy ${percent(used.occupancy)}`;

/** @param {string} kind */
export const kindOf = (kind) => ({ uniform: "parameter", convention: "stack or call" })[kind] ?? kind;

/** @param {Place} place */
export const keyOf = (place) => `${place.file}:${place.line}`;

/** @param {Place} place */
export function revealLine(place) {
  document.querySelector(".found")?.classList.remove("found");
  const row = document.querySelector(`[data-place="${CSS.escape(keyOf(place))}"]`);
  row?.classList.add("found");
  row?.scrollIntoView({ block: "center" });
}

/**
 * A line, and the calls that it is inlined through. Each links to the source, if that is shown.
 * @param {Place & {called_from?: Place[]}} chain
 * @param {string} home The file that goes without saying.
 */
export function placeOf(chain, home) {
  const parts = [chain, ...(chain.called_from ?? [])].flatMap((place, index) => {
    if (place.file === null || place.line === null) return [];
    const name = place.file === home ? `line ${place.line}` : keyOf(place);
    const link = html("a", { href: "#" }, [name]);
    link.addEventListener("click", (event) => {
      event.preventDefault();
      revealLine(place);
    });
    return [index > 0 && " from ", texts.sources[place.file]?.[place.line] === undefined ? name : link];
  });
  return html("span", {}, parts);
}
