import type { Stroke } from "../../generated.ts";
import { classInk, hex } from "../../plots/inks.ts";
import { SurfaceThumbnail } from "../../plots/SurfaceThumbnail.tsx";
import { useFigure } from "../../state/context.ts";
import { runColor } from "../../state/theme.ts";
import { shelfOf } from "./shelf.ts";

const [WIDTH, HEIGHT] = [240, 180];

function Ink({ kind, color, x, y }: Stroke) {
  const { palette } = useFigure();
  const points = [...x].map((share, at) => `${share * WIDTH} ${(1 - y[at]) * HEIGHT}`);
  const stroke = kind === "dots" ? hex(classInk(+color)) : runColor(palette.value, { color });
  const dots = (some: string[], width: number) => <path d={`M${some.join("h0M")}h0`} stroke-width={width} />;
  return (
    <g stroke={stroke}>
      {kind !== "dots" && (
        <polyline
          points={points.join(" ")}
          stroke-width={2.2}
          stroke-dasharray={kind === "dotted" ? "1 4.5" : undefined}
        />
      )}
      {kind === "dots" ? dots(points, 3.6) : dots(points.slice(-1), 7)}
    </g>
  );
}

export function Picture({ lesson }: { lesson: string }) {
  const { pictures } = useFigure(shelfOf);
  const picture = pictures.value.find((one) => one.lesson === lesson);
  return (
    <div class="lesson-picture" aria-hidden="true">
      {picture?.ground && <SurfaceThumbnail thumbnail={picture.ground} />}
      {picture?.image && <img src={picture.image} alt="" />}
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`}>
        {picture?.strokes.map((stroke, index) => <Ink key={index} {...stroke} />)}
      </svg>
    </div>
  );
}
