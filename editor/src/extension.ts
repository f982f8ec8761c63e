import type { ExtensionContext } from "vscode";

import type { Host } from "./host";

type Feature = (context: ExtensionContext, host: Host) => void;

export const FEATURES: Record<string, Feature> = {};
