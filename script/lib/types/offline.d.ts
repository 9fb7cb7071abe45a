/** What `release.mjs` tells the service worker: its name, and each file's path and hash. */
declare const RELEASE: { name: string; hashes: [string, string][] };
