// Sorts and filters the table, and draws the kernel that is chosen in it.

import { byId, report } from "./data.js";
import { fill, html } from "./elements.js";
import { keyOf, percent } from "./words.js";
import { candidatesCard, staircaseCard } from "./plots.js";
import { causeCards, peakCard, pressureCard, sourceCard } from "./explanation.js";
import { editsCard, showPatch } from "./edits.js";

const kernelTable = /** @type {HTMLTableElement} */ (byId("kernels"));
const kernelRows = [...kernelTable.tBodies[0].rows];

/** @param {Kernel | Kernel & Explained} kernel */
function cardsOf(kernel) {
  const outcome = "peak" in kernel ? (kernel.search ?? {}) : kernel;
  const plots = [staircaseCard(kernel, outcome), candidatesCard(kernel, outcome)];
  if (!("peak" in kernel)) return [...plots, editsCard(kernel, outcome)];
  const uses = new Map(kernel.lines.map((use) => [keyOf(use), use]));
  return [
    kernel.peak && pressureCard(kernel, uses),
    ...plots,
    kernel.peak && peakCard(kernel, kernel.peak),
    ...causeCards(kernel),
    editsCard(kernel, outcome),
    kernel.peak && sourceCard(kernel, kernel.peak, uses),
  ];
}

function showKernel() {
  const asked = Number(/^#kernel-(\d+)$/.exec(location.hash)?.[1] ?? 0);
  const number = asked < report.kernels.length ? asked : 0;
  const kernel = report.kernels[number];
  if (!kernel) return;
  kernelTable.querySelector("[aria-current]")?.removeAttribute("aria-current");
  kernelRows[number].setAttribute("aria-current", "true");
  kernelRows[number].scrollIntoView({ block: "nearest" });
  const next = (kernel.before ?? kernel).next_step;
  const notes = "peak" in kernel ? [...kernel.notes, kernel.no_live_ranges && `No live ranges: ${kernel.no_live_ranges}`] : [];
  byId("detail").replaceChildren();
  fill(byId("detail"), {}, [
    html("h2", {}, [kernel.signature]),
    "peak" in kernel && html("p", {}, [kernel.summary]),
    html("p", { class: "faint" }, [
      `${kernel.arch}; ${kernel.block_size_known ? "blocks of" : "assuming"} ${kernel.block_size} threads: ${kernel.block_size_basis}. `,
      next && `${next.registers_to_save} fewer registers would reach ${percent(next.occupancy)}.`,
    ]),
    ...[kernel.spill_cause, kernel.small_grid, ...notes].map((note) => note && html("p", { class: "message warning" }, [note])),
    html("div", { class: "cards" }, cardsOf(kernel)),
  ]);
}

/** @param {HTMLTableCellElement} head */
function sortBy(head) {
  const isNumeric = head.classList.contains("number");
  const before = head.getAttribute("aria-sort");
  const descends = before ? before === "ascending" : isNumeric;
  kernelTable.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", descends ? "descending" : "ascending");
  const byText = new Intl.Collator("en", { numeric: true }).compare;
  const keyed = kernelRows.map((row) => {
    const cell = row.cells[head.cellIndex];
    return { row, key: cell.dataset.key ?? cell.textContent };
  });
  const sign = descends ? -1 : 1;
  keyed.sort((one, other) => sign * (isNumeric ? Number(one.key) - Number(other.key) : byText(one.key, other.key)));
  kernelTable.tBodies[0].replaceChildren();
  fill(kernelTable.tBodies[0], {}, keyed.map(({ row }) => row));
}

/** @param {string} query */
function filterBy(query) {
  const words = query.toLowerCase().split(/\s+/);
  for (const [number, row] of kernelRows.entries()) {
    const { signature, file, arch } = report.kernels[number];
    const text = `${signature} ${file} ${arch}`.toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  byId("count").textContent = `${kernelRows.filter((row) => !row.hidden).length} of ${kernelRows.length} kernels`;
}

function switchTheme() {
  const settings = document.documentElement.dataset;
  const isDark = settings.theme ? settings.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  settings.theme = isDark ? "light" : "dark";
}

for (const head of kernelTable.querySelectorAll("th")) head.addEventListener("click", () => sortBy(head));
for (const row of kernelRows) row.addEventListener("click", () => (location.hash = `kernel-${row.dataset.kernel}`));
const filter = /** @type {HTMLInputElement} */ (byId("filter"));
filter.addEventListener("input", () => filterBy(filter.value));
byId("theme").addEventListener("click", switchTheme);
addEventListener("hashchange", showKernel);
byId("theme").hidden = false;
byId("finder").hidden = kernelRows.length < 2;
filterBy("");
showKernel();
showPatch();
