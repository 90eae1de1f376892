// The extension's side of tests/vectors/discovery.json, which the modules' reader passes too.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { paths, RELEASE, readJson, write } from "./installation.ts";
import { loadExtension, type StubSession, startBridge, startSession } from "./stub-host.ts";

const vectors = readJson(join(import.meta.dirname, "../vectors/discovery.json"));
const PIDS: Record<string, number> = { alive: process.pid, dead: spawnSync("true").pid };

function leave(name: string, content: string | object, ageSeconds: number): string {
  const path = write(join(paths.sessions, name), content);
  const time = Date.now() / 1000 - ageSeconds;
  utimesSync(path, time, time);
  return path;
}

test("a session is published only under an id that the node accepts", async (t) => {
  const host = await loadExtension();
  for (const { name, valid, set } of vectors.validity) {
    if (typeof set?.sessionId !== "string") continue;
    const session = await startSession(t, host, set.sessionId);
    assert.equal(existsSync(session.descriptorPath), valid, name);
  }
});

test("a Host header is loopback exactly where a descriptor's URL is", async (t) => {
  const { client } = await startBridge(t);
  for (const { name, valid, set } of vectors.validity) {
    const host = /^https?:\/\/(.*)/.exec(set?.bridgeUrl)?.[1];
    if (host) assert.equal(await client.statusWith({ host }), valid ? 200 : 403, name);
  }
});

test("a starting session prunes what dead processes left, and nothing else", async (t) => {
  const expected = new Map<string, boolean>();
  for (const [index, { name, pid, ageSeconds, pruned }] of vectors.pruning.entries()) {
    expected.set(leave(`${name}.json`, { ...vectors.base, pid: PIDS[pid] ?? pid }, ageSeconds), !pruned);
    if (pid in PIDS) expected.set(leave(`.a.1.b.${PIDS[pid]}.r${index}.tmp`, "{", ageSeconds), !pruned);
  }
  for (const [index, content] of vectors.malformed.entries()) expected.set(leave(`${index}.json`, content, 60), true);
  expected.set(leave("notes.txt", { pid: PIDS.dead }, 60), true);
  await startSession(t, await loadExtension());
  assert.deepEqual(new Map([...expected.keys()].map((path) => [path, existsSync(path)])), expected);
});

test("sessions that start and run at the vectors' times are stamped so as to be elected in their order", async (t) => {
  const host = await loadExtension();
  t.mock.timers.enable({ apis: ["Date"] });
  for (const { name, sessions, order } of vectors.election) {
    const started: StubSession[] = [];
    for (const { sessionId, startedAt, lastActiveAt } of sessions) {
      t.mock.timers.setTime(Date.parse(startedAt));
      const session = await startSession(t, host, sessionId);
      started.push(session);
      if (typeof lastActiveAt !== "string") continue;
      t.mock.timers.setTime(Date.parse(lastActiveAt));
      await session.run("Typed", "Local");
    }
    const elected = readdirSync(paths.sessions)
      .sort()
      .map((file) => readJson(join(paths.sessions, file)))
      .sort((a, b) => (b.lastActiveAt + b.startedAt).localeCompare(a.lastActiveAt + a.startedAt))
      .map(({ sessionId }) => sessionId);
    assert.deepEqual(elected, order, name);
    for (const session of started) await session.emit("session_shutdown");
  }
});

test("a name is published without counting as activity", async (t) => {
  const { session, client, wait } = await startBridge(t);
  const now = new Date().toISOString();
  const own = { sessionId: "session-1", bridgeUrl: client.url, pid: process.pid, release: RELEASE };
  const unnamed = { ...own, startedAt: now, lastActiveAt: now };
  assert.deepEqual(readJson(session.descriptorPath), unnamed);
  wait(1);
  session.name = "Fix the parser";
  await session.emit("session_info_changed");
  assert.deepEqual(readJson(session.descriptorPath), { ...unnamed, sessionName: "Fix the parser" });
});
