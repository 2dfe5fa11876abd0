import { useEffect, useRef } from "preact/hooks";
import type { Thumbnail } from "../generated.ts";
import { useFigure } from "../state/context.ts";

const BANDS = 9;
const PIXELS = 200;

/** Bands of height as more or less of one ink, enlarged first so that their edges are smooth. */
function paintThumbnail(canvas: HTMLCanvasElement, { size, height }: Thumbnail, ink: number[]): void {
  const small = new OffscreenCanvas(size, size);
  const levels = new ImageData(size, size);
  height.forEach((value, node) => levels.data.set([255 * value, 0, 0, 255], 4 * node));
  small.getContext("2d")!.putImageData(levels, 0, 0);
  const context = canvas.getContext("2d", { willReadFrequently: true })!;
  context.setTransform(1, 0, 0, -1, 0, PIXELS);
  context.drawImage(small, 0, 0, PIXELS, PIXELS);
  const image = context.getImageData(0, 0, PIXELS, PIXELS);
  for (let i = 0; i < image.data.length; i += 4) {
    image.data[i + 3] = Math.floor(image.data[i] * BANDS / 256) * 210 / BANDS;
    image.data.set(ink, i);
  }
  context.putImageData(image, 0, 0);
}

export function SurfaceThumbnail({ thumbnail }: { thumbnail?: Thumbnail }) {
  const { dark } = useFigure();
  const canvas = useRef<HTMLCanvasElement>(null);
  const isDark = dark.value;
  useEffect(() => {
    if (thumbnail) paintThumbnail(canvas.current!, thumbnail, isDark ? [120, 150, 182] : [62, 100, 138]);
  }, [thumbnail, isDark]);
  return <canvas ref={canvas} class="thumbnail" width={PIXELS} height={PIXELS} aria-hidden="true" />;
}
