/** The Test Explorer, the tests of a line, and the search for a failure's cause. */

import * as vscode from "vscode";

import { watchChange } from "../change/watch";
import { ApiError, type Host } from "../host";
import { addCommand } from "../notice";
import { CauseFinder, PATCH_SCHEME } from "./cause";
import { hoverProvider, RUN_TESTS_OF_LINE } from "./hover";
import { Results } from "./results";
import { Runs } from "./runs";
import { TestTree } from "./tree";

export function register(context: vscode.ExtensionContext, host: Host): void {
  const controller = vscode.tests.createTestController("knockon", "knockon");
  const [tree, watch, causes] = [new TestTree(controller, host), watchChange(context, host), new CauseFinder(host, () => watchChange(context, host).refresh())];
  const runs = new Runs(controller, new Results(controller, tree, host), watch, host);
  const closing = new vscode.CancellationTokenSource();
  const { Run } = vscode.TestRunProfileKind;
  const affected = controller.createRunProfile("Affected tests", Run, (it, token) => runs.start(it, token, ["--affected"]), true);
  affected.supportsContinuousRun = true;
  controller.createRunProfile("All tests", Run, (it, token) => runs.start(it, token, []), false);
  controller.refreshHandler = () => watch.refresh();

  context.subscriptions.push(
    { dispose: () => closing.cancel() },
    controller,
    watch.onDidAnswer(runs.sync),
    vscode.workspace.onDidOpenTextDocument((document) => tree.locate(document)),
    vscode.workspace.onDidSaveTextDocument((document) => tree.locate(document)),
    vscode.workspace.registerTextDocumentContentProvider(PATCH_SCHEME, causes),
    vscode.languages.registerHoverProvider({ scheme: "file" }, hoverProvider(host)),
  );
  addCommand(context, RUN_TESTS_OF_LINE, async (path, line) => {
    const { tests } = await host.ask("find_tests", { target: `${String(path)}:${Number(line)}` });
    const items = tests.flatMap(({ id }) => tree.items.get(id) ?? []);
    if (items.length === 0) throw new ApiError("NO_TESTS", "no known test runs this line", "run all tests");
    await runs.start(new vscode.TestRunRequest(items, [], affected, false, false), closing.token, []);
  });
  addCommand(context, "knockon.findCause", (about) => {
    const failures = watch.reading.overview?.failures ?? [];
    // Problems passes ids, a test's menu its item, the menu of a message both, and the palette nothing.
    if (about === undefined || Array.isArray(about)) return causes.find((about ?? []).map(String));
    const { id } = (about as { test?: vscode.TestItem }).test ?? (about as vscode.TestItem);
    const isWithin = (item?: vscode.TestItem): boolean => item !== undefined && (item.id === id || isWithin(item.parent));
    const own = failures.filter((it) => isWithin(tree.items.get(it.test_name)));
    if (own.length === 0) throw new ApiError("NO_FAILURE", "that test is not failing", "choose one that is");
    return causes.find(own.map((it) => it.id));
  });
  runs.sync();
}
