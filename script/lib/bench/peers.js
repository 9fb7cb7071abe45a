// The peers, each as a page that shows the chosen file. The fragment says which. Bundled by esbuild.

import "@patternfly/react-core/dist/styles/base-no-reset.css";
import { LogViewer } from "@patternfly/react-log-viewer";
import { editor } from "monaco-editor";
import { createElement } from "react";
import { createRoot } from "react-dom/client";

const view = /** @type {HTMLElement} */ (document.getElementById("view"));

/** @type {Record<string, (file: File) => Promise<void>>} */
const peers = {
  async monaco(file) {
    const model = editor.createModel(await file.text(), "plaintext");
    editor.create(view, { model, readOnly: true, minimap: { enabled: false } });
    /** @param {string} pattern */
    const count = (pattern) => model.findMatches(pattern, false, true, false, null, false, 1e9).length;
    Object.assign(globalThis, { count });
  },

  async patternfly(file) {
    createRoot(view).render(createElement(LogViewer, { data: await file.text(), height: 700, isTextWrapped: false }));
  },

  async read(file) {
    const reader = file.stream().getReader();
    while (!(await reader.read()).done);
    view.className = "read";
  },
};

document.querySelector("input")?.addEventListener("change", (event) => {
  const file = /** @type {HTMLInputElement} */ (event.target).files?.[0];
  if (file) peers[location.hash.slice(1)]?.(file);
});
