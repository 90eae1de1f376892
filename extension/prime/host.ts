// The part of the extension API that Prime Agent and pi share. Events marked "pi only" never fire on Prime Agent.

export interface Block {
  type: string;
  text?: string;
  id?: string;
  arguments?: { command?: unknown; code?: unknown };
}

export interface Message {
  role: string;
  content?: string | Block[];
  timestamp?: number;
  customType?: string;
  toolCallId?: string;
  isError?: boolean;
  details?: { status?: unknown };
  stopReason?: string;
  errorMessage?: string;
  diagnostics?: { details?: { kind?: unknown } }[];
}

export interface Context {
  sessionManager: {
    getSessionId(): string;
    getSessionName(): string | undefined;
    getSessionFile(): string | undefined;
    getEntries(): { customType?: string; data?: { turnId?: string } }[];
    getHeader(): { rlmDepth?: number } | null;
  };
  cwd: string;
  hasUI: boolean;
  ui: { notify(message: string, level: "info" | "warning"): void };
  signal?: AbortSignal;
  isIdle(): boolean;
  abort(): void;
}

export interface Events {
  session_start: { reason: string };
  session_shutdown: { reason: string };
  session_before_compact: { signal?: AbortSignal };
  session_compact: unknown;
  input: { text: string; source: string };
  before_agent_start: { prompt: string; systemPrompt: string };
  agent_start: unknown;
  context: { messages: Message[] };
  message_start: { message: Message };
  message_update: { assistantMessageEvent: { type: string; delta?: string } };
  message_end: { message: Message };
  tool_execution_start: unknown;
  agent_end: { messages: Message[] };
  /** pi only: no retry, compaction or queued prompt follows. */
  agent_settled: { aborted?: boolean };
  /** pi only. */
  session_compact_failed: unknown;
  /** pi only. */
  session_info_changed: unknown;
}

export type Handler<Name extends keyof Events> = (event: Events[Name], context: Context) => unknown;

export interface Command {
  description: string;
  handler(text: string, context: Context): Promise<unknown>;
}

export interface Host {
  on<Name extends keyof Events>(name: Name, handler: Handler<Name>): void;
  sendUserMessage(text: string, options: { deliverAs: "followUp" }): void;
  /** Adds a line to the transcript that the model never sees. */
  appendEntry(customType: string, data: object): void;
  registerCommand(name: string, command: Command): void;
}

/** Sub-agents load extensions too, and may even share their parent's instance. */
export function isTopLevel(context: Context): boolean {
  return !context.sessionManager.getHeader()?.rlmDepth;
}

/** What a message says, without its thinking, tool calls and images. */
export function textOf({ content = [] }: Message): string {
  if (typeof content === "string") return content;
  return content.map((block) => (block.type === "text" ? block.text : "")).join("");
}
