import * as vscode from "vscode";
import { asApiError } from "../api";
import { plain } from "../notice";
import { type Problem, REMEDIES } from "./reply";

/** The server's help names flags and variables. In the editor these faults have another way out. */
const IN_THE_EDITOR: Record<string, Omit<Problem, "message">> = {
  NO_API_KEY: {
    help: "Set a key and try again. Gemini's come from https://aistudio.google.com/apikey. The editor's agent needs none to write artifacts through save_artifact.",
    remedy: "key",
  },
  MODEL_KEY_REFUSED: { help: "Check the key, or set another.", remedy: "key" },
  NO_MODEL: { help: "Name one in the setting artifacts.gemini.model.", remedy: "settings" },
  MODEL_UNKNOWN: {
    help: "Check the settings artifacts.gemini.model and knockon.modelEndpoint.",
    remedy: "settings",
  },
  MODEL_UNREACHABLE: {
    help: "Check the network and the setting knockon.modelEndpoint.",
    remedy: "settings",
  },
  PROVIDER_CHANGED: {
    help: "Set knockon.provider to openai, or generate it anew to send its source to Google.",
    remedy: "settings",
  },
  SERVER_LOST: { help: "Try again.", remedy: "log" },
};

export function problem(code: string, message: string, help: string): Problem {
  return { message: capital(message), help: capital(help), ...IN_THE_EDITOR[code] };
}

export function problemOf(error: unknown): Problem {
  const { code, message, help } = asApiError(error);
  return problem(code, message, help);
}

export function sentence({ message, help }: Problem): string {
  return help ? `${message.replace(/\.$/, "")}. ${help}` : message;
}

/** The server writes in lower case. A path, or a name such as `knockon.toml`, stays as it is. */
function capital(text: string): string {
  return text.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
}

export async function showProblem(found: Problem): Promise<void> {
  const remedy = found.remedy && REMEDIES[found.remedy];
  const buttons = remedy ? [remedy.title] : [];
  const pressed = await vscode.window.showErrorMessage(plain(sentence(found)), ...buttons);
  if (pressed && remedy) await vscode.commands.executeCommand(remedy.command, ...remedy.arguments);
}
