/** What a picture is asked for with. Python's `save_picture` sends the same. */

import SHAPES from "../../../../backend/talweg/api/shapes.json" with { type: "json" };

export { SHAPES };
export type Shape = keyof typeof SHAPES;

export type Format = "png" | "svg" | "pdf" | "gif" | "mp4";

export interface Settings {
  format: Format;
  /** In pixels. */
  size: [number, number];
  /** Printed at its width, the picture has no type under 7 pt. */
  shape?: Shape | null;
  theme: "light" | "dark";
  /** Enlarges type and lines. */
  textScale: number;
  /** Null gives the problem's name and formula, and "" no heading at all. */
  title: string | null;
  /** Whether the figures beside the main plot come along. */
  panels: boolean;
  /** The name of the one plot to show. */
  part?: string | null;
  legend: boolean;
  /** The step that a still shows, and that a video ends on. Null is the one on show, or a video's last. */
  step: number | null;
  /** How long a video takes to play, or null for as long as the page takes. */
  seconds: number | null;
}

/** How slow work is watched and stopped. */
export interface Watch {
  signal?: AbortSignal;
  progress?(share: number): void;
}
