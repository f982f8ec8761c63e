// `@artifacts` in the editor's own chat.

import * as vscode from "vscode";
import { signalOf } from "../artifacts/generation";
import { problemOf, sentence } from "../artifacts/problem";
import { REMEDIES, type Reply, counted, named, reply, some } from "../artifacts/reply";
import type { Host } from "../host";
import { literal } from "../notice";
import { answer } from "./conversation";
import { pathsOf } from "./target";

/** The editor attaches the visible file and its own instruction files unasked. The ids are those of VS Code 1.114. */
const UNASKED = /^vscode\.(implicit|instructions|prompt)/;

export function participant(host: Host): vscode.ChatRequestHandler {
  return async (request, _history, stream, token) => {
    let result: Reply;
    try {
      const chosen = pathsOf(host, attached(request));
      result = await answer(host, request.prompt, chosen, signalOf(token), (paths) =>
        stream.progress(literal(`Writing about ${some(paths.map(named), 3)}…`)),
      );
    } catch (error) {
      result = reply({ problems: [problemOf(error)] });
    }
    if (!token.isCancellationRequested) render(host, result, stream);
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
    paragraph(`Used ${counted(filesUsed.length, "file")}: ${some(filesUsed, 5)}`);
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
