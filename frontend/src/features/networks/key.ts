/** The lines beneath the tiles that say how to read them. */

import { formatNumber, shortened, shortenedApart } from "../../format.ts";
import type { NetworkInfo, Points } from "../../generated.ts";
import type { Frame } from "../../plots/frame.ts";
import { classInk, hex } from "../../plots/inks.ts";
import { smallPrint } from "../../plots/legend.ts";
import type { Mark } from "../../plots/marks.ts";
import { textWidth } from "../../plots/paint.ts";
import { memberLine } from "./members.ts";
import { crossMark, rowMarks, sampleMark, UNUSED } from "./tiles.ts";

export interface Entry {
  text: string;
  /** Stands in for the text where the key would crowd the tiles. */
  brief?: string;
  /** Its width in rem, and its marks from a left end. */
  sign?: [number, (x: number, y: number) => Mark[]];
}

const MAX_NAMED_CLASSES = 10;
const LEADING = 1.3;

function entriesOf(frame: Frame, points: Points | null, info: NetworkInfo): Entry[] {
  const { rem, palette } = frame;
  const dot = (text: string, color: string, hollow = false): Entry => ({
    text,
    sign: [0.5, (x, y) => {
      const at = [x + rem / 4, y];
      return rowMarks(hollow ? [] : at, hollow ? at : [], color, palette.page, rem / (hollow ? 4.5 : 4));
    }],
  });
  const tinted = (names: string[]) => names.map((name, index) => dot(name, hex(classInk(index))));
  if (!points) {
    return [{ text: `${info.test_rows ? "Test" : "Training"} rows: true class down, predicted across` }];
  }
  const crossed: Entry = {
    text: "misclassified",
    sign: [0.5, (x, y) => [crossMark(frame, [[x + rem / 4, y]], rem / 4)]],
  };
  if (points.view === "gallery") return [{ text: `${info.test_rows ? "Test" : "Training"} images` }, crossed];
  if (points.view === "features") {
    const samples = (
      x: number,
      y: number,
    ) => [sampleMark(points, { left: x, top: y - 0.55 * rem, height: 1.1 * rem })];
    return [{ text: "Weights into the first layer" }, ...tinted(["negative", "positive"]), {
      text: "data",
      sign: [12.3, samples],
    }];
  }
  const { classes } = info;
  const [target, across, up] = [info.target, ...points.axes].map((name) => shortened(name, 24));
  const colors = classes.length
    ? tinted(classes.length > MAX_NAMED_CLASSES ? [] : shortenedApart(classes, 16))
    : tinted(points.view === "boundary" ? [`low ${target}`, `high ${target}`] : []);
  const range = (values: Points["x"]) => [Math.min, Math.max].map((end) => formatNumber(end(...values))).join(" to ");
  // A curve of classes shows their probabilities.
  const height = points.view === "curve" && classes.length ? "" : `, ${range(points.y)}`;
  const spans = [{ text: `across: ${across}, ${range(points.x)}`, brief: `across: ${across}` }, {
    text: `up: ${up}${height}`,
    brief: `up: ${up}`,
  }];
  return [
    ...colors,
    dot("test rows", palette.muted, true),
    ...points.marks_errors ? [crossed] : [],
    ...across === "x" && up === "y" ? [] : points.is_projection ? [{ text: "a projection of all inputs" }] : spans,
    ...points.is_slice ? [{ text: "shaded for a typical row at each point", brief: "others typical" }] : [],
  ];
}

/** Confusion matrices have no points. */
export function layOutKey(
  frame: Frame,
  points: Points | null,
  info: NetworkInfo,
  room: number,
  { hasMembers = false, hasUnused = false } = {},
) {
  const { palette, rem } = frame;
  const member: Entry = { text: "members", sign: [1, (x, y) => [memberLine(frame, [x, y, x + rem, y], palette.ink)]] };
  const unused: Entry = {
    text: "not given to the run",
    sign: [
      0.5,
      (x, y) => [{ kind: "dots", points: [x + rem / 4, y], radius: rem / 4, color: palette.ink, opacity: UNUSED }],
    ],
  };
  const entries = [
    ...entriesOf(frame, points, info),
    ...hasMembers ? [member] : [],
    ...hasUnused && points?.x.length ? [unused] : [],
  ];
  const whole = flowed(frame, entries, room);
  if (whole.height <= frame.box.height / 4) return whole;
  return flowed(frame, entries.map((entry) => ({ ...entry, text: entry.brief ?? entry.text })), room);
}

/** From the top left corner, in as many lines as it takes. */
export function flowed(frame: Frame, entries: Entry[], room: number) {
  const { rem, palette } = frame;
  const marks: Mark[] = [];
  let [x, y, width] = [0, LEADING * rem / 2, 0];
  for (const { text, sign } of entries) {
    const label = { ...smallPrint(frame, text, 0, 0), color: palette.muted };
    const indent = sign ? (sign[0] + 0.3) * rem : 0;
    const length = indent + textWidth(label);
    if (x > 0 && x + length > room) [x, y] = [0, y + LEADING * rem];
    marks.push(...sign?.[1](x, y) ?? [], { ...label, x: x + indent, y });
    width = Math.max(width, x + length);
    x += length + rem;
  }
  return { marks, width, height: y + LEADING * rem / 2 };
}
