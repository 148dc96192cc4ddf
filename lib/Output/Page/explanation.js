// The cards that say where the registers go.

import { texts } from "./data.js";
import { card, html, svg, table } from "./elements.js";
import { keyOf, kindOf, placeOf, revealLine } from "./words.js";
import { Plot, ticksTo } from "./plots.js";

/** @param {Span} span */
const linesIn = (span) =>
  Array.from({ length: span.last_line - span.line + 1 }, (_, index) => ({ file: span.file, line: span.line + index }));

/** @type {(kernel: Kernel & Explained, uses: Map<string, LineUse>) => Child} */
export function pressureCard(kernel, uses) {
  const places = kernel.functions.flatMap(linesIn);
  const allocated = kernel.registers_with_line_info;
  const names = kernel.functions.map((span) => span.name || span.file);
  const along = `lines of ${names.slice(0, 3).join(", then ")}${names.length > 3 ? " and others" : ""}`;
  const plot = new Plot(along, Math.max(places.length, 1), "live registers", ticksTo(allocated));
  const width = plot.x(1) - plot.x(0);
  /** @type {Element[]} */
  const peaks = [];
  places.forEach((place, index) => {
    const use = uses.get(keyOf(place));
    if (!use) return;
    const shape = { x: plot.x(index), y: plot.y(use.live), height: plot.y(0) - plot.y(use.live) };
    const bar = svg(
      "rect",
      { ...shape, width: Math.max(0.85 * width, use.peak ? 2 : 0.5), class: use.peak ? "bar peak" : "bar" },
      [svg("title", {}, [`${keyOf(place)}: ${use.live} live`])],
    );
    bar.addEventListener("click", () => revealLine(place));
    if (use.peak) peaks.push(bar);
    else plot.element.append(bar);
  });
  plot.element.append(...peaks);
  plot.addLevel(allocated, "limit");
  plot.addText(plot.x(0) + 4, plot.y(allocated) - 4, "start", `${allocated} allocated`, "label");
  const every = ticksTo(Math.max(places.length, 6))[1];
  plot.addTicks(places.flatMap(({ line }, index) => (line % every ? [] : [/** @type {[number, Child]} */ ([index + 0.5, line])])));
  return card("pressure", "Pressure along the source", "measured", [plot.element]);
}

/** @type {(kernel: Kernel, peak: Peak) => Child} */
export function peakCard(kernel, peak) {
  const { kinds, wide, loop_invariant: invariant } = peak.inferred;
  const totals = Object.entries(kinds)
    .filter(([, count]) => count)
    .sort((one, other) => other[1] - one[1])
    .map(([kind, count]) => `${count} ${kindOf(kind)}`);
  const rows = peak.values.map((value) => [
    value.registers.length,
    [kindOf(value.inferred.kind), value.inferred.wide && "64-bit", value.inferred.loop_invariant && "invariant"]
      .filter(Boolean)
      .join(", "),
    html("span", { title: value.instruction }, [value.inferred.name]),
    placeOf(value, kernel.file),
    placeOf(value.next_use, kernel.file),
  ]);
  return card("values wide", "What is live at the peak", "lines measured; kinds and names inferred", [
    html("p", {}, [
      `${peak.live} live at `,
      placeOf(peak, kernel.file),
      peak.function && `, in ${peak.function}`,
      `: ${totals.join(", ")}. ${wide} hold halves of 64-bit values`,
      peak.in_loop ? `, and ${invariant} do not change in the loop.` : ".",
    ]),
    table(["Registers", "Kind", "Value", "Produced at", "Next used at"], rows),
  ]);
}

/** @param {Kernel & Explained} kernel */
export function causeCards(kernel) {
  /** @param {Place} place */
  const at = (place) => placeOf(place, kernel.file);
  const spills = kernel.lines
    .filter((use) => use.spill_stores + use.spill_loads)
    .sort((one, other) => other.spill_stores + other.spill_loads - one.spill_stores - one.spill_loads)
    .map((use) => [at(use), `${use.spill_stores} B`, `${use.spill_loads} B`]);
  const stack = kernel.stack_causes.map((cause) => [at(cause), cause.bytes || "", cause.name, cause.reason]);
  const costs = kernel.hidden_costs.map((cost) => [at(cost), cost.message, cost.remedy]);
  return [
    spills.length > 0 &&
      card("spills", "Spills", kernel.spills_inferred ? "inferred" : "measured", [table(["Where", "Stored", "Loaded"], spills)]),
    stack.length > 0 && card("stack", "Stack frame", "inferred", [table(["Where", "Bytes", "Variable", "Why"], stack)]),
    costs.length > 0 &&
      card("costs", "Hidden costs", "found in the PTX; causes inferred", [table(["Where", "Cost", "Remedy"], costs)]),
  ];
}

/** @type {(kernel: Kernel & Explained, peak: Peak, uses: Map<string, LineUse>) => Child} */
export function sourceCard(kernel, peak, uses) {
  /** @type {(attributes: Attributes, live: number | undefined, label: Child, code: Child[]) => HTMLElement} */
  const row = (attributes, live, label, code) =>
    html("tr", attributes, [
      html("td", { class: "live" }, [live]),
      html("td", { class: "gauge" }, [live !== undefined && html("div", { style: `width: ${(100 * live) / peak.live}%` })]),
      html("td", { class: "line" }, [label]),
      html("td", {}, code),
    ]);
  /** @param {string} text */
  const heading = (text) => html("tr", { class: "heading" }, [html("td", { colspan: 4 }, [text])]);
  const instructions = Map.groupBy(kernel.sass ?? [], keyOf);
  /** @param {Place} place */
  const instructionsAt = (place) =>
    (instructions.get(keyOf(place)) ?? []).map(({ offset, live, text }) =>
      row({ class: offset === peak.offset ? "instruction peak" : "instruction" }, live, "", [
        `    ${offset.toString(16).padStart(4, "0")}  ${text}`,
      ]),
    );
  const rows = kernel.functions.flatMap((span) => [
    heading(`${span.name} ${span.file}`),
    ...linesIn(span).flatMap((place) => {
      const use = uses.get(keyOf(place));
      const remarks = [use?.peak && "peak", Boolean(use && use.spill_stores + use.spill_loads) && "spills"];
      return [
        row({ "data-place": keyOf(place), class: use?.peak ? "peak" : "" }, use?.live, place.line, [
          html("span", { class: "text" }, [texts.sources[place.file]?.[place.line]]),
          ...remarks.map((remark) => remark && html("span", { class: "remark" }, [remark])),
        ]),
        ...instructionsAt(place),
      ];
    }),
  ]);
  const unplaced = instructionsAt({ file: null, line: null });
  return card("source wide", "Live registers by line", "measured", [
    html("div", { class: "scroller tall" }, [
      html("table", { class: "code" }, [...rows, unplaced.length > 0 && heading("without a line"), ...unplaced]),
    ]),
  ]);
}
