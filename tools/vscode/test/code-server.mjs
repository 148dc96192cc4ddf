// Installs regtrim.vsix in code-server, and uses it in Chromium as a user would.
// Needs regtrim, nvcc, code-server and chromium on PATH. The argument, if any, names a screenshot.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import console from "node:console";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

import { chromium } from "playwright-core";

const extension = path.dirname(import.meta.dirname);
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "regtrim-vscode-"));
const project = path.join(scratch, "project");
const source = path.join(project, "flux.cu");
const screenshot = process.argv[2];
const serverOptions = ["user-data-dir", "extensions-dir", "config"].map(
  (name) => `--${name}=${path.join(scratch, name)}`,
);

function registersByNvcc() {
  const flags = ["-arch=sm_90", "-cubin", "-Xptxas=-v", "-o", path.join(scratch, "flux.cubin")];
  const { stderr } = spawnSync("nvcc", [...flags, source], { encoding: "utf8" });
  return /Used (\d+) registers/.exec(stderr)[1];
}

function prepare() {
  for (const name of ["flux.cu", "check.h"])
    fs.cpSync(path.join(extension, "../../docs/examples", name), path.join(project, name));
  const user = path.join(scratch, "user-data-dir/User");
  fs.mkdirSync(user, { recursive: true });
  const settings = {
    "regtrim.arguments": ["--arch", "sm_90", "--no-auto-search"],
    "security.workspace.trust.startupPrompt": "never",
    "files.autoSave": "off",
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.activityBar.location": "hidden",
    "chat.disableAIFeatures": true,
    "extensions.autoCheckUpdates": false,
    "extensions.ignoreRecommendations": true,
    "editor.minimap.enabled": false,
    "editor.stickyScroll.enabled": false,
    "breadcrumbs.enabled": false,
  };
  fs.writeFileSync(path.join(user, "settings.json"), JSON.stringify(settings));
  const vsix = path.join(extension, "regtrim.vsix");
  execFileSync("code-server", [...serverOptions, "--install-extension", vsix], { env: offline });
}

/** Without a gallery, nothing is asked of the network. VSCODE_CLI keeps a login shell from resetting PATH. */
const offline = { ...process.env, EXTENSIONS_GALLERY: "{}", VSCODE_CLI: "1" };

async function addressOf(server) {
  for await (const line of createInterface(server.stdout)) {
    const address = /listening on (http:\S+)/.exec(line);
    if (address) return address[1];
  }
  throw new Error("code-server did not start");
}

async function runCommand(page, name) {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(`>${name}`);
  await page.locator(".quick-input-list .monaco-list-row", { hasText: name }).first().click();
}

async function scroll(page, height, notches) {
  await page.mouse.move(1200, height);
  for (let turned = 0; turned < notches; turned++) await page.mouse.wheel(0, 120);
}

async function use(page, address) {
  const file = JSON.stringify([["openFile", `vscode-remote://${source}`]]);
  await page.goto(`${address}?folder=${project}&payload=${encodeURIComponent(file)}`);
  const code = page.locator(".view-line", { hasText: "edge_flux" }).first();
  const lensWith = (registers) =>
    page.locator(".codelens-decoration a", { hasText: new RegExp(`^${registers}\\sregisters`) });
  await code.waitFor();

  await runCommand(page, "View: Show Extensions");
  await page.locator(".extensions-list .disabled", { hasText: "regtrim" }).waitFor();
  assert.equal(await page.locator(".codelens-decoration").count(), 0);
  console.log("off while the workspace is untrusted");
  await page.locator(".statusbar-item", { hasText: "Restricted Mode" }).click();
  await page.getByRole("button", { name: /^Trust\b/ }).first().click();
  await page.getByText("You trust this folder").waitFor();
  await page.locator(".monaco-modal-editor-block").getByRole("button", { name: /^Close/ }).first().click();
  await runCommand(page, "View: Toggle Primary Side Bar Visibility");

  const before = registersByNvcc();
  console.log("lens:", await lensWith(before).innerText());
  await page.locator(".view-line", { hasText: /\d+\slive/ }).first().waitFor();
  const original = fs.readFileSync(source, "utf8");
  await lensWith(before).click();
  await page.locator(".monaco-diff-editor .line-insert").first().waitFor({ state: "attached" });
  const offer = page.locator(".notification-toast", { hasText: "registers, occupancy" });
  const title = await offer.locator(".notification-list-item-message").innerText();
  console.log("preview:", title);
  const [, from, promised] = /(\d+) -> (\d+) registers/.exec(title);
  assert.equal(from, before);
  assert.ok(Number(promised) < Number(before));
  assert.equal(await page.locator(".tab.dirty").count(), 0);
  if (screenshot) {
    await runCommand(page, "View: Move Editor into Group Below");
    await page.locator(".codelens-decoration a", { hasText: "->" }).waitFor();
    await scroll(page, 300, 3);
    await scroll(page, 700, 10);
    await sleep(2000);
    await page.screenshot({ path: screenshot });
  }

  await offer.getByRole("button", { name: "Apply" }).click();
  await page.locator(".tab.dirty").waitFor();
  console.log("lens, unsaved:", await lensWith(promised).innerText());
  assert.equal(fs.readFileSync(source, "utf8"), original);
  await runCommand(page, "File: Save All Files");
  await page.locator(".tab.dirty").waitFor({ state: "detached" });
  assert.equal(registersByNvcc(), promised);
  console.log(`nvcc confirms ${promised} registers`);
}

let server, browser, page;
try {
  prepare();
  const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"];
  const place = ["--auth=none", "--bind-addr=127.0.0.1:0"];
  const socket = `--session-socket=${path.join(scratch, "session.sock")}`;
  server = spawn("code-server", [...serverOptions, ...quiet, ...place, socket], {
    env: offline,
    detached: true,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const address = await addressOf(server);
  server.stdout.resume();
  browser = await chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  page = await browser.newPage({ viewport: { width: 1280, height: 1100 }, reducedMotion: "reduce" });
  page.setDefaultTimeout(Number(process.env.REGTRIM_WAIT_SECONDS ?? 600) * 1000);
  await use(page, address);
} catch (problem) {
  if (screenshot) await page?.screenshot({ path: screenshot });
  throw problem;
} finally {
  await browser?.close();
  if (server?.exitCode === null) {
    process.kill(-server.pid);
    await once(server, "exit");
  }
  fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
