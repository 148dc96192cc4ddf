// browse.cjs SCENARIO PAGE [ARGUMENTS]: uses a page in headless Chromium, as a reader would.
// Any script error, request or injected script fails it. Screenshots go beside the page.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const column = (page, number) => page.locator(`#kernels tbody tr:not([hidden]) td:nth-child(${number})`).allTextContents();
const head = (page, name) => page.locator("#kernels th", { hasText: name });
const isSorted = (numbers) => numbers.every((each, index) => !index || numbers[index - 1] <= each);
const brightness = (page) =>
  page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)[0]));

const scenarios = {
  async explain(page, sourceFile) {
    const names = ["gather<60, double>", "gather<8, float>", "lookup"];
    assert.deepEqual(await column(page, 1), names);
    assert.match((await column(page, 2))[0], /^<b>&amp;'.cu:3$/);

    const source = fs.readFileSync(sourceFile, "utf8").split("\n");
    assert.deepEqual(await page.locator(".source .text").allTextContents(), source.slice(2, 9));
    assert.match(await page.locator(".values tr:nth-child(2)").innerText(), /^120\tloaded.*\trow\[\]\tline 6\tline 8$/);
    assert.ok((await page.locator(".source .instruction").count()) > 120);

    const heights = await page.locator(".pressure .bar").evaluateAll((bars) => bars.map((bar) => bar.getBBox().height));
    const peak = await page.locator(".pressure .bar.peak").evaluate((bar) => bar.getBBox().height);
    assert.ok(heights.length > 2 && Math.min(...heights) < peak && peak === Math.max(...heights));
    await page.locator(".values a", { hasText: "line 6" }).last().click();
    assert.equal(await page.locator(".found .line").textContent(), "6");

    const point = page.locator(".staircase .point title");
    assert.match(await point.textContent(), /occupancy (25|13)%/);
    await page.selectOption(".staircase select", "1024");
    assert.match(await point.textContent(), /occupancy 0%/);

    await page.getByRole("link", { name: "lookup" }).click();
    await page.locator("h2", { hasText: "lookup(float*, int)" }).waitFor();
    assert.match(await page.locator(".stack").innerText(), /64\ttable\tit is indexed/);
    assert.match(await page.locator(".costs").innerText(), /printf/);

    assert.ok((await brightness(page)) > 200);
    await page.emulateMedia({ colorScheme: "dark" });
    assert.ok((await brightness(page)) < 50);
    await page.click("#theme");
    assert.ok((await brightness(page)) > 200);
  },

  async fix(page, oldFile, newFile) {
    // Each cell is its file's line, and outside the changed ones the files are the same.
    const unchanged = [];
    for (const [side, file] of [["old", oldFile], ["new", newFile]]) {
      await page.locator(".diff").waitFor();
      const lines = fs.readFileSync(file, "utf8").replace(/^\uFEFF/, "").split(/\r?\n/);
      const cells = await page
        .locator(`.diff .line.${side}:not(.absent)`)
        .evaluateAll((all) => all.map((cell) => [cell.textContent - 1, cell.nextSibling.textContent, cell.matches(".changed")]));
      for (const [index, text] of cells) assert.equal(text, lines[index]);
      const changed = new Set(cells.filter((cell) => cell[2]).map(([index]) => index));
      assert.ok(changed.size > 0);
      unchanged.push(lines.filter((_, index) => !changed.has(index)));
    }
    assert.deepEqual(unchanged[0], unchanged[1]);
    const inserted = await page.locator(".diff ins").allTextContents();
    assert.deepEqual(inserted.map((text) => text.trim()), Array(2).fill("IF_SM90(__launch_bounds__(256, 4))"));
    assert.match((await column(page, 4))[0], /^\d+ → \d+$/);
    assert.equal(await page.locator(".staircase .point.after").count(), 1);
    assert.match(await page.locator(".edits").innerText(), /not timed/);
  },

  async many(page) {
    assert.equal(await page.textContent("#count"), "2000 of 2000 kernels");
    await head(page, "Shared").click();
    const shared = (await column(page, 7)).map(Number);
    assert.ok(shared[0] > 1000 && shared.at(-1) < 100 && isSorted(shared.toReversed()));
    await head(page, "Shared").click();
    assert.ok(isSorted((await column(page, 7)).map(Number)));
    await head(page, "Kernel").click();
    assert.deepEqual((await column(page, 1)).slice(8, 11), ["step<9>", "step<10>", "step<11>"]);
    await page.fill("#filter", "STEP<199 sm_90");
    assert.equal(await page.textContent("#count"), "11 of 2000 kernels");
    await page.locator("#kernels tbody tr:not([hidden])").last().click();
    await page.locator("h2", { hasText: "step<1999>" }).waitFor();
    assert.equal(await page.locator(".stairs").count(), 1);
  },

  async replayed(page) {
    const at = (kind) => page.locator(`.candidates .point.${kind}`).evaluate((point) => ({ x: point.cx.baseVal.value, y: point.cy.baseVal.value }));
    const [written, patched] = [await at("now"), await at("after")];
    assert.ok(patched.x < written.x && patched.y > written.y);
    assert.match(await page.locator(".candidates .point.after title").textContent(), /^32 registers.* 50\.0 µs/);
    assert.match(await page.locator(".candidates .point.wrong title").textContent(), /output differs/);
    assert.equal(await page.locator(".candidates .point.tried").count(), 3);
  },

  async withoutScripts(page) {
    assert.equal((await column(page, 1)).length, 3);
    assert.equal(await page.locator("#detail *").count(), 0);
  },
};

async function main([scenario, file, ...rest]) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu"] });
  try {
    const runsScripts = scenario !== "withoutScripts";
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, javaScriptEnabled: runsScripts });
    const url = pathToFileURL(file).href;
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => problems.push(message.text()));
    page.on("request", (request) => request.url() === url || problems.push(request.url()));
    page.setDefaultTimeout(120_000);
    await page.goto(url);
    await page.screenshot({ path: `${file}.${scenario}.png`, fullPage: true });
    assert.deepEqual(problems, []);
    await scenarios[scenario](page, ...rest);
    assert.deepEqual(problems, []);
    assert.equal(await page.locator("img, b, script:not(body > script)").count(), 0);
    if (runsScripts) assert.equal(await page.evaluate(() => window.injected), undefined);
  } finally {
    await browser.close();
  }
}

main(process.argv.slice(2));
