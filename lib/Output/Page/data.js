// The JSON that the page carries.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{kernels: (Kernel | Kernel & Explained)[], refusals?: Refusal[]}} */
export const report = JSON.parse(byId("report").textContent);
/** @type {{sources: Record<string, Record<number, string>>, diffs: Diff[]}} */
export const texts = JSON.parse(byId("texts").textContent);
