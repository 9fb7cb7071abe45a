import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "target", "npm/package/wasm", "tests/browser/test-results", "tests/fixtures"] },
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, ...globals.node, wasm_bindgen: "readonly" } } },
];
