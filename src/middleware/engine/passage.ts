import { canDecode, decodedHeaders } from "../../http/coding.ts";
import type { HeaderList } from "../../http/headers.ts";
import type { Request, Response } from "../../http/message.ts";
import { Refused } from "../../http/refusal.ts";
import { formatTarget, parseTarget, type Target } from "../../http/target.ts";
import { type Acceptance, type BodyOffer, type NewTarget, StageFailure, type StageHead } from "../stage.ts";
import { Draft, holdLimit, tooLarge } from "./draft.ts";
import { HeaderRules, headerText, withoutIntegrity } from "./header-rules.ts";
import type { Link, Scope } from "./link.ts";
import { checkTrailerNames } from "./lockstep.ts";
import { askedForCodings, isBodyless, isPartial, NO_SUBPROTOCOLS, offerBody, stageHead } from "./offer.ts";
import { overCapacity } from "./refusals.ts";
import { StageRun } from "./run.ts";

/** A stage that has asked for the body. */
interface Inspection {
  readonly run: StageRun;
  readonly rules: HeaderRules;
  readonly opening: Acceptance;
  readonly headChanged: boolean;
}

/** One request or response on its way through a chain. This is the only loop over HTTP stages. */
export class Passage {
  readonly draft: Draft;
  target: Target;

  readonly #request: Request;
  readonly #response: Response | undefined;
  readonly #scope: Scope;

  constructor(request: Request, response: Response | undefined, scope: Scope) {
    const { headers, body } = response ?? request;
    this.draft = new Draft(headers, body, response !== undefined && askedForCodings(request, response));
    this.target = request.target;
    this.#request = request;
    this.#response = response;
    this.#scope = scope;
    scope.fromClient = !response;
  }

