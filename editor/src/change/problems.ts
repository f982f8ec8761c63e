import * as vscode from "vscode";

import type { Host } from "../host";
import { type Finding, findings } from "./findings";
import type { Overview } from "./overview";

/** Lists failures and their suspects in Problems. */
export class Problems implements vscode.Disposable {
  private readonly collection = vscode.languages.createDiagnosticCollection("knockon");

  constructor(private readonly host: Host) {}

  show(overview: Overview | undefined): void {
    const all = overview ? findings(overview) : [];
    this.collection.clear();
    // Entries for one file are merged.
    this.collection.set(all.map((it) => [it.path ? this.host.uri(it.path) : this.host.root, [this.diagnostic(it)]]));
  }

  dispose(): void {
    this.collection.dispose();
  }

  private diagnostic(finding: Finding): vscode.Diagnostic {
    const diagnostic = new vscode.Diagnostic(wholeLine(finding.line), finding.message, severity(finding));
    diagnostic.source = "knockon";
    diagnostic.relatedInformation = finding.related.map(({ path, line, message }) => {
      return new vscode.DiagnosticRelatedInformation(new vscode.Location(this.host.uri(path), wholeLine(line)), message);
    });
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
