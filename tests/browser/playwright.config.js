import { defineConfig } from "@playwright/test";
import { launchOptions } from "../../script/lib/chromium.mjs";

// From a subfolder, since the site must work from any.
const baseURL = "http://127.0.0.1:8187/some/folder/";

export default defineConfig({
  reporter: "list",
  outputDir: "test-results",
  timeout: 120_000,
  expect: { timeout: 20_000 },
  workers: 2,
  use: {
    baseURL,
    actionTimeout: 60_000,
    launchOptions,
    viewport: { width: 1280, height: 800 },
    permissions: ["clipboard-read", "clipboard-write"],
  },
  webServer: { command: "node ../../script/lib/serve.mjs ../../dist 8187 /some/folder/", url: baseURL },
});
