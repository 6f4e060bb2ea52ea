#!/usr/bin/env node
import { enableCompileCache } from "node:module";
import { join } from "node:path";
import { Command } from "commander";
import { VERSION } from "../config/version.ts";
import { ProblemsError, formatProblem } from "../source/problem.ts";
import { register as check } from "./check.ts";
import { register as env } from "./env.ts";
import { register as explain } from "./explain.ts";
import { register as init } from "./init.ts";
import { register as learn } from "./learn.ts";
import { register as middleware } from "./middleware.ts";
import { register as run } from "./run.ts";
import { register as serve } from "./serve.ts";

// This shortens every start but the first. The cache is code, so it lies where only those who may change the program can
// write; Node's default is the shared temporary folder.
enableCompileCache(join(import.meta.dirname, "cache"));

const program = new Command("sallyport")
  .description(
    "The egress proxy for AI-agent sandboxes. It checks a network policy, runs middleware, " +
      "and injects credentials that the agent never sees.",
  )
  .version(VERSION)
  .enablePositionalOptions()
  .showHelpAfterError("Add --help to see what is accepted.")
  .addHelpText(
    "after",
    `
Examples:
  sallyport run --provider anthropic -- claude    confine an agent behind the proxy
  sallyport serve --policy policy.yaml            run the proxy by itself,
  eval "$(sallyport env)"                         and point a shell at it`,
  );
for (const register of [serve, run, init, env, check, explain, learn, middleware]) register(program);

program.parseAsync().catch((error: unknown) => {
  const message = error instanceof Error ? error.message : String(error);
  console.error(error instanceof ProblemsError ? message : formatProblem({ severity: "error", message }));
  process.exitCode = 1;
});
