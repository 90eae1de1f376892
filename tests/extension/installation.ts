// The extension, laid out in a scratch folder as the role lays it out in a home.

import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, beforeEach } from "node:test";

export const TOKEN = "made-up-token-0123456789abcdef";
export const RELEASE = "0123456789abcdef";

const source = join(import.meta.dirname, "../../extension");
const scratch = mkdtempSync(join(tmpdir(), "dkg-extension-"));
const state = join(scratch, "a home #1", ".dkg-adapter-prime-agent");

const data = join(scratch, "a home #1", "data");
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
  store: join(scratch, ".local/share/dkg-fleet/store/memory.sqlite"),
  entry: join(state, "adapter-prime-agent", "index.ts"),
  release: join(data, "releases", RELEASE),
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
  for (const name of ["main.py", "run-python.sh"]) cpSync(join(source, name), join(paths.release, name));
  symlinkSync(join(source, "dkg_fleet"), join(paths.release, "dkg_fleet"));
  write(join(paths.release, "python.path"), `${join(source, "../.venv/bin/python")}\n`);
}

beforeEach(() => {
  rmSync(scratch, { recursive: true });
  cpSync(join(source, "prime"), join(paths.release, "prime"), {
    recursive: true,
    filter: (path) => !path.endsWith("skill"),
  });
  write(join(data, "current"), `${RELEASE}\n`);
  write(paths.entry, readFileSync(join(source, "prime/loader.ts"), "utf8").replace("__DATA__", "../../data"));
  write(paths.config, { bridge_token: TOKEN, dkg_home: paths.dkgHome });
  mkdirSync(paths.sessions);
});

after(() => rmSync(scratch, { recursive: true }));
