/** The live app: the page behind the socket engine, or as a static site. */

import { showApp } from "./app/App.tsx";
import type { Engine } from "./engine/engine.ts";
import { connect } from "./engine/socket.ts";
import { greetHost } from "./features/lectures/host.ts";
import { offerPictures } from "./features/pictures/headless.ts";
import { addressOf } from "./state/address.ts";
import { createFigure } from "./state/figure.ts";
import { features } from "./workbench/feature.ts";

function start(engine: Engine): void {
  const figure = createFigure(null, engine, { fillsPage: true });
  offerPictures(figure.engine);
  // A page that is opened only to draw a picture shows nothing, and so computes nothing else.
  if (location.hash === "#pictures") import("./features/pictures/make.ts");
  else {
    greetHost(figure);
    addressOf(figure).followAddress((fragment) => features.some(({ page }) => page?.owns(fragment)));
    showApp(figure);
  }
}

const site = document.querySelector<HTMLMetaElement>('meta[name="talweg-site"]');
const server = site && !("served" in site.dataset)
  ? undefined
  : connect(new URL("socket", location.href.replace(/^http/, "ws")));
if (site) import("./site.ts").then(({ connectToSite }) => start(connectToSite(JSON.parse(site.content), server)));
else start(server!);
