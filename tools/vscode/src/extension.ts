import * as vscode from "vscode";
import { ExecuteCommandRequest, LanguageClient } from "vscode-languageclient/node";

import { type Preview, Previews, SCHEME } from "./previews";

let client: LanguageClient | undefined;
/** Starts and stops take turns. */
let lastChange: Promise<void> = Promise.resolve();

async function stop(): Promise<void> {
  const former = client;
  client = undefined;
  if (former?.isRunning()) await former.dispose();
}

async function start(previews: Previews, log: vscode.LogOutputChannel): Promise<void> {
  const settings = vscode.workspace.getConfiguration("regtrim");
  const command = settings.get<string>("path", "regtrim");
  client = new LanguageClient(
    "regtrim",
    { command, args: ["lsp", ...settings.get<string[]>("arguments", [])] },
    {
      // A kernel may be in any header, and the server must see its unsaved text.
      documentSelector: ["cuda-cpp", "cpp", "c"].map((language) => ({ scheme: "file", language })),
      initializationOptions: { preview: true },
      outputChannel: log,
    },
  );
  client.onNotification("regtrim/preview", (preview: Preview) => void previews.show(preview));
  try {
    await client.start();
  } catch {
    void vscode.window.showErrorMessage(
      "regtrim did not start. Check the settings regtrim.path and regtrim.arguments, and its output.",
    );
  }
}

async function apply(offer: number): Promise<void> {
  if (!client) throw new Error("the server is not running");
  await client.sendRequest(ExecuteCommandRequest.type, {
    command: "regtrim.apply",
    arguments: [{ offer }],
  });
}

export function activate(context: vscode.ExtensionContext): Promise<void> {
  const previews = new Previews(apply);
  const log = vscode.window.createOutputChannel("regtrim", { log: true });
  const restart = (): Promise<void> => {
    const change = async (): Promise<void> => {
      // A new server numbers its offers afresh.
      await previews.close();
      await stop();
      await start(previews, log);
    };
    return (lastChange = lastChange.then(change, change));
  };
  context.subscriptions.push(
    log,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, previews),
    vscode.commands.registerCommand("regtrim.restart", restart),
    vscode.commands.registerCommand("regtrim.applyPreview", () => previews.applyShown()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("regtrim")) await restart();
    }),
  );
  return restart();
}

export function deactivate(): Promise<void> {
  return stop();
}
