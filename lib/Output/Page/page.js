// Sorts and filters the table, and draws the chosen kernel from the JSON in the
// page. Whatever comes from the user's files goes in as text, never as markup.

/**
 * @typedef {{file: string | null, line: number | null}} Place
 * @typedef {Place & {called_from: Place[]}} Chain
 * @typedef {{registers: number, occupancy: number}} Step
 * @typedef {{registers: number, spill_stores: number, spill_loads: number, stack: number,
 *   shared: number, occupancy: number | null,
 *   next_step?: Step & {registers_to_save: number} | null}} Figures
 * @typedef {{pass: string, summary: string, without: Figures | null, with: Figures}} Edit
 * @typedef {Place & {pass: string, reason: string}} Refusal
 * @typedef {{after?: Figures | null, compiler_only?: Figures & {annotation: string},
 *   edits?: Edit[], note?: string, budget_met?: boolean, refusals?: Refusal[]}} Outcome
 * @typedef {{output: string, speedup?: number}} Judgement
 * @typedef {{replayed: boolean, reason?: string, time_us: number, after?: Judgement,
 *   compiler_only?: Judgement, tried: (Figures & {output: string, rough_speedup?: number})[]}} Replay
 * @typedef {Chain & {registers: number[], instruction: string, next_use: Chain,
 *   inferred: {kind: string, name: string, wide: boolean, loop_invariant: boolean}}} Value
 * @typedef {Chain & {live: number, offset: number, function?: string, in_loop: boolean,
 *   values: Value[],
 *   inferred: {kinds: Record<string, number>, wide: number, loop_invariant: number}}} Peak
 * @typedef {{file: string, line: number, live: number, peak: boolean, spill_stores: number,
 *   spill_loads: number}} LineUse
 * @typedef {{name: string, file: string, line: number, last_line: number}} Span
 * @typedef {Chain & {offset: number, text: string, live: number}} Instruction
 * @typedef {{peak: Peak | null, no_live_ranges?: string, notes: string[], lines: LineUse[],
 *   functions: Span[], sass?: Instruction[], registers_with_line_info: number,
 *   spills_inferred: boolean, search?: Outcome,
 *   stack_causes: (Place & {name: string, bytes: number, reason: string})[],
 *   hidden_costs: (Place & {message: string})[],
 *   staircases: {block_size: number, steps: Step[]}[]}} Explained
 * @typedef {Figures & Outcome & {signature: string, arch: string, file: string, line: number,
 *   block_size: number, block_size_known: boolean, block_size_basis: string,
 *   before?: Figures | null, steps?: Step[], replay?: Replay}} Kernel
 * @typedef {{line: number, changed: boolean, parts: string[]} | null} DiffSide
 * @typedef {{file: string, hunks: {old: DiffSide, new: DiffSide}[][]}} Diff
 * @typedef {Node | string | number | false | null | undefined} Child
 * @typedef {Record<string, string | number>} Attributes
 * @typedef {{x: number, y: number, kind: string, title: string, label?: string}} Point
 */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{kernels: (Kernel | Kernel & Explained)[], refusals?: Refusal[]}} */
const report = JSON.parse(byId("report").textContent);
/** @type {{sources: Record<string, Record<number, string>>, diffs: Diff[]}} */
const texts = JSON.parse(byId("texts").textContent);

// Elements

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children)
    if (child || child === 0) element.append(child instanceof Node ? child : String(child));
  return element;
}

/** @type {(tag: string, attributes?: Attributes, children?: Child[]) => HTMLElement} */
const html = (tag, attributes = {}, children = []) =>
  fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, children?: Child[]) => Element} */
const svg = (tag, attributes = {}, children = []) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(name: string, title: string, basis: string, body: Child[]) => HTMLElement} */
const card = (name, title, basis, body) =>
  html("div", { class: `card ${name}` }, [
    html("h3", {}, [title, html("small", {}, [basis])]),
    ...body,
  ]);

/** @type {(heads: string[], rows: Child[][]) => HTMLElement} */
function table(heads, rows) {
  const isNumeric = heads.map((_, column) => rows.some((cells) => typeof cells[column] === "number"));
  /** @type {(tag: string, cells: Child[]) => HTMLElement} */
  const row = (tag, cells) =>
    html("tr", {}, cells.map((cell, column) => html(tag, isNumeric[column] ? { class: "number" } : {}, [cell])));
  return html("div", { class: "scroller" }, [
    html("table", {}, [row("th", heads), ...rows.map((cells) => row("td", cells))]),
  ]);
}

// Words

/** @param {number | null} fraction */
const percent = (fraction) => (fraction === null ? "unknown" : `${Math.round(100 * fraction)}%`);

