// Finds a Firefox for the tests. Run as a script, it exits with 1 if there is none.

import { existsSync } from "node:fs";
import { onPath } from "./chromium.mjs";

const candidates = [
  process.env.FIREFOX ?? "",
  ...onPath("firefox-esr", "firefox"),
  "/Applications/Firefox.app/Contents/MacOS/firefox",
];

export const firefoxPath = candidates.find(existsSync);

if (process.argv[1] === import.meta.filename) process.exitCode = firefoxPath ? 0 : 1;
