// Starts the page, and gives it what differs between a served copy and a single file: its own assets and workers.
// `app/src/page/browser.rs` declares the other side.
"use strict";

/** @typedef {{ id: string, getState: () => { json: string, id: string } | undefined }} NavigationEntry */
/** @typedef {{ currentEntry: NavigationEntry | null, updateCurrentEntry: (options: object) => void }} Navigation */
/** @typedef {{ port: MessagePort, terminate: () => void, onDeath: (why: string) => void }} WorkerHandle */

(() => {
  /** The page's HTML as it was loaded, if this is a single file that holds all assets. */
  const pristine = embedded("page_bg.wasm") && `<!doctype html>${document.documentElement.outerHTML}`;
  /** This script's address. The other files of its release lie beside it. */
  const RELEASE = /** @type {HTMLScriptElement} */ (document.currentScript).src;
  /** A module of one function that uses a SIMD instruction. */
  const SIMD_PROBE = [
    0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 10, 1, 8, 0, 65, 0, 253, 15, 253, 98, 11,
  ];
  /** A worker from a URL would escape the page's policy; one from a blob inherits it. */
  const WORKER_START = `
    onunhandledrejection = (event) => reportError(event.reason);
    onmessage = ({ data }) => { self.whyredPort = data.port; wasm_bindgen.initSync({ module: data.module }); };`;

  /** @type {Navigation | undefined} Not every browser has it. */
  const navigation = /** @type {any} */ (window).navigation;

  /** @type {Promise<[string, WebAssembly.Module]> | undefined} */
  let workerCode;
  /** @type {WorkerHandle | undefined} */
  let spare;
  /** @type {RequestCache} */
  let releaseCache = "default";

  /** @param {string} name */
  function embedded(name) {
    return document.querySelector(`script[data-asset="${CSS.escape(name)}"]`);
  }

  /** @param {Element} element @returns {Uint8Array<ArrayBuffer>} */
  function bytesOf(element) {
    const text = atob(element.textContent ?? "");
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    return bytes;
  }

  /** Asks for a file of this site, or of this single file. @param {string} path @param {string} base @param {RequestCache} [cache] */
  async function request(path, base, cache = "default") {
    const element = embedded(path);
    if (element)
      return new Response(new Blob([bytesOf(element)]).stream().pipeThrough(new DecompressionStream("gzip")));
    const url = new URL(path, base);
    if (url.origin !== location.origin || !url.protocol.startsWith("http")) {
      throw new Error("only files from this page's own site can be opened by address");
    }
    const response = await fetch(url, { cache }).catch(() =>
      refuse("the server cannot be reached, or points to another site"),
    );
    if (!response.ok)
      refuse(response.status === 404 ? "there is no such file" : `the server answered ${response.status}`);
    return response;
  }

  /**
   * Loads a file. `onProgress` gets the bytes so far and the total, which is 0 if unknown; it returns false to stop.
   * @param {string} path @param {string} base @param {(done: number, total: number) => boolean} [onProgress]
   * @param {RequestCache} [cache] @returns {Promise<Blob>}
   */
  async function asset(path, base = location.href, onProgress = () => true, cache = "default") {
    const response = await request(path, base, cache);
    const total = response.headers.has("content-encoding") ? 0 : Number(response.headers.get("content-length"));
    let done = 0;
    const counter = new TransformStream({
      transform(chunk, next) {
        if (onProgress((done += chunk.length), total)) next.enqueue(chunk);
        else next.terminate();
      },
    });
    return new Response(response.body?.pipeThrough(counter)).blob().catch(() => refuse("the download broke off"));
  }

  /** @param {string} why @returns {never} */
  function refuse(why) {
    throw new Error(why);
  }

  /** A file of this release did not load. The cache may hold a bad copy. @param {string} name @returns {(error: Error) => never} */
  function releaseLacks(name) {
    return (error) => {
      releaseCache = "reload";
      // Our own refusals are plain errors. The browser's tell of the network or of the module's bytes.
      refuse(`${name} did not load: ${error.name === "Error" ? error.message : "it arrived damaged, or not at all"}`);
    };
  }

  /** Compiles a module of this release while it arrives. Not every server knows its type. @param {string} name */
  function compiled(name) {
    const headers = { "content-type": "application/wasm" };
    const typed = request(name, RELEASE, releaseCache).then(({ body }) => new Response(body, { headers }));
    return WebAssembly.compileStreaming(typed).catch(releaseLacks(name));
  }

  /** Starts a worker. Messages wait in the port until it is up. @returns {WorkerHandle} */
  function startWorker() {
    const { port1, port2 } = new MessageChannel();
    workerCode ??= Promise.all([
      asset("worker.js", RELEASE, undefined, releaseCache).then(
        (script) => URL.createObjectURL(new Blob([script, WORKER_START], { type: "text/javascript" })),
        releaseLacks("worker.js"),
      ),
      compiled("worker_bg.wasm"),
    ]);
    const worker = workerCode.then(([url, module]) => {
      const started = new Worker(url);
      started.onerror = (event) =>
        die(
          `The log reader stopped (${event.message}). It may have run out of memory: close other tabs and try again.`,
        );
      started.postMessage({ module, port: port2 }, [port2]);
      return started;
    });
    /** @type {WorkerHandle} */
    const handle = {
      port: port1,
      terminate: () =>
        void worker.then(
          (it) => it.terminate(),
          () => {},
        ),
      onDeath: () => (spare = undefined),
    };
    /** @param {string} why */
    function die(why) {
      const tell = handle.onDeath;
      handle.onDeath = () => {};
      tell(why);
    }
    worker.catch((error) => {
      workerCode = undefined;
      die(`The log reader cannot start, since ${error.message}. Try again, or reload the page.`);
    });
    return handle;
  }

  /** @param {Blob} blob */
  async function base64(blob) {
    const parts = [];
    // Each part has a multiple of three bytes, so that the parts' base64 can be joined without padding between them.
    for (let at = 0; at < blob.size; at += 3 << 20) {
      const bytes = new Uint8Array(await blob.slice(at, at + (3 << 20)).arrayBuffer());
      for (let from = 0; from < bytes.length; from += 3 << 12)
        parts.push(btoa(String.fromCharCode(...bytes.subarray(from, from + (3 << 12)))));
    }
    return new Blob(parts);
  }

  /** An element that carries `content` in a saved page. @param {string} attribute @param {Blob} content */
  async function scriptOf(attribute, content) {
    return new Blob([`<script type="application/octet-stream" ${attribute}>`, await base64(content), "</", "script>"]);
  }

  /**
   * Adds the files at and under `entry`, named by their paths, until there are `most`.
   * @param {FileSystemEntry} entry @param {File[]} files @param {number} most
   */
  async function walk(entry, files, most) {
    if (entry.isFile) {
      /** @type {File} */
      const file = await new Promise((resolve, reject) =>
        /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject),
      );
      files.push(new File([file], entry.fullPath.slice(1)));
    } else if (entry.name !== ".git") {
      const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
      while (files.length < most) {
        /** @type {FileSystemEntry[]} */
        const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
        if (batch.length === 0) break;
        await Promise.all(batch.map((inner) => walk(inner, files, most)));
      }
    }
    return files;
  }

  /**
   * This is the bookmarklet. It runs on a CI's page, so it can use nothing else of this file.
   * @param {string} viewer
   */
  async function sendLog(viewer) {
    const here = location.origin + location.pathname;
    // A matrix job has its axes before or after the build's number. Blue Ocean has the job's path as one encoded name.
    const classic = /^.*\/job\/[^/]+(?:\/[^/]+=[^/]+)?\/(?:\d+|last\w*Build)(?:\/[^/]+=[^/]+)?(?=\/|$)/.exec(here)?.[0];
    const blue = /^(.*)\/blue\/organizations\/[^/]+\/([^/]+)\/detail\/([^/]+)\/(\d+)/.exec(here);
    let jenkins = classic;
    if (blue) {
      const [, root, path = "", branch = "", number] = blue;
      const names = path.split(/%2F/i);
      if (names.at(-1) !== branch) names.push(encodeURIComponent(branch));
      jenkins = `${root}/job/${names.join("/job/")}/${number}`;
    }
    const gitlab = /^.*\/-\/jobs\/\d+/.exec(here)?.[0];
    const isRaw = document.contentType === "text/plain";
    const source = isRaw ? location.href : jenkins ? `${jenkins}/consoleText` : gitlab && `${gitlab}/raw`;
    const advice = `Open or download the raw log, and click again or drop it on ${viewer}`;
    if (!source) return alert(`This is neither a build of Jenkins, a job of GitLab nor a raw log. ${advice}`);

    // A frame can be talked to whatever the site's opener policy is. Styles are set as properties, which no policy forbids.
    const dialog = document.body.appendChild(document.createElement("dialog"));
    const [bar, said, close, frame] = [
      document.createElement("div"),
      document.createElement("span"),
      document.createElement("button"),
      document.createElement("iframe"),
    ];
    dialog.style.cssText =
      "inset:0;margin:auto;width:96vw;height:94vh;max-width:none;max-height:none;padding:0;border:0;border-radius:8px;" +
      "box-shadow:0 0 0 100vmax #0008;display:flex;flex-direction:column;overflow:hidden;font:14px system-ui";
    bar.style.cssText = "display:flex;justify-content:space-between;align-items:center;padding:6px 12px";
    frame.style.cssText = "flex:1;border:0;width:100%";
    Object.assign(frame, { src: viewer, title: "whyred", allow: "clipboard-write" });
    Object.assign(close, { textContent: "Close", onclick: () => dialog.close() });
    said.textContent = "Downloading the log…";
    bar.append(said, close);
    dialog.append(bar, frame);
    const stop = new AbortController();
    dialog.onclose = () => (stop.abort(), dialog.remove());
    dialog.showModal();

    /** @type {Window | null} */
    let target = frame.contentWindow;
    const ready = new Promise((resolve, reject) => {
      const { signal } = stop;
      const useTab = () => {
        frame.remove();
        target = open(viewer);
        if (!target) reject(new Error("this site allows no frame, and the browser has blocked a new tab"));
      };
      addEventListener("message", (event) => event.source === target && event.data === "ready" && resolve(true), {
        signal,
      });
      addEventListener(
        "securitypolicyviolation",
        (event) => event.disposition === "enforce" && event.effectiveDirective === "frame-src" && useTab(),
        { signal },
      );
      setTimeout(
        () => reject(new Error("this site does not let its pages show whyred, or whyred does not load")),
        20000,
      );
    });
    const download = async () => {
      let watch = setTimeout(() => {});
      const expectMore = (/** @type {string} */ progress) => {
        clearTimeout(watch);
        said.textContent = progress;
        watch = setTimeout(
          () => (said.textContent = "The download hangs: the server has sent nothing for 10 s."),
          10000,
        );
      };
      expectMore("Downloading the log…");
      try {
        const response = await fetch(source, { signal: stop.signal }).catch(() => undefined);
        if (response?.body && response.ok && !response.headers.get("content-type")?.includes("html")) {
          let bytes = 0;
          const counter = new TransformStream({
            transform(chunk, next) {
              expectMore(`Downloading the log: ${((bytes += chunk.length) / 1e6).toFixed(1)} MB`);
              next.enqueue(chunk);
            },
          });
          return await new Response(response.body.pipeThrough(counter)).blob();
        }
        if (isRaw) return document.querySelector("pre")?.textContent;
        if (!response) throw new Error("the log is kept on another site, or the server cannot be reached");
        throw new Error(
          response.ok ? "the server sent a page, perhaps to log in" : `the server answered ${response.status}`,
        );
      } finally {
        clearTimeout(watch);
      }
    };
    try {
      const [log] = await Promise.all([download(), ready]);
      const url = jenkins ?? gitlab;
      target?.postMessage({ name: (url ?? here).split("/").slice(-2).join(" "), log, url }, new URL(viewer).origin);
      said.textContent = "";
      if (frame.isConnected) frame.focus();
      else dialog.close();
    } catch (error) {
      if (stop.signal.aborted) return;
      if (!frame.isConnected) target?.close();
      dialog.close();
      alert(`The log cannot be handed over: ${/** @type {Error} */ (error).message}. ${advice}`);
    }
  }

  const host = {
    /** @param {string} viewer */
    bookmarklet: (viewer) => `javascript:${encodeURIComponent(`void (${sendLog})(${JSON.stringify(viewer)})`)}`,

    /** @param {DataTransfer} data @param {number} most */
    droppedFiles(data, most) {
      const items = [...data.items].filter((item) => item.kind === "file");
      return Promise.all(
        items.map((item) => {
          const entry = item.webkitGetAsEntry();
          return entry?.isDirectory ? walk(entry, [], most) : [item.getAsFile()];
        }),
      );
    },

    /** @param {File} file */
    withPath(file) {
      const path = file.webkitRelativePath;
      return path.includes("/.git/") ? undefined : path ? new File([file], path) : file;
    },

    prepareWorker() {
      // The next worker can wait until the log that has just opened is ready to be searched.
      if (workerCode) setTimeout(() => (spare ??= startWorker()), 5000);
      else spare = startWorker();
    },

    /** @param {(why: string) => void} onDeath */
    takeWorker(onDeath) {
      const handle = Object.assign(spare ?? startWorker(), { onDeath });
      spare = undefined;
      return handle;
    },

    /** @param {string} path @param {(done: number, total: number) => boolean} onProgress */
    async fetchFile(path, onProgress) {
      const name = new URLSearchParams(`=${path.split("?")[0]?.split("/").pop()?.replaceAll("+", "%2B")}`).get("");
      // The file at an address changes from build to build, and a log must not stay behind in the cache.
      return new File([await asset(path, location.href, onProgress, "no-store")], name || path);
    },

    /** Takes logs from the page that opened or framed this one, and tells it nothing but "ready". @param {(file: File, url?: string) => void} open */
    acceptLogs(open) {
      const senders = [opener, parent].filter((sender) => sender && sender !== window);
      addEventListener("message", ({ source, data }) => {
        const log = data instanceof Blob ? data : data?.log;
        const isContent =
          typeof log === "string" || log instanceof Blob || log instanceof ArrayBuffer || ArrayBuffer.isView(log);
        if (!isContent || !senders.includes(source)) return;
        const name = String(data.name ?? "log").replaceAll("/", " ");
        open(new File([/** @type {BlobPart} */ (log)], name), typeof data.url === "string" ? data.url : undefined);
      });
      senders.forEach((sender) => sender.postMessage("ready", "*"));
    },

    /** @param {string} name @param {Blob} gzipped @param {string} manifest */
    async pageWithLog(name, gzipped, manifest) {
      if (gzipped.size > 300e6) throw new Error("the log is over 300 MB even when compressed");
      const viewer = pristine || (await (await asset("whyred.html")).text());
      const page = viewer.replace(/<script [^>]*data-(?:log|manifest)="[^"]*">[\w+/=]*<\/script>/g, "");
      const at = page.indexOf("<noscript");
      const log = await scriptOf(`data-log="${encodeURIComponent(name)}"`, gzipped);
      const beside = await scriptOf('data-manifest="whyred-manifest.json"', new Blob([manifest]));
      return new Blob([page.slice(0, at), log, beside, page.slice(at)], { type: "text/html" });
    },

    /** The log that was saved in this page, and the manifest that says how to read it. */
    embeddedLog() {
      const files = ["data-log", "data-manifest"].flatMap((attribute) => {
        const element = document.querySelector(`script[${attribute}]`);
        return element ? [new File([bytesOf(element)], decodeURIComponent(element.getAttribute(attribute) ?? ""))] : [];
      });
      return files.length > 0 ? files : undefined;
    },

    /**
     * An entry holds the files themselves, which are only handles. If the browser refuses them, it gets the JSON.
     * Chromium gives such a state back after a reload, but gives null after Back. So the files go in only where the
     * Navigation API can hold a second copy of the JSON.
     * @param {string} json @param {Blob[]} files @param {string} fragment @param {boolean} isNew
     */
    writeEntry(json, files, fragment, isNew) {
      const url = location.href.split("#")[0] + fragment;
      for (const state of navigation?.currentEntry ? [{ json, files }, { json }] : [{ json }]) {
        try {
          if (isNew) history.pushState(state, "", url);
          else history.replaceState(state, "", url);
          if (navigation?.currentEntry)
            navigation.updateCurrentEntry({ state: { json, id: navigation.currentEntry.id } });
          return;
        } catch {
          // The state is too large, or there have been too many changes in a short time.
        }
      }
    },

    entryJson() {
      // The entry for a typed address inherits the previous entry's copy, so the copy counts only if its id matches.
      const copy = navigation?.currentEntry?.getState();
      return history.state?.json ?? (copy && copy.id === navigation?.currentEntry?.id ? copy.json : undefined);
    },
    entryFiles: () => history.state?.files ?? [],

    /** @param {string} text */
    async copyText(text) {
      if (navigator.clipboard) return navigator.clipboard.writeText(text);
      // A page served over plain HTTP has no clipboard API.
      const fill = (/** @type {ClipboardEvent} */ event) => {
        event.clipboardData?.setData("text/plain", text);
        event.preventDefault();
        event.stopImmediatePropagation();
      };
      addEventListener("copy", fill, { capture: true });
      const hasCopied = document.execCommand("copy");
      removeEventListener("copy", fill, { capture: true });
      if (!hasCopied) throw new Error("the browser refuses");
    },
  };

  async function start() {
    if (!globalThis.WebAssembly?.validate(new Uint8Array(SIMD_PROBE))) {
      throw new Error("it needs WebAssembly with SIMD, which this browser lacks or has turned off");
    }
    Object.assign(globalThis, { whyredHost: host });
    await wasm_bindgen({
      module_or_path: compiled("page_bg.wasm").catch((error) => refuse(`${error.message}; reload the page`)),
    });
    // Fetching all files again would slow down a log that is opened at once.
    if (!pristine) setTimeout(keepForOffline, 4000);
  }

  async function keepForOffline() {
    // Without HTTPS or storage, the page works all the same while there is a network.
    await Promise.resolve()
      .then(() => navigator.serviceWorker.register("offline.js"))
      .catch(() => {});
  }

  start().catch((error) => {
    const message = document.getElementById("booting");
    if (message) message.textContent = `whyred cannot start: ${error.message}.`;
  });
})();
