import type { Roots } from "../certificates/roots.ts";
import type { Settings } from "../config/settings.ts";
import { ProblemsError } from "../source/problem.ts";
import { readText } from "../source/text.ts";
import { Dialler } from "../upstream/dialler.ts";
import type { Network } from "../upstream/network.ts";
import { Router } from "../upstream/router.ts";
import { Upstream } from "../upstream/upstream.ts";

export interface Outbound {
  readonly router: Router;
  readonly dialler: Dialler;
  readonly upstream: Upstream;
}

/** Assembles the way out: one router, one dialler and the pools on top of it. */
export async function openOutbound(settings: Settings, roots: Roots, network: Network): Promise<Outbound> {
  const { pins, limits } = settings;
  const authFile = settings.parent?.authFile;
  const authorization = authFile === undefined ? undefined : await readAuthorization(authFile);
  const parent = settings.parent && { ...settings.parent, authorization };

  const router = new Router({ network, pins, parent, limits });
  const dialler = new Dialler({ network, router, limits, roots: () => roots.context() });
  return { router, dialler, upstream: new Upstream(dialler, limits) };
}

async function readAuthorization(file: string): Promise<string> {
  const credentials = (await readText(file)).trim();
  if (/^[^\p{Cc}:]+:\P{Cc}*$/u.test(credentials)) return `Basic ${Buffer.from(credentials).toString("base64")}`;
  throw new ProblemsError([{ severity: "error", message: "this must hold one line, USER:PASSWORD", file }]);
}
