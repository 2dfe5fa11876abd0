/** The live app: the page behind the socket engine, or as a static site. */

import { signal } from "@preact/signals";
import { showApp } from "./app/App.tsx";
import { type Engine, whenQuiet } from "./engine/engine.ts";
import { withFallback } from "./engine/fallback.ts";
import { connect } from "./engine/socket.ts";
import { greetHost } from "./features/lectures/host.ts";
import { offerPictures } from "./features/pictures/headless.ts";
import { addressOf } from "./state/address.ts";
import { createFigure, type Figure } from "./state/figure.ts";
import { features } from "./workbench/feature.ts";

function start(engine: Engine): Figure {
  const figure = createFigure(null, engine, { fillsPage: true });
  offerPictures(figure.engine);
  // A page that is opened only to draw a picture shows nothing, and so computes nothing else.
  if (location.hash === "#pictures") import("./features/pictures/make.ts");
  else {
    greetHost(figure);
    addressOf(figure).followAddress((fragment) => features.some(({ page }) => page?.owns(fragment)));
    showApp(figure);
  }
  return figure;
}

const [LONGEST_WAIT_MS, RETRY_MS] = [10_000, 60_000];
const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Once the first scene is done, the page fetches an engine of its own, as soon as the server has made it. */
async function startServed(server: Engine): Promise<void> {
  const [standby, address] = [signal<Engine | null>(null), new URL("standby.js", location.href).href];
  const figure = start(withFallback(server, standby));
  await Promise.race([whenQuiet(server), pause(LONGEST_WAIT_MS)]);
  while ((await fetch(address, { method: "HEAD" }).catch(() => null))?.status !== 200) {
    await pause(RETRY_MS);
  }
  standby.value = await (await import("./standby.ts")).standbyEngine(address, server, figure);
}

const site = document.querySelector<HTMLMetaElement>('meta[name="talweg-site"]');
const server = site && !("served" in site.dataset)
  ? undefined
  : connect(new URL("socket", location.href.replace(/^http/, "ws")));
if (site) import("./site.ts").then(({ connectToSite }) => start(connectToSite(JSON.parse(site.content), server)));
else if (location.hash === "#pictures") start(server!);
else startServed(server!).catch(console.warn);
