import * as vscode from "vscode";
import { ApiError } from "../host";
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
};

export function problem(code: string, message: string, help: string): Problem {
  return { message, help, ...IN_THE_EDITOR[code] };
}

export function problemOf(error: unknown): Problem {
  if (error instanceof ApiError) return problem(error.code, error.message, error.help);
  const message = error instanceof Error ? error.message : String(error);
  return { message, help: "", remedy: "log" };
}

export function sentence({ message, help }: Problem): string {
  return help ? `${message.replace(/\.$/, "")}. ${help[0]?.toUpperCase()}${help.slice(1)}` : message;
}

/** Notifications turn `[text](command:…)` into a link, and a path or a service's words can hold one. */
export function unlinked(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

export async function showProblem(found: Problem): Promise<void> {
  const remedy = found.remedy && REMEDIES[found.remedy];
  const buttons = remedy ? [remedy.title] : [];
  const pressed = await vscode.window.showErrorMessage(unlinked(sentence(found)), ...buttons);
  if (pressed && remedy) await vscode.commands.executeCommand(remedy.command, ...remedy.arguments);
}
