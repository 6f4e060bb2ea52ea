import { type Path, problemAt, type SourceDocument, valueAt } from "../source/document.ts";
import type { Problem } from "../source/problem.ts";

/** A spot in a policy or profile, about which problems can be raised. */
export class Site {
  readonly document: SourceDocument;
  readonly path: Path;

  constructor(document: SourceDocument, path: Path = []) {
    this.document = document;
    this.path = path;
  }

  /** As it is written, before any validation. */
  get value(): unknown {
    return valueAt(this.document.value, this.path);
  }

  get place(): { file: string; line: number; column: number } {
    return { file: this.document.file, ...this.document.locate(this.path) };
  }

  get isBracketed(): boolean {
    return this.document.isBracketed?.(this.path) ?? false;
  }

  /** Whether an entry's part comes from a provider's profile, rather than from the policy. */
  get inProfile(): boolean {
    return this.path[0] !== "network_policies";
  }

  at(...keys: PropertyKey[]): Site {
    return new Site(this.document, [...this.path, ...keys]);
  }

  error(message: string): Problem {
    return problemAt(this.document, this.path, message);
  }

  warning(message: string): Problem {
    return problemAt(this.document, this.path, message, "warning");
  }

  note(message: string): Problem {
    return problemAt(this.document, this.path, message, "note");
  }
}
