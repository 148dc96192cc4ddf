// Occupancy and speed against registers.

import { card, html, svg } from "./elements.js";
import { describe, percent } from "./words.js";

/**
 * Round numbers from 0 to at least `most`.
 * @param {number} most
 */
export function ticksTo(most) {
  const power = 10 ** Math.floor(Math.log10(most / 5));
  const step = power * ([1, 2, 5].find((factor) => factor * power * 6 >= most) ?? 10);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, index) => Number((index * step).toPrecision(6)));
}

export class Plot {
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
export function namedBuilds(kernel, outcome) {
  /** @type {{kind: string, label: string, used: Figures, ran?: RunResult}[]} */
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
export function staircaseCard(kernel, outcome) {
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
export function candidatesCard(kernel, outcome) {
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
