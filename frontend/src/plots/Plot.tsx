/** A Plotly figure for what stands still, under a canvas for what moves. */

import { computed, effect, type ReadonlySignal, type Signal, signal, useComputed, useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Point } from "../geometry.ts";
import { useFigure } from "../state/context.ts";
import { pageRem, type Palette } from "../state/theme.ts";
import { type Frame, pointUnder, type Sheet } from "./frame.ts";
import { type Gestures, listenForGestures, pointerIn } from "./gestures.ts";
import type { Mark } from "./marks.ts";
import { onFrames, paced } from "./pacing.ts";
import { paint } from "./paint.ts";
import { type Backdrop, drawBackdrop, Plotly, renderedCanvas } from "./plotly.ts";

/** A plot at any size and step, for the page or for a picture. Its functions may read signals. */
export interface Drawing {
  /** What it shows, for screen readers and for a picture's caption. */
  label(): string;
  /** Where a picture puts it. By default at the side. */
  role?: "main" | "strip" | "twin" | "chart";
  /** Its name, by which it is exported alone. By default its role's, or else its label's first word. */
  part?: string;
  backdrop(sheet: Sheet): Backdrop | null;
  marks(frame: Frame, step: number): Mark[];
  /** The values at the pixel that the pointer is over. */
  readout?(frame: Frame, at: Point, step: number): Mark[];
  /** What the page says of it outside the plot. A picture prints it above. */
  key?(palette: Palette): { text: string; color?: string }[];
  /** Whether it shows the answer to an earlier question. */
  stale?: ReadonlySignal<boolean>;
  /** Receives the room that it has, or null while it is out of sight. */
  room?: Signal<Sheet | null>;
}

interface Props {
  /** These three keep their identity for as long as the plot lives. */
  drawing: Drawing;
  gestures?: Gestures;
  /** Receives the frame on show. */
  frame?: Signal<Frame | null>;
  class?: string;
  children?: ComponentChildren;
}

/** By then Plotly's camera has come to rest. */
const REST_MS = 400;

export function Plot({ drawing, gestures, children, ...props }: Props) {
  const { embed, palette, position } = useFigure();
  const root = useRef<HTMLDivElement>(null);
  const [ownFrame, ownSheet] = [useSignal<Frame | null>(null), useSignal<Sheet | null>(null)];
  const [frame, sheet] = [props.frame ?? ownFrame, drawing.room ?? ownSheet];
  const label = useComputed(() => drawing.label());

  useEffect(() => {
    const element = root.current!;
    const [backdrop, canvas] = element.children as unknown as [HTMLElement, HTMLCanvasElement];
    const pointer = signal<Point | null>(null);
    // Text that was painted before its font came is painted again.
    const fontLoads = signal(0);
    const countLoad = () => fontLoads.value++;
    document.fonts.addEventListener("loadingdone", countLoad);
    const wanted = computed(() => (fontLoads.value, sheet.value && drawing.backdrop(sheet.value)));
    const overlay = onFrames(() => {
      const [shown, at, step] = [frame.value, pointer.value, position.value, fontLoads.value];
      if (!shown) return;
      const readout = pointUnder(shown, at) ? drawing.readout!(shown, at!, step) : [];
      paintLayer(canvas, shown, [...drawing.marks(shown, step), ...readout]);
    });
    const stops = [
      watchRoom(element, sheet, palette),
      keepBackdrop(backdrop, wanted, sheet, frame),
      gestures && listenForGestures(canvas, gestures, frame, () => embed.peek() !== null),
      drawing.readout && watchPointer(canvas, pointer),
      overlay.stop,
      () => document.fonts.removeEventListener("loadingdone", countLoad),
      () => frame.value = sheet.value = null,
    ];
    return () => stops.forEach((stop) => stop?.());
  }, [drawing]);

  return (
    <div ref={root} class={`plot ${props.class ?? ""}`} data-stale={drawing.stale}>
      <div class="backdrop" aria-hidden="true">
        <canvas />
        <div />
        <canvas />
      </div>
      <canvas role="img" aria-label={label} />
      {children}
    </div>
  );
}