/** @param {Figures} used */
const describe = (used) =>
  `${used.registers} registers, ${used.spill_stores} B spill stores, ${used.stack} B stack, ` +
  `${used.shared} B shared, occupancy ${percent(used.occupancy)}`;

/** @param {Place} place */
const keyOf = (place) => `${place.file}:${place.line}`;

/** @param {Place} place */
function revealLine(place) {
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
function placeOf(chain, home) {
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

// Plots

/**
 * Round numbers from 0 to at least `most`.
 * @param {number} most
 */
function ticksTo(most) {
  const power = 10 ** Math.floor(Math.log10(most / 5));
  const step = power * ([1, 2, 5].find((factor) => factor * power * 6 >= most) ?? 10);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, index) => Number((index * step).toPrecision(6)));
}

class Plot {
  static width = 620;
  static height = 220;
  static margin = { left: 44, right: 14, top: 20, bottom: 34 };

  /**
   * @param {string} xTitle
   * @param {number} xMost
   * @param {string} yTitle
   * @param {number[]} yTicks
   */
  constructor(xTitle, xMost, yTitle, yTicks) {
    const { width, height, margin } = Plot;
    this.xMost = xMost;
    this.yMost = Math.max(...yTicks);
    this.element = svg("svg", {
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": `${yTitle} against ${xTitle}`,
    });
    for (const tick of yTicks) {
      this.addLevel(tick, "grid");
      this.addText(margin.left - 6, this.y(tick) + 4, "end", tick);
    }
    this.addText(width / 2, height - 3, "middle", xTitle);
    this.addText(2, 10, "start", yTitle);
  }

  /** @param {number} value */
  x(value) {
    return Plot.margin.left + (value / this.xMost) * (Plot.width - Plot.margin.left - Plot.margin.right);
  }

  /** @param {number} value */
  y(value) {
    const bottom = Plot.height - Plot.margin.bottom;
    return bottom - (value / this.yMost) * (bottom - Plot.margin.top);
  }

  /** @type {(x: number, y: number, anchor: string, text: Child, kind?: string) => void} */
  addText(x, y, anchor, text, kind = "") {
    this.element.append(svg("text", { x, y, "text-anchor": anchor, class: kind }, [text]));
  }

  /** @type {(value: number, kind: string) => void} */
  addLevel(value, kind) {
    const y = this.y(value);
    this.element.append(svg("line", { class: kind, x1: this.x(0), x2: this.x(this.xMost), y1: y, y2: y }));
  }

  /**
   * Labels the x axis, less what would collide.
   * @param {[number, Child][]} ticks From left to right.
   */
  addTicks(ticks) {
    let last = -Infinity;
    for (const [value, text] of ticks)
      if (value <= this.xMost && this.x(value) - last >= 8 * String(text).length + 4)
        this.addText((last = this.x(value)), this.y(0) + 14, "middle", text);
  }

  /** @param {Point[]} points */
  addPoints(points) {
    /** @type {{x: number, y: number}[]} */
    const labels = [];
    for (const point of points) {
      const [x, y] = [this.x(point.x), this.y(point.y)];
      const shape = { class: `point ${point.kind}`, cx: x, cy: y, r: point.label ? 5.5 : 3.5 };
      this.element.append(svg("circle", shape, [svg("title", {}, [point.title])]));
      if (!point.label) continue;
      const onLeft = x > Plot.width - 150;
      const at = { x: x + (onLeft ? -8 : 8), y: y - 7 };
      while (labels.some((other) => Math.abs(other.x - at.x) < 130 && Math.abs(other.y - at.y) < 13)) at.y += 20;
      labels.push(at);
      this.addText(at.x, at.y, onLeft ? "end" : "start", point.label, "label");
    }
  }
}

/**
 * The builds of a kernel that have a name.
 * @param {Kernel} kernel
 * @param {Outcome} outcome
 */
function namedBuilds(kernel, outcome) {
  /** @type {{kind: string, label: string, used: Figures, ran?: Judgement}[]} */
  const builds = [
    { kind: "now", label: "as written", used: kernel.before ?? kernel, ran: { output: "identical", speedup: 1 } },
  ];
  if (outcome.compiler_only?.annotation)
    builds.push({ kind: "cap", label: "compiler only", used: outcome.compiler_only, ran: kernel.replay?.compiler_only });
  if (outcome.after && outcome.edits?.length)
    builds.push({ kind: "after", label: "with the patch", used: outcome.after, ran: kernel.replay?.after });
  return builds;
}

/**
 * @param {Step[]} steps From the most registers to the fewest.
 * @param {Point[]} points
 */
