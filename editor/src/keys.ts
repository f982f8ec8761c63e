/** The model's provider and key. */

import { type ExtensionContext, type LogOutputChannel, window } from "vscode";

import { addCommand } from "./notice";
import { chosen, machineSetting } from "./settings";

// GOOGLE_API_KEY wins over GEMINI_API_KEY, so a stored key wins over either in the environment.
const GEMINI = { label: "Gemini", key: "GOOGLE_API_KEY", address: "GOOGLE_GEMINI_BASE_URL" };
const OPENAI = { label: "the OpenAI-compatible server", key: "OPENAI_API_KEY", address: "OPENAI_BASE_URL" };

export function register(context: ExtensionContext): void {
  addCommand(context, "knockon.setApiKey", async () => {
    const { label, key } = provider();
    const typed = await window.showInputBox({
      title: `API key for ${label}`,
      prompt: "It is kept in the editor's secret storage.",
      password: true,
      ignoreFocusOut: true,
      validateInput: (text) => (/^[!-~]*$/.test(text.trim()) ? undefined : "A key is printable ASCII, with no spaces."),
    });
    if (!typed?.trim()) return;
    await context.secrets.store(key, typed.trim());
    void window.showInformationMessage(`knockon stored the key for ${label}.`);
  });
  addCommand(context, "knockon.clearApiKey", async () => {
    await Promise.all([GEMINI, OPENAI].map(({ key }) => context.secrets.delete(key)));
    void window.showInformationMessage("knockon has no stored key now. One in the environment still applies.");
  });

  if (chosen("artifacts.gemini.apiKey") !== undefined) {
    void window.showWarningMessage(
      "knockon does not use artifacts.gemini.apiKey. Remove it from your settings file, and run knockon: Set API Key.",
    );
  }
}

/** Each provider has a key of its own, so that one never gets the other's. */
export async function modelEnvironment(context: ExtensionContext, log: LogOutputChannel): Promise<Record<string, string>> {
  const { key, address } = provider();
  const wanted = {
    KNOCKON_PROVIDER: machineSetting("provider"),
    [address]: machineSetting("modelEndpoint"),
    // A locked keyring must not cost the answers that need no key.
    [key]: await context.secrets.get(key).then(undefined, (fault) => log.warn(`the stored key cannot be read: ${fault}`)),
  };
  return Object.fromEntries(Object.entries(wanted).flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

function provider(): typeof GEMINI {
  const name = machineSetting("provider") ?? process.env.KNOCKON_PROVIDER;
  return name?.trim().toLowerCase() === "openai" ? OPENAI : GEMINI;
}
