// Finds a Chromium for the tests and the benchmark. Run as a script, it prints the path or exits with 1.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "@playwright/test";

/** Where programs of these names would be. @param {string[]} names */
export const onPath = (...names) =>
  names.flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)));

const candidates = [
  process.env.CHROMIUM ?? "",
  ...onPath("chromium", "google-chrome", "chromium-browser"),
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  chromium.executablePath(),
];

/** @type {import("@playwright/test").LaunchOptions} */
export const launchOptions = { executablePath: candidates.find(existsSync), args: ["--disable-quic"] };

if (process.argv[1] === import.meta.filename) {
  console.log(launchOptions.executablePath ?? "");
  process.exitCode = launchOptions.executablePath ? 0 : 1;
}