function drawStaircase(steps, points) {
  const used = Math.max(...points.map((point) => point.x));
  const most = Math.max(used + 2, Math.min(steps[0]?.registers ?? 0, 2 * used + 16));
  const plot = new Plot("registers", most, "occupancy, %", [0, 25, 50, 75, 100]);
  const rising = steps.toReversed();
  const path = rising.map(
    (step, index) =>
      `${index ? "V" : `M${plot.x(0)} `}${plot.y(100 * step.occupancy)}H${plot.x(Math.min(step.registers, most))}`,
  );
  const hidden = rising.findIndex((step) => step.registers >= most);
  plot.element.append(svg("path", { class: "stairs", d: path.slice(0, hidden + 1 || undefined).join("") }));
  plot.addTicks(rising.map((step) => [step.registers, step.registers]));
  plot.addPoints(points);
  return plot.element;
}

/** @type {(kernel: Kernel | Kernel & Explained, outcome: Outcome) => Child} */
function staircaseCard(kernel, outcome) {
  const staircases =
    "staircases" in kernel ? kernel.staircases : [{ block_size: kernel.block_size, steps: kernel.steps ?? [] }];
  if ((kernel.before ?? kernel).occupancy === null) return null;
  const holder = html("div");
  /** @param {number} threads */
  const draw = (threads) => {
    const steps = staircases.find((each) => each.block_size === threads)?.steps ?? [];
    // The other builds were measured at the kernel's own block size only.
    const builds = namedBuilds(kernel, threads === kernel.block_size ? outcome : {});
    const points = builds.map(({ kind, label, used }) => {
      const fraction =
        threads === kernel.block_size ? used.occupancy : steps.findLast((step) => step.registers >= used.registers)?.occupancy;
      const title = `${used.registers} registers, occupancy ${percent(fraction ?? 0)}`;
      return { kind, title, x: used.registers, y: 100 * (fraction ?? 0), label: `${label}: ${used.registers}` };
    });
    holder.replaceChildren(drawStaircase(steps, points));
  };
  draw(kernel.block_size);
  const result = card("staircase", "Occupancy", "calculated", [holder]);
  if (staircases.length > 1) {
    const options = staircases.map(({ block_size: threads }) => html("option", { value: threads }, [`${threads} threads`]));
    const choice = /** @type {HTMLSelectElement} */ (html("select", { "aria-label": "Block size" }, options));
    choice.value = String(kernel.block_size);
    choice.addEventListener("change", () => draw(Number(choice.value)));
    result.prepend(choice);
  }
  return result;
}

/** @type {(kernel: Kernel, outcome: Outcome) => Child} */
function candidatesCard(kernel, outcome) {
  const replay = kernel.replay;
  if (!replay) return null;
  if (!replay.replayed) return card("candidates", "Not replayed", "", [replay.reason]);
  const builds = [
    ...replay.tried.map((used) => ({
      used,
      kind: ["differs", "fails"].includes(used.output) ? "wrong" : "tried",
      label: undefined,
      ran: { output: used.output, speedup: used.rough_speedup },
    })),
    ...namedBuilds(kernel, outcome),
  ];
  const points = builds.flatMap(({ used, kind, label, ran }) => {
    if (!ran?.speedup) return [];
    const time = replay.time_us / ran.speedup;
    const title = `${describe(used)}: ${time.toFixed(1)} µs, output ${ran.output}`;
    return [{ kind, title, x: used.registers, y: time, label: label && `${label}: ${time.toFixed(1)} µs` }];
  });
  const xTicks = ticksTo(Math.max(...points.map((point) => point.x)));
  const plot = new Plot("registers", Math.max(...xTicks), "time, µs", ticksTo(Math.max(...points.map((point) => point.y))));
  plot.addTicks(xTicks.map((tick) => [tick, tick]));
  plot.addPoints(points);
  const basis = "measured by replay; small points only briefly; rings changed the output";
  return card("candidates", "Candidates", basis, [plot.element]);
}

// The explanation

/** @param {Span} span */
const linesIn = (span) =>
  Array.from({ length: span.last_line - span.line + 1 }, (_, index) => ({ file: span.file, line: span.line + index }));