  /** Returns when the head is final. Streaming stages go on working as the body is read. Throws `Refused`. */
  async run(links: readonly Link[]): Promise<void> {
    const scope = this.#scope;
    const admitted = scope.budget.enter();
    if (admitted !== true && !(await admitted)) {
      throw new Refused(overCapacity(this.#response ? "response" : "request", "middleware_evaluations", scope));
    }
    try {
      const waiting: Inspection[] = [];
      for (let index = 0; index < links.length; index++) {
        const link = links[index] as Link;
        const inspection = await this.#open(link);
        if (inspection) waiting.push(inspection);
        // Generation 1 response stages all see the head before any of them sees the body. Others go one by one.
        if (this.#response && link.dialect === "legacy" && links[index + 1]?.dialect === "legacy") continue;
        for (let next = waiting.shift(); next; next = waiting.shift()) await this.#inspect(next);
      }
    } finally {
      scope.budget.leave();
    }
  }

  async #open(link: Link): Promise<Inspection | undefined> {
    const { draft } = this;
    const run = new StageRun(link, this.#scope);
    const message = this.#response ?? this.#request;
    const rules = new HeaderRules(message.kind, link.dialect, message.connection);
    const head = this.#head(link, rules);
    // Were this left to `fail_open`, one stray byte would take an agent past the stage.
    if (!this.#response && link.dialect !== "native" && head.headers.raw.some(isNotText)) {
      throw run.block(new StageFailure("request_header_not_utf8"));
    }

    try {
      run.create(head);
      const opening = await run.ask((stage) => stage.open());
      if (opening.action === "deny") {
        this.#logAs(this.#newTarget(opening.target, link));
        throw run.deny(opening);
      }
      const wantsBody = opening.action !== "skip" && opening.action !== "head";
      if (wantsBody) this.#checkMode(opening, head.body, run);
      const headers = rules.apply(draft.headers, opening.headers, "headers");
      const target = this.#newTarget(opening.target, link);

      const headChanged = headers !== draft.headers || target !== undefined;
      draft.headers = headers;
      this.target = target ?? this.target;
      this.#logAs(this.#newTarget(opening.loggedTarget, link) ?? target);
      if (opening.action !== "whole") run.note(opening.action === "skip" ? "skip" : "allow", headChanged);
      run.report(opening);
      if (wantsBody) {
        const rewrites = opening.action !== "whole" && !opening.readOnly;
        if (rewrites && this.#response && link.dialect !== "hooks") draft.headers = withoutIntegrity(headers);
        return { run, rules, opening, headChanged };
      }
      const unreadable = this.#unreadable(link);
      if (unreadable) run.uncovered(unreadable, 1, draft.body.length ?? 0);
      run.end(opening.action === "skip" ? "stage_skipped" : "normal");
    } catch (error) {
      run.fail(error, true);
    }
    return undefined;
  }

  async #inspect({ run, rules, opening, headChanged }: Inspection): Promise<void> {
    const { draft } = this;
    try {
      checkTrailerNames(draft.headers.items("trailer"), run);
      void run.call((stage) => stage.begin?.({ headers: this.#shown(run.link, rules).headers, subprotocol: "" }));
      if (opening.action === "whole") await draft.whole(run, rules, opening.limit ?? run.link.limit, headChanged);
      else await draft.stream(run, rules, opening);
    } catch (error) {
      run.fail(error, true);
    }
  }

  #head(link: Link, rules: HeaderRules): StageHead {
    const request = this.#request;
    const response = this.#response;
    const { exchange } = this.#scope;
    const { headers, length } = this.#shown(link, rules);
    const outputLimit = !response && exchange.recheck ? holdLimit(exchange) : undefined;
    return stageHead(link, request, exchange.trace, {
      scheme: request.scheme,
      path: this.target.path,
      query: this.target.query,
      headers,
      response: response && {
        status: response.status,
        requestHeaders: new HeaderRules("request", link.dialect, request.connection).visible(request.headers),
      },
      subprotocols: NO_SUBPROTOCOLS,
      body: offerBody(link, request, response, { length, outputLimit, unreadable: this.#unreadable(link) }),
    });
  }

  /** The headers and the length of the message as this stage would get it, which is decoded. */
  #shown(link: Link, rules: HeaderRules): { headers: HeaderList; length: number | undefined } {
    const { headers, body, codings } = this.draft;
    if (codings.length > 0 && link.limit > 0 && !this.#unreadable(link)) {
      return { headers: rules.visible(decodedHeaders(headers)), length: undefined };
    }
    const { length } = body;
    const restate = this.#response && body !== this.#response.body && length !== undefined;
    const stated = restate && !headers.has("content-length") ? headers.append("content-length", `${length}`) : headers;
    return { headers: rules.visible(stated), length };
  }

  #unreadable(link: Link): string | undefined {
    const response = this.#response;
    if (response && isBodyless(this.#request, response)) return undefined;
    if (response && isPartial(response, link)) return "body_partial";
    return canDecode(this.draft.codings) ? undefined : "body_undecodable";
  }

  #checkMode({ action, limit }: Acceptance, offer: BodyOffer, run: StageRun): void {
    if (action !== "whole" && action !== "stream" && action !== "duplex") {
      throw new StageFailure("invalid_response_body_mode");
    }
    const unavailable = action === "whole" ? offer.noWhole : offer.noStream;
    // Only a stage that was told of its choices has broken a rule. A generation 1 request stage is not asked.
    const asked = this.#response !== undefined || run.link.dialect !== "legacy";
    if (unavailable) throw new StageFailure(asked ? "response_body_mode_not_permitted" : tooLarge(run));
    if (limit !== undefined && !(limit >= 1 && limit <= run.link.limit)) {
      throw new StageFailure("invalid_response_body_mode");
    }
    const unreadable = this.#unreadable(run.link);
    if (unreadable) throw new StageFailure(unreadable);
  }

  #newTarget(wanted: NewTarget | undefined, link: Link): Target | undefined {
    if (!wanted || link.dialect !== "native" || this.#response) return undefined;
    const target = parseTarget(formatTarget(wanted), this.#scope.limits);
    if (target.kind === "refusal") throw new Refused(target);
    return target;
  }

  /** What a stage found in the path stays out of the log. */
  #logAs(target: Target | undefined): void {
    if (target) this.#scope.exchange.trace.path = target.canonical;
  }
}

function isNotText(value: string): boolean {
  return headerText(value) === undefined;
}
