// Starts `toyc --lsp`, and adds commands to run a file and to explore its pipeline.

import { execFile } from "node:child_process";
import { basename, dirname } from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

const settings = () => vscode.workspace.getConfiguration("toy");
const toyc = () => settings().get("path", "toyc");

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const dataFiles = vscode.workspace.createFileSystemWatcher("**/*.{npy,npz,safetensors}");
  context.subscriptions.push(
    dataFiles,
    vscode.commands.registerCommand("toy.run", () => withSavedFile(run)),
    vscode.commands.registerCommand("toy.explore", () => withSavedFile(explore)),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("toy.path")) await startServer(dataFiles);
    }),
  );
  await startServer(dataFiles);
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.dispose();
}

async function startServer(fileEvents: vscode.FileSystemWatcher): Promise<void> {
  await deactivate();
  client = new LanguageClient("toy", "Toy", { command: toyc(), args: ["--lsp"] }, {
    documentSelector: [{ language: "toy" }],
    initializationOptions: () => ({ arguments: settings().get("arguments") }),
    synchronize: { configurationSection: "toy", fileEvents },
  });
  await client.start().catch(() => {
    void vscode.window.showErrorMessage(`Cannot start ${toyc()}. Install toyc, or set toy.path.`);
  });
}

/** Gives `command` the words that name the file and its arguments, and the folder to run in. */
async function withSavedFile(command: (words: string[], cwd: string) => Promise<void>) {
  const document = vscode.window.activeTextEditor?.document;
  if (!document || document.isUntitled || (document.isDirty && !(await document.save()))) {
    void vscode.window.showErrorMessage("Save the file first.");
    return;
  }
  // The setting serves every program of a workspace, but toyc refuses a name that `main` lacks.
  const symbols = await vscode.commands.executeCommand<vscode.DocumentSymbol[] | undefined>(
    "vscode.executeDocumentSymbolProvider",
    document.uri,
  );
  const members = symbols?.find(({ name }) => name === "main")?.children ?? [];
  const bindings = Object.entries(settings().get<Record<string, number | string>>("arguments", {}))
    .filter(([name]) => members.some((it) => it.name === name && it.detail === "parameter"))
    .map(([name, value]) => `${name}=${value}`);
  await command([`./${basename(document.fileName)}`, ...bindings], dirname(document.fileName));
}

async function run(words: string[], cwd: string): Promise<void> {
  const execution = new vscode.ProcessExecution(toyc(), words, { cwd });
  const task = new vscode.Task({ type: "process" }, vscode.TaskScope.Workspace, "Run", "toy", execution);
  task.presentationOptions = { clear: true };
  await vscode.tasks.executeTask(task);
}

async function explore(words: string[], cwd: string): Promise<void> {
  const options = { cwd, maxBuffer: Infinity };
  // A program with errors gets a page too, which shows them.
  const { stdout } = await promisify(execFile)(toyc(), [...words, "-emit=html", "-opt"], options)
    .catch((error: Error & { stdout?: string }) => {
      if (!error.stdout) throw error;
      return { stdout: error.stdout };
    });
  const title = `Explore ${basename(words[0])}`;
  const panel = vscode.window.createWebviewPanel("toy.explorer", title, vscode.ViewColumn.Beside, {
    enableScripts: true,
    retainContextWhenHidden: true,
  });
  panel.webview.html = stdout;
}
