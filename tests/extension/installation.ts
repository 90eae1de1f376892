// The extension, laid out in a scratch folder as the role lays it out in a home.

import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, beforeEach } from "node:test";

export const TOKEN = "made-up-token-0123456789abcdef";
export const RELEASE = "0123456789abcdef";

const MEMORY_PROCESS = "memory_process.py";
const source = join(import.meta.dirname, "../../extension/prime");
const scratch = mkdtempSync(join(tmpdir(), "dkg-extension-"));
const state = join(scratch, "a home #1", ".dkg-adapter-prime-agent");

process.env.HOME = scratch;
// No test raises a notification on the real desktop.
process.env.PATH = `${join(import.meta.dirname, "../doubles/no_desktop")}:${process.env.PATH}`;
delete process.env.DBUS_SESSION_BUS_ADDRESS;
delete process.env.XDG_RUNTIME_DIR;

export const paths = {
  home: scratch,
  state,
  dkgHome: join(scratch, ".dkg"),
  config: join(state, "dkg.json"),
  sessions: join(state, "sessions"),
  unsent: join(dirname(state), "dkg-unsent"),
  entry: join(state, "adapter-prime-agent", "index.ts"),
  release: join(state, "releases", RELEASE),
};

export function write(path: string, content: string | object): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
  return path;
}

export function readJson(path: string) {
  return JSON.parse(readFileSync(path, "utf8"));
}

/** Left out unless a test asks for it, since each session then starts a Python. */
export function installRuntime(): void {
  const root = join(source, "../..");
  cpSync(join(source, MEMORY_PROCESS), join(paths.release, MEMORY_PROCESS));
  cpSync(join(root, "extension/launcher"), paths.release, { recursive: true });
  symlinkSync(join(root, "plugins/module_utils/_runtime"), join(paths.release, "dkg_runtime"));
  write(join(paths.release, "python.path"), `${join(root, ".venv/bin/python")}\n`);
}

beforeEach(() => {
  rmSync(scratch, { recursive: true });
  cpSync(source, paths.release, { recursive: true, filter: (path) => !path.endsWith(MEMORY_PROCESS) });
  write(paths.entry, readFileSync(join(source, "loader.ts"), "utf8").replace("__RELEASE__", RELEASE));
  write(paths.config, { bridge_token: TOKEN, dkg_home: paths.dkgHome });
  mkdirSync(paths.sessions);
});

after(() => rmSync(scratch, { recursive: true }));