function watchRoom(element: HTMLElement, sheet: Signal<Sheet | null>, palette: ReadonlySignal<Palette>): () => void {
  const [width, height, inSight] = [signal(0), signal(0), signal(true)];
  const resizes = new ResizeObserver(() => {
    width.value = element.clientWidth;
    height.value = element.clientHeight;
  });
  const sightings = new IntersectionObserver((seen) => inSight.value = seen.at(-1)!.isIntersecting);
  resizes.observe(element);
  sightings.observe(element);
  const stop = effect(() => {
    const room = {
      width: width.value,
      height: height.value,
      rem: pageRem.value,
      palette: palette.value,
      hasTools: true,
    };
    sheet.value = inSight.value && Math.min(room.width, room.height) > 40 ? room : null;
  });
  return () => (resizes.disconnect(), sightings.disconnect(), stop());
}

/** Where a pointer hovers. One that is pressed is busy with something else. */
function watchPointer(canvas: HTMLElement, pointer: Signal<Point | null>): () => void {
  const listening = new AbortController();
  const follow = (event: PointerEvent) =>
    pointer.value = event.type === "pointerleave" || event.buttons ? null : pointerIn(canvas, event);
  for (const kind of ["pointermove", "pointerdown", "pointerleave"] as const) {
    canvas.addEventListener(kind, follow, { signal: listening.signal });
  }
  return () => listening.abort();
}

function keepBackdrop(
  layers: HTMLElement,
  wanted: ReadonlySignal<Backdrop | null>,
  sheet: Signal<Sheet | null>,
  frame: Signal<Frame | null>,
) {
  const [under, plot, over] = layers.children as unknown as [HTMLCanvasElement, HTMLElement, HTMLCanvasElement];
  let [was3d, flatAxes] = [false, ""];
  let resting: ReturnType<typeof setTimeout>;
  /** Without a graphics card, a WebGL canvas on show slows every frame. So at rest a copy takes its place. */
  function flatten({ frame, ...marks }: Backdrop): void {
    const surface: Mark = { kind: "picture", source: renderedCanvas(plot), box: frame.box, smooth: true };
    paintLayer(under, frame, [...marks.under ?? [], surface, ...marks.over ?? []]);
    paintLayer(over, frame);
    plot.style.visibility = "hidden";
  }
  let latest: Backdrop | null = null;
  const show = paced(async (backdrop: Backdrop | null) => {
    latest = backdrop;
    clearTimeout(resting);
    // A page may hold only a few WebGL contexts, so one that is out of sight gives its own back.
    if (was3d && (!backdrop || backdrop.frame.flat)) releaseWebGL(plot);
    was3d = backdrop?.frame.flat === false;
    if (!backdrop) return;
    // Often only the marks have changed.
    const axes = was3d ? "" : JSON.stringify([backdrop.data, backdrop.layout]);
    if (was3d || axes !== flatAxes) await drawBackdrop(plot, backdrop);
    flatAxes = axes;
    plot.style.visibility = "";
    if (was3d) {
      resting = setTimeout(() => requestAnimationFrame(() => latest === backdrop && flatten(backdrop)), REST_MS);
    }
    paintLayer(under, backdrop.frame, backdrop.under);
    paintLayer(over, backdrop.frame, backdrop.over);
    const { box, width } = backdrop.frame;
    layers.parentElement!.style.setProperty("--box-top", `${box.top}px`);
    layers.parentElement!.style.setProperty("--box-right", `${width - box.left - box.width}px`);
    frame.value = backdrop.frame;
  });
  const watcher = onFrames(() => show(wanted.value));
  // Off screen there may be no display frames to wait for.
  const unsubscribe = sheet.subscribe((room) => room || show(null));
  return () => (watcher.stop(), unsubscribe(), show(null));
}

function releaseWebGL(plot: HTMLElement): void {
  const context = plot.querySelector<HTMLCanvasElement>(".gl-container canvas")?.getContext("webgl");
  Plotly.purge(plot);
  context?.getExtension("WEBGL_lose_context")?.loseContext();
}

function paintLayer(canvas: HTMLCanvasElement, frame: Frame, marks?: Mark[]): void {
  if (canvas.hidden !== !marks) canvas.hidden = !marks;
  if (!marks) return;
  const [width, height] = [frame.width, frame.height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d")!;
  context.setTransform(width / frame.width, 0, 0, height / frame.height, 0, 0);
  context.clearRect(0, 0, frame.width, frame.height);
  paint(context, marks);
}
