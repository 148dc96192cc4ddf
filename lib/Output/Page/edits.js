// The edits, the refusals and the patch.

import { byId, report, texts } from "./data.js";
import { card, fill, html, table } from "./elements.js";
import { describe, placeOf } from "./words.js";
import { namedBuilds } from "./plots.js";

/** @type {(refusals: Refusal[], home: string) => Child} */
function refusalList(refusals, home) {
  if (!refusals.length) return null;
  const list = html("details", { class: "refusals" }, [html("summary", {}, [`Refused edits: ${refusals.length}`])]);
  const rows = () => refusals.map((each) => [each.pass, placeOf(each, home), each.reason]);
  list.addEventListener("toggle", () => list.append(table(["Pass", "Where", "Why"], rows())), { once: true });
  return list;
}

/** @type {(kernel: Kernel, outcome: Outcome) => Child} */
export function editsCard(kernel, outcome) {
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
  const misses = Object.entries({
    "nearest miss": outcome.nearest_miss,
    "cap alone": outcome.cap_alone,
    "within reach": outcome.within_reach,
  }).flatMap(([label, miss]) => (miss ? [[label, describe(miss.after), miss.summary, miss.advice]] : []));
  return card("edits wide", "Edits", `measured by recompiling${kernel.replay?.replayed ? "" : "; not timed"}`, [
    table(["Build", "Uses", "Annotation", kernel.replay?.replayed ? "Speed-up" : ""], builds),
    edits.length > 0 && table(["Pass", "Edit", "Without it"], edits),
    outcome.note && html("p", {}, [`Note: ${outcome.note}.`]),
    misses.length > 0 && table(["Not taken", "Uses", "Edit", ""], misses),
    outcome.advice && html("p", {}, [`What to try: ${outcome.advice}.`]),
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

export function showPatch() {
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
