// Installed by dkg.fleet. It hands OpenCode's events to `dkg-fleet hook`, and never fails or blocks a prompt.
import { execFile, spawnSync } from "node:child_process";

const PROGRAM = '"$HOME/.local/bin/dkg-fleet"';
const HOOK = ["-c", `exec ${PROGRAM} hook opencode`];
const TIMEOUT_MS = 10_000;
const SIGNS_OF_FAILURE = /error|fail|fatal|\*{3}|not found|no such|no module|denied/i;

export const DkgFleet = async ({ client, directory }) => {
  const starts = new Map(); // by session: why it is due a digest, or null
  const subAgents = new Set();

  const eventOf = (name, session, fields) =>
    JSON.stringify({
      hook_event_name: name,
      session_id: session,
      cwd: directory,
      agent_id: subAgents.has(session) ? session : "",
      is_headless: process.argv.includes("run"),
      ...fields,
    });

  async function ask(...event) {
    try {
      const output = await new Promise((resolve) => {
        const child = execFile("/bin/sh", HOOK, { timeout: TIMEOUT_MS }, (_error, stdout) => resolve(stdout));
        child.stdin.on("error", () => {}).end(eventOf(...event));
      });
      const { hookSpecificOutput, systemMessage } = JSON.parse(output || "{}");
      const toast = { message: systemMessage, variant: "info", duration: 20_000 };
      if (systemMessage) client.tui.showToast({ body: toast }).catch(() => {});
      return hookSpecificOutput?.additionalContext ?? "";
    } catch {
      return "";
    }
  }

  async function digestOf(session) {
    const source = starts.has(session) ? starts.get(session) : "startup";
    starts.set(session, null);
    return source && (await ask("SessionStart", session, { source }));
  }

  return {
    async config(config) {
      config.mcp ??= {};
      config.mcp["dkg-fleet"] ??= { type: "local", command: ["/bin/sh", "-c", `exec ${PROGRAM} mcp opencode`] };
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text);
      const digest = await digestOf(sessionID);
      const recalled = await ask("UserPromptSubmit", sessionID, { prompt: typed.join("\n"), turn_id: message.id });
      const text = [digest, recalled].filter(Boolean).join("\n");
      const id = `${parts.at(-1)?.id ?? "prt_"}m`; // parts are ordered by their ids
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    // One that is taken up again may be from before a restart.
    async "tool.execute.before"({ tool }, { args }) {
      if (tool === "task" && args?.task_id) subAgents.add(args.task_id);
    },

    async "tool.execute.after"({ tool, sessionID, args }, result) {
      if (tool !== "bash") return;
      const exit = result.metadata?.exit;
      // A pipe or a further command hides a failure from the exit code.
      const mayHaveFailed = exit || (/[|;\n]/.test(args?.command) && SIGNS_OF_FAILURE.test(result.output));
      const digest = starts.get(sessionID) && (await digestOf(sessionID)); // after a compaction within a turn
      const fix = mayHaveFailed && (await ask("Failure", sessionID, { tool_input: args, exit, output: result.output }));
      for (const block of [digest, fix].filter(Boolean)) result.output += `\n${block}`;
    },

    // By this, a session that the agent starts from its shell is known not to be the developer's.
    async "shell.env"({ sessionID }, { env }) {
      if (sessionID) env.OPENCODE_SESSION_ID = sessionID;
    },

    async event({ event: { type, properties } }) {
      if (type === "session.created" && properties.info.parentID) subAgents.add(properties.info.id);
      if (type === "session.compacted") starts.set(properties.sessionID, "compact");
      if (type === "message.removed" && !starts.get(properties.sessionID)) starts.set(properties.sessionID, "undo");
      // `opencode run` ends without waiting for this handler.
      if (type === "session.idle")
        spawnSync("/bin/sh", HOOK, { input: eventOf("Stop", properties.sessionID), timeout: TIMEOUT_MS });
    },
  };
};
