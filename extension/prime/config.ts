// Where this release is installed, and the settings beside it. They are read on each use, so edits need no reload.

import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const SHORTEST_SPARE_TOKEN = 16;

const releaseDir = dirname(fileURLToPath(import.meta.url));

/** This file is <stateDir>/releases/<release>/config.ts. A worker's environment may be another shell's. */
export const stateDir = dirname(dirname(releaseDir));
export const release = basename(releaseDir);

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The JSON object in a file, or an empty one if the file is missing or holds anything else. */
export function readObject(path: string): JsonObject {
  try {
    const value: unknown = JSON.parse(readText(path));
    return isObject(value) ? value : {};
  } catch {
    return {};
  }
}

/** dkg.json; empty once the adapter has been removed. */
export function readConfig(): JsonObject {
  return readObject(join(stateDir, "dkg.json"));
}

/** The node's own token, then the provisioned one, as far as they exist. */
export function readTokens({ dkg_home, bridge_token }: JsonObject = readConfig()): string[] {
  return trimmed([nodeTokens(dkg_home)[0], bridge_token]);
}

/** Every token that opens the node or the bridge. Longest first, since one may hold another. */
export function readSecrets({ dkg_home, bridge_token }: JsonObject = readConfig()): string[] {
  // As in the history import: masking a stray short line would damage innocent text.
  const [own, ...others] = nodeTokens(dkg_home);
  const secrets = [own, bridge_token, ...others.filter(({ length }) => length >= SHORTEST_SPARE_TOKEN)];
  return trimmed(secrets).sort((a, b) => b.length - a.length);
}

function nodeTokens(dkgHome: unknown): string[] {
  const lines = typeof dkgHome === "string" ? readText(join(dkgHome, "auth.token")).split("\n") : [];
  return trimmed(lines).filter((line) => !line.startsWith("#"));
}

function trimmed(values: unknown[]): string[] {
  return values.map((value) => (typeof value === "string" ? value.trim() : "")).filter(Boolean);
}

/** A file's text, or nothing if it cannot be read. */
export function readText(path: string): string {
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch {
    return "";
  }
}
