#!/usr/bin/env node
// Runs the prebuilt command for this machine, and ends as it did.

import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const machine = `${process.platform}-${process.arch}`;
const path = fileURLToPath(
  new URL(`bin/${machine}/whyred${process.platform === "win32" ? ".exe" : ""}`, import.meta.url),
);
if (!existsSync(path)) {
  console.error(`whyred: this package has no build for ${machine}; install it with cargo`);
  process.exit(2);
}

// Where Node can become the command, nothing stands between that and its signals.
const { execve } = /** @type {{ execve?: (path: string, words: string[], env: object) => never }} */ (process);
if (process.platform !== "win32") execve?.(path, [path, ...process.argv.slice(2)], process.env);

const child = spawn(path, process.argv.slice(2), { stdio: "inherit" });
/** @type {NodeJS.Signals[]} */
const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
// A terminal sends Ctrl+C to the command itself.
const hasTerminal = process.stdin.isTTY || process.stderr.isTTY;
for (const signal of signals) process.on(signal, () => (signal === "SIGINT" && hasTerminal) || child.kill(signal));
child.on("exit", (code, signal) => {
  process.exitCode = code ?? 1;
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
});
