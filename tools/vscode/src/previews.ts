import * as vscode from "vscode";

export const SCHEME = "regtrim-preview";

/** The parameters of the server's regtrim/preview. */
export interface Preview {
  offer: number;
  title: string;
  files: { uri: string; before: string; after: string }[];
}

function isPreview(tab: vscode.Tab): boolean {
  return tab.input instanceof vscode.TabInputTextDiff && tab.input.modified.scheme === SCHEME;
}

/** Shows one patch at a time in the diff view, with a tab for each of its files. */
export class Previews implements vscode.TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();
  private shown: Preview | undefined;
  private count = 0;

  constructor(private readonly apply: (offer: number) => Promise<void>) {}

  provideTextDocumentContent(uri: vscode.Uri): string | undefined {
    return this.texts.get(uri.toString());
  }

  async show(preview: Preview): Promise<void> {
    await this.close();
    this.shown = preview;
    for (const file of preview.files) {
      const uri = vscode.Uri.parse(file.uri);
      const name = uri.path.slice(uri.path.lastIndexOf("/") + 1);
      const sides = [this.hold(uri, file.before), this.hold(uri, file.after)];
      await vscode.commands.executeCommand("vscode.diff", ...sides, `${name}: regtrim's patch`, {
        preview: false,
      });
    }
    // A notification would take [text](target) in the user's code for a link.
    const message = `${preview.title.replaceAll("](", "] (")}. Not timed.`;
    const choice = await vscode.window.showInformationMessage(message, "Apply", "Discard");
    if (this.shown !== preview) return;
    if (choice === "Apply") await this.applyShown();
    if (choice === "Discard") await this.close();
  }

  async applyShown(): Promise<void> {
    const preview = this.shown;
    await this.close();
    if (!preview) return;
    try {
      await this.apply(preview.offer);
    } catch (problem) {
      const reason = problem instanceof Error ? problem.message : String(problem);
      void vscode.window.showErrorMessage(`regtrim: ${reason}`);
    }
  }

  async close(): Promise<void> {
    this.shown = undefined;
    this.texts.clear();
    const { tabGroups } = vscode.window;
    await tabGroups.close(tabGroups.all.flatMap((group) => group.tabs).filter(isPreview));
  }

  /** The editor keeps a text by its URI, so none is used twice. */
  private hold(file: vscode.Uri, text: string): vscode.Uri {
    const uri = file.with({ scheme: SCHEME, query: String(++this.count) });
    this.texts.set(uri.toString(), text);
    return uri;
  }
}
