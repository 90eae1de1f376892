// Every way in which a turn can fail. The wording is fixed, because a provider's own text may hold a key.

import type { Message } from "../host.ts";

export interface Failure {
  error: string;
  code?: string;
  timedOut?: true;
}

export const FAILURES = {
  unauthorized: {
    code: "PRIME_AGENT_PROVIDER_UNAUTHORIZED",
    error: "The model provider rejected the agent's credentials. Log in again in Prime Agent.",
  },
  provider: {
    code: "PRIME_AGENT_PROVIDER_ERROR",
    error: "The model provider failed. The Prime Agent session shows the details.",
  },
  aborted: {
    code: "PRIME_AGENT_TURN_ABORTED",
    error: "The turn was interrupted in the Prime Agent session.",
  },
  tooLong: {
    code: "PRIME_AGENT_TURN_TIMEOUT",
    error: "The turn reached its time limit and was stopped.",
  },
  undelivered: {
    code: "PRIME_AGENT_DELIVERY_FAILED",
    error: "Prime Agent did not start the prompt. Check its login, and whether another extension took the prompt.",
  },
  silent: { error: "The model has gone silent. The turn may still finish in the session.", timedOut: true },
  shutdown: { error: "The Prime Agent session ended or was reloaded during the turn." },
} as const satisfies Record<string, Failure>;

const CLASSIFIED_CHARACTERS = 4096;
const UNAUTHORIZED = [
  /\b(unauthori[sz]ed|authentication failed|(invalid|incorrect)[ _]api[ _]key)\b/i,
  /(^|\b(http|status|status code)[\s:=]{0,4})401\b/i,
];

/** Why an assistant message was cut short, if it was. */
export function failureOf({ stopReason, errorMessage = "", diagnostics = [] }: Message): Failure | undefined {
  if (stopReason === "aborted") return FAILURES.aborted;
  if (stopReason !== "error") return undefined;
  // The padding keeps a word that the cut halved, such as 401 of 4012, from matching.
  const text = errorMessage.slice(0, CLASSIFIED_CHARACTERS) + (errorMessage.length > CLASSIFIED_CHARACTERS ? "_" : "");
  const unauthorized =
    UNAUTHORIZED.some((pattern) => pattern.test(text)) || diagnostics.some(({ details }) => details?.kind === "auth");
  return unauthorized ? FAILURES.unauthorized : FAILURES.provider;
}
