// Where this release is installed, and the agent's settings. They are read on each use, so edits need no reload.

import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** This file is <data>/releases/<release>/prime/config.ts. */
export const releaseDir = dirname(dirname(fileURLToPath(import.meta.url)));
export const release = basename(releaseDir);

/** The adapter's folder. The loader says where it is, since a worker's environment may be another shell's. */
export const adapter = { stateDir: "" };

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The JSON object in a text, or an empty one if it holds anything else. */
export function parseObject(text: string): JsonObject {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : {};
  } catch {
    return {};
  }
}

export function readObject(path: string): JsonObject {
  return parseObject(readText(path));
}

/** What opens the bridge: the node's own token and the provisioned one. Read here, so that chat needs no Python. */
export function readTokens(): string[] {
  const { dkg_home, bridge_token } = readObject(join(adapter.stateDir, "dkg.json"));
  const lines = typeof dkg_home === "string" ? readText(join(dkg_home, "auth.token")).split("\n") : [];
  const own = lines.map((line) => line.trim()).find((line) => line && !line.startsWith("#"));
  return [own ?? "", typeof bridge_token === "string" ? bridge_token.trim() : ""].filter(Boolean);
}

/** A file's text, or nothing if it cannot be read. */
export function readText(path: string): string {
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch {
    return "";
  }
}
