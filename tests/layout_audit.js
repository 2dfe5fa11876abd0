// Finds what a reader could not read or reach. Text on canvases comes from KEEP_WRITING in driver.py.
(() => {
  const SMALLEST_TYPE = 11;
  const SMALLEST_PLOT = 90;
  const SHORTEST_TRACK = 50;
  const SLACK = 1.5;

  const front = () => document.querySelector("dialog[open]") ?? document.body;
  const all = (selector) => [...front().querySelectorAll(selector)].filter(isShown);
  const ancestors = (element) => element ? [element, ...ancestors(element.parentElement)] : [];
  const style = (element) => getComputedStyle(element);
  const isShown = (element) =>
    element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
    !element.closest(".notices, .key-hint, .preview") &&
    !ancestors(element).some((one) => style(one).clipPath === "inset(50%)");
  const boxOf = ({ left, top, right, bottom }) => ({ left, top, right, bottom });
  const common = (a, b) => ({
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  });
  const hasArea = (box) => box.right - box.left > SLACK && box.bottom - box.top > SLACK;
  const typeSize = (element) => parseFloat(style(element).fontSize) * element.currentCSSZoom;
  /** A line of text without the room above and below its letters. */
  const inked = (line, size) => {
    const spare = Math.max(0, line.height - 0.75 * size) / 2;
    const isTurned = line.height > 2 * size && line.width < 2 * size;
    return isTurned ? boxOf(line) : { ...boxOf(line), top: line.top + spare, bottom: line.bottom - spare };
  };

  function* texts() {
    const walker = document.createTreeWalker(front(), NodeFilter.SHOW_TEXT);
    for (let node; node = walker.nextNode();) {
      const [element, text, range] = [node.parentElement, node.data.trim(), new Range()];
      if (!text || element.closest(".katex, select, textarea, #js-plotly-tester") || !isShown(element)) continue;
      range.selectNode(node);
      // An exponent is as legible as its base.
      const size = typeSize(element.closest("text") ?? element.closest("sup, sub")?.parentElement ?? element);
      for (const line of range.getClientRects()) yield { element, text, size, box: inked(line, size) };
    }
    for (const element of all(".katex-html > *")) {
      const [whole, size] = [element.closest(".katex"), typeSize(element)];
      const text = whole.querySelector("annotation").textContent;
      yield { element, text, size, box: inked(element.getBoundingClientRect(), size) };
    }
    for (const element of all('input[type="text"]:not(.name input), select')) {
      const [text, size] = [element.selectedOptions?.[0]?.text ?? element.value, typeSize(element)];
      const isCut = element.scrollWidth > element.clientWidth + SLACK;
      yield { element, text, size, isCut, box: inked(element.getBoundingClientRect(), size) };
    }
    for (const element of all("button.icon > svg")) {
      yield { element, text: element.parentElement.ariaLabel, box: boxOf(element.getBoundingClientRect()) };
    }
    for (const element of all(".plot canvas")) {
      const { left, top, width } = element.getBoundingClientRect();
      const unit = width / element.clientWidth;
      for (const [text, , , corners, size] of element.written ?? []) {
        const [xs, ys] = [corners.map(({ x }) => left + unit * x), corners.map(({ y }) => top + unit * y)];
        const box = { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
        yield { element, text, size: size * unit, box, isCut: /.…$/.test(text) };
      }
    }
  }

  /** What the boxes around an element leave of it. Scrolling up and down may bring it back; nothing else does. */
  function placeOf({ element, box }) {
    let [seen, scroller, isCut, isAway] = [box, null, false, false];
    for (const around of ancestors(element.parentElement)) {
      if (around.querySelector(":scope > dialog[open]")?.contains(element)) break;
      const { overflowX, overflowY, display } = style(around);
      const isPage = around === document.documentElement;
      if (!isPage && (display === "contents" || (overflowX === "visible" && overflowY === "visible"))) continue;
      const room = isPage ? new DOMRect(0, 0, innerWidth, innerHeight) : around.getBoundingClientRect();
      isCut ||= box.left < room.left - SLACK || box.right > room.right + SLACK;
      const isBeyond = box.top < room.top - SLACK || box.bottom > room.bottom + SLACK;
      if (overflowY === "auto" && around.scrollHeight > around.clientHeight) {
        isAway ||= isBeyond;
        scroller ??= around;
        box = { ...box, top: room.top, bottom: room.bottom };
      } else isCut ||= isBeyond;
      seen = common(seen, room);
    }
    const stuck = ancestors(element).find((one) => style(one).position === "sticky");
    return { seen, scroller, stuck, isCut, isAway };
  }

  const boxed = (element, text) => ({ element, text, box: boxOf(element.getBoundingClientRect()) });

  /** A plot is painted only while it is in sight. */
  const isUnpainted = (element) => element.closest(".plot") && !hasArea(placeOf(boxed(element.closest(".plot"))).seen);

  function* faults(parts, mayScroll) {
    const words = [...texts()].filter(({ element, box }) => hasArea(box) && !isUnpainted(element));
    for (const { text, size } of words) if (size < SMALLEST_TYPE) yield `small: “${text}” is ${size.toFixed(1)} px`;
    const plots = all(".plot").map((plot) => boxed(plot, plot.querySelector(":scope > canvas").ariaLabel));
    const things = [...words, ...plots].map((thing) => {
      const place = placeOf(thing);
      return { ...thing, ...place, isCut: thing.isCut || place.isCut };
    });
    for (const [index, a] of things.entries()) {
      if (a.isCut) yield `clipped: “${a.text}”`;
      for (const b of things.slice(index + 1)) {
        // What sticks covers the rest only until that is scrolled.
        const [one, other] = a.scroller === b.scroller ? [a.box, b.box] : [a.seen, b.seen];
        if (a.stuck !== b.stuck || !hasArea(common(one, other))) continue;
        const isOnIt = b.element.matches(".plot") &&
          (b.element.contains(a.element) || a.element.closest(".figure-tool"));
        const isOneText = a.element.closest(".katex, text")?.contains(b.element);
        if (!isOnIt && !isOneText) yield `overlap: “${a.text}” and “${b.text}”`;
      }
    }
    for (const { text, box } of plots) {
      if (Math.min(box.right - box.left, box.bottom - box.top) < SMALLEST_PLOT) yield `no room: “${text}”`;
    }
    for (const button of all("button")) {
      const [own, room] = [button, button.closest("header, footer") ?? button].map((one) => one.getBoundingClientRect());
      if (own.right > room.right + SLACK) yield `spills: “${button.ariaLabel ?? button.textContent}”`;
    }
    for (const slider of all('input[type="range"]')) {
      if (slider.getBoundingClientRect().width < SHORTEST_TRACK) yield `no track: “${slider.ariaLabel}”`;
    }
    for (const [part, selector] of Object.entries(parts)) {
      const shown = all(selector).map((element) => boxed(element)).filter(({ box }) => hasArea(box)).map(placeOf);
      if (!shown.length || shown.some(({ isCut }) => isCut)) yield `not visible: ${part}`;
      else if (!mayScroll && shown.some(({ isAway }) => isAway)) yield `out of view: ${part}`;
    }
  }

  /** Until the server has answered, and every plot in sight has been painted at its size. */
  async function drawn(frames) {
    const isDue = (canvas) =>
      Math.min(canvas.clientWidth, canvas.clientHeight) > 40 &&
      !isUnpainted(canvas) &&
      Math.abs(canvas.width - canvas.clientWidth) + Math.abs(canvas.height - canvas.clientHeight) > 2;
    for (let quiet = 0, waited = 0; quiet < frames && waited < 300; quiet++) {
      await new Promise(requestAnimationFrame);
      if (document.querySelector("[data-testid=busy]")?.dataset.busy !== "false") quiet = 0;
      else if (all(".plot > canvas").some(isDue)) quiet = 0, waited++;
    }
  }

  async function look(parts, mayScroll, frames) {
    await drawn(frames);
    const found = [...faults(parts, mayScroll)];
    for (const plot of all(".plot").filter(isUnpainted)) {
      if (!isUnpainted(plot)) continue;
      plot.scrollIntoView();
      await drawn(frames);
      found.push(...faults({}, true));
    }
    for (const scrolled of document.querySelectorAll("main *")) if (scrolled.scrollTop) scrolled.scrollTop = 0;
    return [...new Set(found)];
  }

  /** `parts` gives a selector for each part that must show. A quick look may catch a layout that is still moving. */
  globalThis.auditLayout = async (parts, mayScroll) =>
    (await look(parts, mayScroll, 4)).length ? look(parts, mayScroll, 30) : [];
})();
