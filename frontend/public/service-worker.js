// Keeps a static site's FILES, which the export lists above, so that the site works with no network.
// All but the page and its icon are named by their hashes, and never change.
const ROOT = registration.scope;
const PAGE = new URL("index.html", ROOT).href;
const addresses = FILES.map((name) => new URL(name, ROOT).href);
const opened = () => caches.open(`talweg ${ROOT}`);

async function install() {
  const cache = await opened();
  const kept = new Set((await cache.keys()).map(({ url }) => url));
  const missing = addresses.filter((address) => address !== PAGE && !kept.has(address));
  // A few at a time, which leaves the line free for the page.
  await Promise.all([0, 1, 2].map(async () => {
    while (missing.length) await cache.add(missing.shift());
  }));
  // Last, so that the kept page never names a file that is not kept.
  await cache.add(new Request(PAGE, { cache: "reload" }));
  await skipWaiting();
}

async function activate() {
  const cache = await opened();
  for (const request of await cache.keys()) if (!addresses.includes(request.url)) await cache.delete(request);
  await clients.claim();
}

const kept = async (address) => (await opened()).match(address, { ignoreVary: true });

// The newest page if the network gives it soon, and else the kept one.
async function page(request) {
  const late = new Promise((resolve) => setTimeout(resolve, 3000));
  const fresh = await Promise.race([fetch(request).catch(() => {}), late]);
  // A host may redirect index.html, and a browser shows no redirected answer as a page.
  return fresh?.ok ? fresh : kept(PAGE).then((old) => old ? new Response(old.body, old) : fetch(request));
}

addEventListener("install", (event) => event.waitUntil(install()));
addEventListener("activate", (event) => event.waitUntil(activate()));
addEventListener("fetch", (event) => {
  const address = event.request.url.replace(/[?#].*/, "");
  if (address === ROOT || address === PAGE) event.respondWith(page(event.request));
  else if (addresses.includes(address)) event.respondWith(kept(address).then((old) => old ?? fetch(event.request)));
});
