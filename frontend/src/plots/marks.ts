/** What is drawn over a plot, as plain data in pixels, so that any painter can draw it. */

interface Ink {
  color: string;
  opacity?: number;
}

export interface Line extends Ink {
  kind: "line";
  /** x, y, x, y, … A NaN pair lifts the pen. */
  points: number[];
  width: number;
  dash?: number[];
}

export interface Area extends Ink {
  kind: "area";
  /** As a line's; each piece is closed and filled. */
  points: number[];
  outline?: { color: string; width: number };
}

export interface Dots extends Ink {
  kind: "dots";
  points: number[];
  radius: number;
}

export interface Label extends Ink {
  kind: "text";
  /** Shown as it is, never as markup, but for TeX between dollar signs. */
  text: string;
  /** `y` is the middle of the line. */
  x: number;
  y: number;
  size: number;
  align?: "left" | "center" | "right";
  weight?: number;
  halo?: string;
  /** Of a piece of typeset mathematics. Its `y` is then the baseline. */
  face?: { style: string; family: string };
}

export interface Picture {
  kind: "picture";
  source: HTMLCanvasElement;
  box: Box;
  /** The part of the box that shows. */
  clip?: Box;
  smooth?: boolean;
  opacity?: number;
}

export interface Shape extends Ink {
  kind: "shape";
  /** SVG path data. */
  path: string;
  /** Without one, the shape is filled. */
  stroke?: { width: number; join: "round" | "bevel"; dash?: number[] };
}

export type Matrix = [number, number, number, number, number, number];

export const matrixOf = ({ a, b, c, d, e, f }: DOMMatrix): Matrix => [a, b, c, d, e, f];

export interface Group {
  kind: "group";
  marks: Mark[];
  matrix?: Matrix;
  /** SVG path data, in the same coordinates as the marks. */
  clip?: string;
  /** What names keep clear of, as they do of text. */
  room?: Box;
}

export type Mark = Line | Area | Dots | Label | Picture | Shape | Group;

export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

export const boxPath = ({ left, top, width, height }: Box): string => `M${left} ${top}h${width}v${height}h${-width}z`;

const STAR = [10, -90, 1.55, 0.5];
/** Corners, turn, size, and how far every second corner is pulled in. */
const SHAPES = [[20, 0, 1, 1], [4, 45, 1.25, 1], [3, -90, 1.45, 1], [4, 0, 1.35, 1], [3, 90, 1.45, 1], STAR];

/** The outline of a run's marker. Runs differ by shape as well as by colour. */
export function markerPoints(slot: number, x: number, y: number, radius: number): number[] {
  const [corners, turn, size, pull] = SHAPES[slot % SHAPES.length];
  return Array.from({ length: corners }, (_, corner) => {
    const angle = (turn / 360 + corner / corners) * 2 * Math.PI;
    const reach = radius * size * (corner % 2 ? pull : 1);
    return [x + reach * Math.cos(angle), y + reach * Math.sin(angle)];
  }).flat();
}

/** In line widths. */
export const DASHES = { solid: undefined, dashed: [4, 1.5], dotted: [1, 1.5], dashdot: [4, 1.5, 1, 1.5] };

export const runDash = ({ dash }: { dash: keyof typeof DASHES }, width: number): number[] | undefined =>
  DASHES[dash]?.map((length) => length * width);

/** An arrowhead with its tip at (x, y). */
export function arrowhead(x: number, y: number, angle: number, length: number): number[] {
  const corner = (
    turn: number,
    reach: number,
  ) => [x - reach * Math.cos(angle + turn), y - reach * Math.sin(angle + turn)];
  return [x, y, ...corner(0.45, length), ...corner(0, 0.7 * length), ...corner(-0.45, length)];
}
