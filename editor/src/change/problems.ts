import * as vscode from "vscode";

import type { Host } from "../host";
import { shownLine } from "../unsaved";
import { type Finding, findings } from "./findings";
import type { Overview } from "./overview";

/** Lists failures and their suspects in Problems, each with the offer to find its cause. */
export class Problems implements vscode.Disposable, vscode.CodeActionProvider {
  private readonly collection = vscode.languages.createDiagnosticCollection("knockon");
  private readonly actions = vscode.languages.registerCodeActionsProvider({ scheme: "file" }, this);
  private readonly failureIds = new WeakMap<vscode.Diagnostic, string[]>();
  private readonly commands = new Map<string, vscode.Disposable>();
  private shown = "";

  constructor(private readonly host: Host) {}

  show(overview: Overview | undefined): void {
    const all = (overview ? findings(overview) : []).map((it) => ({
      ...this.moved(it),
      related: it.related.map((place) => this.moved(place)),
    }));
    // To set the same again would close a menu that is open.
    const text = JSON.stringify(all);
    if (text === this.shown) return;
    this.shown = text;
    this.collection.clear();
    // Entries for one file are merged.
    this.collection.set(all.map((it) => [it.path ? this.host.uri(it.path) : this.host.root, [this.diagnostic(it)]]));
  }

  provideCodeActions(_document: vscode.TextDocument, _range: vscode.Range, { diagnostics }: vscode.CodeActionContext): vscode.CodeAction[] {
    const ids = new Set(diagnostics.flatMap((it) => this.failureIds.get(it) ?? []));
    if (ids.size === 0) return [];
    const action = new vscode.CodeAction("Find the Cause", vscode.CodeActionKind.QuickFix);
    action.command = { title: action.title, command: this.commandFor([...ids]) };
    action.diagnostics = diagnostics.filter((it) => this.failureIds.has(it));
    return [action];
  }

  dispose(): void {
    this.collection.dispose();
    this.actions.dispose();
    this.commands.forEach((it) => it.dispose());
  }

  /** The editor forgets an action's arguments while Problems still offers it, so this takes none. */
  private commandFor(failureIds: string[]): string {
    const id = `knockon.findCause.${failureIds.join(".")}`;
    const find = () => vscode.commands.executeCommand("knockon.findCause", failureIds);
    if (!this.commands.has(id)) this.commands.set(id, vscode.commands.registerCommand(id, find));
    return id;
  }

  private moved<Place extends { path: string | null; line: number }>(place: Place): Place {
    return place.path ? { ...place, line: shownLine(this.host.uri(place.path), place.line).line } : place;
  }

  private diagnostic(finding: Finding): vscode.Diagnostic {
    const diagnostic = new vscode.Diagnostic(wholeLine(finding.line), finding.message, severity(finding));
    diagnostic.source = "knockon";
    diagnostic.relatedInformation = finding.related.map(({ path, line, message }) => {
      return new vscode.DiagnosticRelatedInformation(new vscode.Location(this.host.uri(path), wholeLine(line)), message);
    });
    this.failureIds.set(diagnostic, finding.failureIds);
    return diagnostic;
  }
}

function severity({ kind, stale }: Finding): vscode.DiagnosticSeverity {
  if (stale) return vscode.DiagnosticSeverity.Information;
  return kind === "failure" ? vscode.DiagnosticSeverity.Error : vscode.DiagnosticSeverity.Warning;
}

/** Given exactly this end, the editor leaves the indentation out of the underline. */
function wholeLine(line: number): vscode.Range {
  const at = Math.max(line - 1, 0);
  return new vscode.Range(at, 0, at, Number.MAX_VALUE);
}
