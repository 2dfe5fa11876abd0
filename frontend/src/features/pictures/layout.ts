/** Where each plot on show goes in a picture. */

import { bestGrid, type Sheet } from "../../plots/frame.ts";
import type { Box, Label } from "../../plots/marks.ts";
import type { Drawing } from "../../plots/Plot.tsx";
import { textWidth, wrapped } from "../../plots/text.ts";

export interface Panel {
  drawing: Drawing;
  box: Box;
  caption: Label[];
}

/** The share of the picture that the main plot keeps beside one other plot, two, and more. */
const MAIN_SHARES = [0.63, 0.52, 0.38];
/** The share of the main plot's room that a plot of role `strip` takes: beneath it, or beside it where the room is low. */
const STRIP_SHARE = 0.5;
/** How much a plot of role `twin` leaves to the side plots, of the share that they would have. */
const TWIN_LEAVES = 0.6;
/** The share of its height that a chart gives up to a docked plot above it, which needs it more. */
const CHART_CEDES = 0.3;
const LEADING = 1.15;
/** In rem, what the other plots need for their axes. */
const LEAST_ROOM = 8;

/** What the page says of a plot in words, flowed into lines at the top of its cell. */
function captionOf(drawing: Drawing, sheet: Sheet, cell: Box): Label[] {
  const { rem, palette } = sheet;
  // A chart's axes say what it shows, and a low one needs the line more.
  if (drawing.role === "chart" && !drawing.key?.(palette).length && cell.height < 1.25 * LEAST_ROOM * rem) return [];
  const [left, width, leading] = [cell.left + 0.5 * rem, cell.width - 0.5 * rem, LEADING * rem];

  const first = { kind: "text", x: left, y: cell.top + leading / 2, size: 0.9 * rem } as const;
  const lines = wrapped({ ...first, text: drawing.label(), weight: 600, color: palette.ink }, width, leading);

  let x = Infinity;
  for (const words of drawing.key?.(palette) ?? []) {
    const label = { ...first, color: palette.muted, ...words, y: lines.at(-1)!.y, size: 0.8 * rem };
    if (x + textWidth(label) <= left + width) lines.push({ ...label, x });
    else lines.push(...wrapped({ ...label, y: label.y + leading }, width, leading));
    x = lines.at(-1)!.x + textWidth(lines.at(-1)!) + 0.8 * rem;
  }
  return lines;
}

/** Cut a box into equal cells that are as near as can be to a chart's usual shape. */
function cells(box: Box, count: number, gap: number): Box[] {
  const { columns, width, height } = bestGrid(count, (columns, rows) => {
    const [width, height] = [(box.width + gap) / columns - gap, (box.height + gap) / rows - gap];
    return { width, height, size: Math.min(width / 1.3, height) };
  });
  return Array.from({ length: count }, (_, index) => ({
    left: box.left + index % columns * (width + gap),
    top: box.top + Math.floor(index / columns) * (height + gap),
    width,
    height,
  }));
}

/** The others stand beside the main plot in a wide picture, and beneath it in a tall one. */
export function arrange([main, ...company]: Drawing[], sheet: Sheet, room: Box): Panel[] {
  const panel = (drawing: Drawing, cell: Box, caption: Label[] = []): Panel => {
    const taken = caption.length ? caption.at(-1)!.y + LEADING * sheet.rem / 2 - cell.top : 0;
    const [width, height] = [Math.floor(cell.width), Math.floor(cell.height - taken)];
    if (Math.min(width, height) < 3 * sheet.rem) {
      throw new Error("The plots have no room. Choose smaller type or another shape, or one part alone.");
    }
    return { drawing, box: { ...cell, top: cell.top + taken, width, height }, caption };
  };
  const strip = company.find((drawing) => drawing.role === "strip");
  const twin = company.find((drawing) => drawing.role === "twin");
  const others = company.filter((drawing) => drawing !== strip && drawing !== twin);
  const gap = 0.6 * sheet.rem;
  const [edge, extent] = sheet.width > 1.2 * sheet.height ? ["left", "width"] as const : ["top", "height"] as const;
  const stacked = (cell: Box): Panel[] => {
    if (!strip) return [panel(main, cell, main.role === "main" ? [] : captionOf(main, sheet, cell))];
    const [edge, extent] = cell.width > 1.8 * cell.height ? ["left", "width"] as const : ["top", "height"] as const;
    const kept = (1 - STRIP_SHARE) * cell[extent];
    const rest = { ...cell, [edge]: cell[edge] + kept, [extent]: cell[extent] - kept };
    return [panel(main, { ...cell, [extent]: kept }), panel(strip, rest, captionOf(strip, sheet, rest))];
  };
  const mainPanels = (cell: Box): Panel[] => {
    if (!twin) return stacked(cell);
    const half = { ...cell, [extent]: (cell[extent] - gap) / 2 };
    const beside = { ...half, [edge]: cell[edge] + half[extent] + gap };
    return [...stacked(half), panel(twin, beside, captionOf(twin, sheet, beside))];
  };
  if (!others.length) return mainPanels(room);
  const aside = 1 - MAIN_SHARES[Math.min(others.length, MAIN_SHARES.length) - 1];
  const share = (1 - aside * (twin || main.role === "twin" ? TWIN_LEAVES : 1)) * room[extent];
  const kept = Math.min(share, Math.max(room[extent] / 2, room[extent] - gap - LEAST_ROOM * sheet.rem));
  const rest = cells(
    { ...room, [edge]: room[edge] + kept + gap, [extent]: room[extent] - kept - gap },
    others.length,
    gap,
  );
  if (others.length === 2 && others[1].role === "chart" && rest[1].top > rest[0].top) {
    const ceded = CHART_CEDES * rest[1].height;
    rest[0].height += ceded;
    rest[1] = { ...rest[1], top: rest[1].top + ceded, height: rest[1].height - ceded };
  }
  return [
    ...mainPanels({ ...room, [extent]: kept }),
    ...others.map((drawing, index) => panel(drawing, rest[index], captionOf(drawing, sheet, rest[index]))),
  ];
}
