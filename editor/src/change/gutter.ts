import * as vscode from "vscode";

import type { Host } from "../host";
import { shownLine } from "../unsaved";
import { type Mark, type Marks, marksOf } from "./marks";
import type { Overview } from "./overview";

/** Each mark has a shape of its own, so that colour alone tells nothing. */
const LOOKS: Record<Mark, { shape: string; ruler: string; hover: string }> = {
  uncovered: {
    shape: '<path d="M8 3.5 12.5 8 8 12.5 3.5 8z" fill="#e5484d"/>',
    ruler: "#e5484d99",
    hover: "knockon: this line changed, and no test ran it.",
  },
  stale: {
    shape: '<path d="M8 4.2 11.8 8 8 11.8 4.2 8z" fill="none" stroke="#c98a00" stroke-width="1.4"/>',
    ruler: "#c98a0099",
    hover: "knockon: this line was edited after the tests ran, so its coverage is not known.",
  },
  unmeasured: {
    shape: '<path d="M4.5 8h7" stroke="#c98a00" stroke-width="1.6"/>',
    ruler: "#c98a0099",
    hover: "knockon: this line changed, and no coverage report measures its file.",
  },
};

/** Marks the changed lines that no test is known to run, in every visible editor. */
export class Gutter implements vscode.Disposable {
  private readonly types = (Object.keys(LOOKS) as Mark[]).map((mark) => ({ mark, type: decoration(mark) }));

  constructor(private readonly host: Host) {}

  show(overview: Overview | undefined): void {
    const isOn = vscode.workspace.getConfiguration("knockon", this.host.root).get("gutter", true);
    for (const editor of vscode.window.visibleTextEditors) {
      this.paint(editor, marksOf(isOn ? overview : undefined, this.host.pathOf(editor.document.uri)));
    }
  }

  dispose(): void {
    for (const { type } of this.types) type.dispose();
  }

  private paint(editor: vscode.TextEditor, marks: Marks): void {
    for (const { mark, type } of this.types) {
      const saved = marks[mark].flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, at) => first + at));
      const shown = saved.map((line) => shownLine(editor.document.uri, line)).filter((it) => it.isKept);
      const ranges = shown.map(({ line }) => new vscode.Range(line - 1, 0, line - 1, Number.MAX_SAFE_INTEGER));
      editor.setDecorations(
        type,
        ranges.map((range) => ({ range, hoverMessage: LOOKS[mark].hover })),
      );
    }
  }
}

function decoration(mark: Mark): vscode.TextEditorDecorationType {
  const { shape, ruler } = LOOKS[mark];
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">${shape}</svg>`;
  return vscode.window.createTextEditorDecorationType({
    gutterIconPath: vscode.Uri.parse(`data:image/svg+xml;base64,${Buffer.from(svg).toString("base64")}`),
    gutterIconSize: "contain",
    overviewRulerColor: ruler,
    overviewRulerLane: vscode.OverviewRulerLane.Center,
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
}