/** @type {(kernel: Kernel & Explained, uses: Map<string, LineUse>) => Child} */
function pressureCard(kernel, uses) {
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
function peakCard(kernel, peak) {
  const { kinds, wide, loop_invariant: invariant } = peak.inferred;
  const totals = Object.entries(kinds)
    .filter(([, count]) => count)
    .sort((one, other) => other[1] - one[1])
    .map(([kind, count]) => `${count} ${kind}`);
  const rows = peak.values.map((value) => [
    value.registers.length,
    [value.inferred.kind, value.inferred.wide && "64-bit", value.inferred.loop_invariant && "invariant"]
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
function causeCards(kernel) {
  /** @param {Place} place */
  const at = (place) => placeOf(place, kernel.file);
  const spills = kernel.lines
    .filter((use) => use.spill_stores + use.spill_loads)
    .sort((one, other) => other.spill_stores + other.spill_loads - one.spill_stores - one.spill_loads)
    .map((use) => [at(use), `${use.spill_stores} B`, `${use.spill_loads} B`]);
  const stack = kernel.stack_causes.map((cause) => [at(cause), cause.bytes || "", cause.name, cause.reason]);
  const costs = kernel.hidden_costs.map((cost) => [at(cost), cost.message]);
  return [
    spills.length > 0 &&
      card("spills", "Spills", kernel.spills_inferred ? "inferred" : "measured", [table(["Where", "Stored", "Loaded"], spills)]),
    stack.length > 0 && card("stack", "Stack frame", "inferred", [table(["Where", "Bytes", "Variable", "Why"], stack)]),
    costs.length > 0 && card("costs", "Hidden costs", "found in the PTX; causes inferred", [table(["Where", "Cost"], costs)]),
  ];
}

/** @type {(kernel: Kernel & Explained, peak: Peak, uses: Map<string, LineUse>) => Child} */
function sourceCard(kernel, peak, uses) {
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

// Edits and the patch

/** @type {(refusals: Refusal[], home: string) => Child} */
function refusalList(refusals, home) {
  if (!refusals.length) return null;
  const list = html("details", { class: "refusals" }, [html("summary", {}, [`Refused edits: ${refusals.length}`])]);
  const rows = () => refusals.map((each) => [each.pass, placeOf(each, home), each.reason]);
  list.addEventListener("toggle", () => list.append(table(["Pass", "Where", "Why"], rows())), { once: true });
  return list;
}

/** @type {(kernel: Kernel, outcome: Outcome) => Child} */
function editsCard(kernel, outcome) {
  if (!outcome.edits) return null;
  const builds = namedBuilds(kernel, outcome).map(({ kind, label, used, ran }) => [
    label,
    describe(used),
    kind === "cap" && outcome.compiler_only?.annotation,
    kernel.replay?.replayed && ran?.speedup && `${ran.speedup.toFixed(2)}x, output ${ran.output}`,
  ]);
  const edits = outcome.edits.map((edit) => [
    edit.pass,
    edit.summary,
    edit.without ? describe(edit.without) : "needed by another edit",
  ]);
  return card("edits wide", "Edits", `measured by recompiling${kernel.replay?.replayed ? "" : "; not timed"}`, [
    table(["Build", "Uses", "Annotation", kernel.replay?.replayed ? "Speed-up" : ""], builds),
    edits.length > 0 && table(["Pass", "Edit", "Without it"], edits),
    outcome.note && html("p", {}, [`Note: ${outcome.note}.`]),
    outcome.budget_met === false && html("p", { class: "message error" }, ["The budget is not met."]),
    refusalList(outcome.refusals ?? [], kernel.file),
  ]);
}

/** @param {Diff} diff */
function diffTable(diff) {
  /** @type {(side: DiffSide, name: string, mark: string) => HTMLElement[]} */
  const cells = (side, name, mark) => {
    const kind = `${name} ${side ? (side.changed ? "changed" : "") : "absent"}`;
    const parts = side?.parts.map((part, index) => (index % 2 ? part && html(mark, {}, [part]) : part));
    return [html("td", { class: `line ${kind}` }, [side?.line]), html("td", { class: `text ${kind}` }, parts)];
  };
  const rows = diff.hunks.flatMap((hunk, index) => [
    index > 0 && html("tr", { class: "heading" }, [html("td", { colspan: 4 }, ["⋯"])]),
    ...hunk.map((row) => html("tr", {}, [...cells(row.old, "old", "del"), ...cells(row.new, "new", "ins")])),
  ]);
  const columns = ["line", "", "line", ""].map((kind) => html("col", { class: kind }));
  return html("table", { class: "code diff" }, [html("colgroup", {}, columns), ...rows]);
}

function showPatch() {
  // A file is laid out once it is opened, as there may be hundreds.
  const mostOpen = 5;
  const files = texts.diffs.map((diff, index) => {
    const file = html("details", { class: "card" }, [html("summary", {}, [diff.file])]);
    file.addEventListener("toggle", () => file.append(diffTable(diff)), { once: true });
    file.toggleAttribute("open", index < mostOpen);
    return file;
  });
  fill(byId("patch"), {}, [files.length > 0 && html("h2", {}, ["The patch"]), ...files, refusalList(report.refusals ?? [], "")]);
}

// The table, and the kernel that is chosen in it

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
    html("p", { class: "faint" }, [
      `${kernel.arch}; ${kernel.block_size_known ? "blocks of" : "assuming"} ${kernel.block_size} threads: ${kernel.block_size_basis}. `,
      next && `${next.registers_to_save} fewer registers would reach ${percent(next.occupancy)}.`,
    ]),
    ...notes.map((note) => note && html("p", { class: "message warning" }, [note])),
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
