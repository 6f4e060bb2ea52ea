import type { Refusal } from "../../http/refusal.ts";

/** A body or message that the rules cannot be asked about. The message never quotes it. */
export class Unreadable extends Error {
  /** Where the reply is not the usual 403. */
  readonly reply: Partial<Pick<Refusal, "status" | "error" | "hint">>;

  constructor(message: string, reply: Unreadable["reply"] = {}) {
    super(message);
    this.reply = reply;
  }
}
