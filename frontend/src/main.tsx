/** The live app: the page behind the socket engine. */

import { showApp } from "./app/App.tsx";
import { connect } from "./engine/socket.ts";
import { greetHost } from "./features/lectures/host.ts";
import { offerPictures } from "./features/pictures/headless.ts";
import { addressOf } from "./state/address.ts";
import { createFigure } from "./state/figure.ts";
import { features } from "./workbench/feature.ts";

const figure = createFigure(null, connect(new URL("socket", location.href.replace(/^http/, "ws"))), {
  fillsPage: true,
});
offerPictures(figure.engine);
// A page that is opened only to draw a picture shows nothing, and so computes nothing else.
if (location.hash === "#pictures") import("./features/pictures/make.ts");
else {
  greetHost(figure);
  addressOf(figure).followAddress((fragment) => features.some(({ page }) => page?.owns(fragment)));
  showApp(figure);
}
