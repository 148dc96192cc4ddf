"""Prints the figures of the results benchmark as Markdown."""

import statistics
from collections import Counter

from gpu_verdicts import WRONG
from replay_client import Json

VERDICTS = ("same", "contraction", "differs", "undecided", "crashed")
DECIDED = VERDICTS[:3]
MOST_COUNTED_MUTANTS = 25


def counted_mutants(kernel: Json) -> list[Json]:
    wrong = [each for each in kernel.get("mutants", []) if each["gpu"] in WRONG]
    return wrong[:MOST_COUNTED_MUTANTS]


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.1%})"


def cross_table(heading: str, pairs: list[tuple[str, str]]) -> list[str]:
    """Counts the check's verdicts, the second of each pair, by the first."""
    counts = Counter(pairs)
    rows = [[heading, *VERDICTS], ["---"] * (1 + len(VERDICTS))]
    for name in sorted({first for first, _ in pairs}):
        rows.append([name, *(str(counts[name, each]) for each in VERDICTS)])
    totals = Counter(verdict for _, verdict in pairs)
    rows.append(["all", *(str(totals[each]) for each in VERDICTS)])
    return ["", *(f"| {' | '.join(row)} |" for row in rows), ""]


def patch_figures(kernels: list[Json]) -> list[str]:
    decided = sum(each["check"]["name"] in DECIDED for each in kernels)
    programs = {each["program"] for each in kernels}
    lines = [
        "## Patches\n",
        f"Decided: {share(decided, len(kernels))}, from {len(programs)} programs.",
        f"Peak memory: {max(each['check']['mebibytes'] for each in kernels):.0f} MiB.",
    ]
    if ratios := [
        each["check"]["seconds"] / each["nvcc_seconds"]
        for each in kernels
        if "nvcc_seconds" in each and each["check"]["name"] != "crashed"
    ]:
        lines.append(
            "Processor time of a kernel's check over that of `nvcc -c`: "
            f"median {statistics.median(ratios):.2f}, most {max(ratios):.2f}."
        )
    pairs = [
        (e.get("gpu", "unknown").split(":")[0], e["check"]["name"]) for e in kernels
    ]
    known = [(gpu, cpu) for gpu, cpu in pairs if gpu != "unknown" and cpu in DECIDED]
    if known:
        agreed = sum(gpu.replace("faults", "differs") == cpu for gpu, cpu in known)
        lines.append(f"The GPU's verdict is the check's: {share(agreed, len(known))}.")
    lines += cross_table("on the GPU", pairs)
    for each, (gpu, cpu) in zip(kernels, pairs, strict=True):
        name = f"{each['folder']} `{each['kernel']}`"
        lines.append(f"- {cpu} (GPU: {gpu}) {name}: {each['check']['detail']}")
    return [*lines, ""]


def mutant_figures(kernels: list[Json]) -> list[str]:
    checked = [(k, m) for k in kernels for m in counted_mutants(k) if "check" in m]
    if not checked:
        return []
    tried = Counter(each["gpu"] for k in kernels for each in k.get("mutants", []))
    caught = sum(each["check"]["name"] == "differs" for _, each in checked)
    mutated = {(each["folder"], each["kernel"]) for each, _ in checked}
    programs = {each["program"] for each, _ in checked}
    lines = [
        "## Mutants\n",
        f"On the GPU: {'; '.join(f'{n} {name}' for name, n in tried.most_common())}.",
        f"Caught: {share(caught, len(checked))}.",
        f"They come from {len(mutated)} kernels of {len(programs)} programs.",
        *cross_table(
            "kind", [(m["change"]["kind"], m["check"]["name"]) for _, m in checked]
        ),
        # Where the patch itself is said to differ, catching a mutant shows little.
        *cross_table(
            "verdict on the patch",
            [
                (k.get("check", {}).get("name", "none"), m["check"]["name"])
                for k, m in checked
            ],
        ),
    ]
    for kernel, each in checked:
        change, verdict = each["change"], each["check"]["name"]
        if verdict in ("same", "contraction"):
            lines.append(
                f"- {verdict}: {kernel['folder']} `{kernel['kernel']}`, line "
                f"{change['line'] + 1}: `{change['old']}` to `{change['new']}`"
            )
    return lines


def summary(kernels: list[Json]) -> str:
    checked = [each for each in kernels if "check" in each]
    lines = patch_figures(checked) if checked else []
    return "\n".join(lines + mutant_figures(kernels))
