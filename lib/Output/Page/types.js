// The shapes of the JSON, for the type checker. Not part of the page.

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
 *   edits?: Edit[], note?: string, advice?: string, budget_met?: boolean, refusals?: Refusal[],
 *   nearest_miss?: Alternative, cap_alone?: Alternative, within_reach?: Alternative}} Outcome
 * @typedef {{summary: string, after: Figures, advice?: string}} Alternative
 * @typedef {{output: string, speedup?: number}} RunResult
 * @typedef {{replayed: boolean, reason?: string, time_us: number, after?: RunResult,
 *   compiler_only?: RunResult, tried: (Figures & {output: string, rough_speedup?: number})[]}} Replay
 * @typedef {Chain & {registers: number[], instruction: string, next_use: Chain,
 *   inferred: {kind: string, name: string, wide: boolean, loop_invariant: boolean}}} Value
 * @typedef {Chain & {live: number, offset: number, function?: string, in_loop: boolean,
 *   values: Value[],
 *   inferred: {kinds: Record<string, number>, wide: number, loop_invariant: number}}} Peak
 * @typedef {{file: string, line: number, live: number, peak: boolean, spill_stores: number,
 *   spill_loads: number}} LineUse
 * @typedef {{name: string, file: string, line: number, last_line: number}} Span
 * @typedef {Chain & {offset: number, text: string, live: number}} Instruction
 * @typedef {{summary: string, peak: Peak | null, no_live_ranges?: string, notes: string[], lines: LineUse[],
 *   functions: Span[], sass?: Instruction[], registers_with_line_info: number,
 *   spills_inferred: boolean, search?: Outcome,
 *   stack_causes: (Place & {name: string, bytes: number, reason: string})[],
 *   hidden_costs: (Place & {message: string, remedy: string})[],
 *   staircases: {block_size: number, steps: Step[]}[]}} Explained
 * @typedef {Figures & Outcome & {signature: string, arch: string, file: string, line: number,
 *   block_size: number, block_size_known: boolean, block_size_basis: string,
 *   spill_cause?: string, small_grid?: string,
 *   before?: Figures | null, steps?: Step[], replay?: Replay}} Kernel
 * @typedef {{line: number, changed: boolean, parts: string[]} | null} DiffSide
 * @typedef {{file: string, hunks: {old: DiffSide, new: DiffSide}[][]}} Diff
 * @typedef {Node | string | number | false | null | undefined} Child
 * @typedef {Record<string, string | number>} Attributes
 * @typedef {{x: number, y: number, kind: string, title: string, label?: string}} Point
 */
