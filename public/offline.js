// The service worker. It keeps the files of one release, and nothing else: a log never enters its cache.
// `script/lib/release.mjs` puts RELEASE before this.
/* global RELEASE */

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
/** Cache names include the scope, since several copies of the page may share an origin. */
const PREFIX = `whyred ${worker.registration.scope} `;
const CACHE = PREFIX + RELEASE.name;
const urlOf = (/** @type {string} */ name) => new URL(name, worker.registration.scope).href;
const KEPT = new Set(RELEASE.hashes.map(([name]) => urlOf(name)));
/** On a network that answers nothing, the page opens from the cache after this many milliseconds. */
const PATIENCE = 4000;

worker.addEventListener("install", (event) => {
  // A file from another release fails its hash. Then nothing is cached, and the next visit tries again.
  const requests = RELEASE.hashes.map(
    ([name, integrity]) => new Request(urlOf(name), { integrity, cache: "no-cache" }),
  );
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(requests).then(() => worker.skipWaiting())));
});

worker.addEventListener("activate", (event) => {
  const tidy = async () => {
    const old = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
    await Promise.all([...old.map((name) => caches.delete(name)), worker.clients.claim()]);
  };
  event.waitUntil(tidy());
});

worker.addEventListener("fetch", (event) => {
  const url = event.request.url.replace(/[?#].*/s, "").replace(/\/$/, "/index.html");
  if (KEPT.has(url)) event.respondWith(answer(event.request, url));
});

/**
 * A release's code never changes, so it comes from the cache. For any other file the network is tried first, so that
 * a visit gets the newest release.
 * @param {Request} request @param {string} url
 */
async function answer(request, url) {
  const kept = await caches.match(url, { cacheName: CACHE }).catch(() => undefined);
  if (!kept) return fetch(request);
  // A response that was redirected cannot answer a navigation.
  const copy = new Response(kept.body, kept);
  if (url.startsWith(urlOf(`${RELEASE.name}/`))) return copy;
  /** @type {Promise<Response>} */
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE, copy));
  const fresh = fetch(request, { cache: "no-cache" }).then((response) => (response.status < 500 ? response : copy));
  return Promise.race([fresh.catch(() => copy), late]);
}
