// `@artifacts` in the editor's own chat.

import * as vscode from "vscode";
import { count } from "../../../web/src/components/figures";
import { signalOf } from "../artifacts/generation";
import { sentence } from "../artifacts/problem";
import { REMEDIES, type Reply, listed, reply, some } from "../artifacts/reply";
import type { Host } from "../host";
import { literal } from "../notice";
import { answer } from "./conversation";
import { askTarget } from "./picker";
import { pathsOf, targetOf } from "./target";

/** The editor attaches the visible file and its own instruction files unasked. The ids are those of VS Code 1.114. */
const UNASKED = /^vscode\.(implicit|instructions|prompt)/;

export function participant(host: Host): vscode.ChatRequestHandler {
  return async (request, _history, stream, token) => {
    const result = await answer(host, request.prompt, signalOf(token), async () => {
      const target = await targetOf(host, request.prompt, pathsOf(host, attached(request)));
      const paths = target.paths.length > 0 ? target.paths : await askTarget(host, target, token);
      if (!paths) {
        const help = "Name a path from the workspace's root, or attach the target.";
        return reply({ problems: [{ message: `Nothing was sent: ${target.why}`, help }] });
      }
      stream.progress(literal(`Writing about ${listed(paths)}…`));
      return paths;
    });
    // The editor closes the stream of a cancelled request, and shows this beside it.
    if (token.isCancellationRequested) return { errorDetails: { message: result.cancelled ? result.summary : "Cancelled." } };
    render(host, result, stream);
    return undefined;
  };
}

function attached(request: vscode.ChatRequest): vscode.Uri[] {
  return request.references.flatMap(({ id, value }) => {
    if (UNASKED.test(id)) return [];
    if (value instanceof vscode.Uri) return [value];
    return value instanceof vscode.Location ? [value.uri] : [];
  });
}

function render(host: Host, result: Reply, stream: vscode.ChatResponseStream): void {
  const paragraph = (words: string) => stream.markdown(`${literal(words)}\n\n`);
  if (result.summary) paragraph(result.summary);
  for (const path of result.artifacts) {
    stream.markdown("- ");
    stream.anchor(host.uri(path), path);
    stream.markdown("\n");
  }
  if (result.artifacts.length > 0) stream.markdown("\n");
  for (const path of result.filesUsed) stream.reference(host.uri(path));
  const { filesUsed, filesLeftOut } = result;
  if (filesUsed.length > 0) {
    paragraph(`Used ${count(filesUsed.length, "file")}: ${some(filesUsed, 5)}`);
  }
  if (filesLeftOut.length > 0) {
    const reasons = filesLeftOut.map((it) => `${it.path} (${it.reason})`);
    paragraph(`Left out: ${some(reasons, 5)}`);
  }
  result.notes.forEach(paragraph);
  for (const problem of result.problems) paragraph(sentence(problem));
  for (const remedy of new Set(result.problems.map((it) => it.remedy))) {
    if (remedy) stream.button(REMEDIES[remedy]);
  }
}
