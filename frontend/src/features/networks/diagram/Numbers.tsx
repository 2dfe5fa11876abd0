/** The card that gives the numbers of whatever the pointer is on. */

import { useLayoutEffect, useRef } from "preact/hooks";
import { choiceTitle, counted, formatNumber, formatShare } from "../../../format.ts";
import type { Point } from "../../../geometry.ts";
import type { Frame } from "../../../plots/frame.ts";
import { paint } from "../../../plots/paint.ts";
import { useFigure } from "../../../state/context.ts";
import { diagramOf, targetIn } from "./drawing.ts";
import { sampleUnder } from "./functions.ts";
import { argumentOf, type Panel, showsDropout, type Target, unitName } from "./panel.ts";
import type { Link, Quantity, Unit } from "./reading.ts";
import { pictureMarks, showsLinks } from "./units.ts";

interface Card {
  title: string;
  rows: [string, string][];
  remarks: (string | false)[];
}

/** In rem. */
const [PICTURE, AWAY] = [8, 1];

function titleOf(panel: Panel, unit: Unit): string {
  const { last, onImages } = panel.reading!;
  if (!unit.column) return onImages ? "The image" : `Input ${unitName(panel, unit)}`;
  return unit.column === last ? `Output ${unitName(panel, unit)}` : `Layer ${unit.column}, unit ${unit.row + 1}`;
}

function rowsOf({ concealed }: Panel, name: string, read: (quantity: Quantity) => number): Card["rows"] {
  const names: Record<Quantity, string> = { weight: name, gradient: "gradient", update: "update" };
  const told = (Object.keys(names) as Quantity[]).slice(0, concealed ? 1 : undefined);
  return told.map((quantity) => [names[quantity], formatNumber(read(quantity))]);
}

function stepOf({ reading, concealed }: Panel): string | false {
  return !concealed && `Step ${Math.max(1, reading!.diagram.step[reading!.frame])}, on its own batch`;
}

function linkCard(panel: Panel, link: Link): Card {
  const reading = panel.reading!;
  return {
    title: `${titleOf(panel, { column: link.column - 1, row: link.from })} → ${
      titleOf(panel, link).replace(/^./, (first) => first.toLowerCase())
    }`,
    rows: rowsOf(panel, "weight", (quantity) => reading.link(quantity, link)),
    remarks: [
      reading.isBundled(link.column) && `RMS of ${counted(reading.diagram.shown[0], "link")}`,
      showsDropout(panel) && reading.isCut(link) && "Dropped for the batch’s first row",
      stepOf(panel),
    ],
  };
}

function unitCard(panel: Panel, unit: Unit): Card {
  const reading = panel.reading!;
  const [values, active] = [reading.picture(unit), panel.concealed ? null : reading.active(unit)];
  const isProbability = unit.column === reading.last && panel.info.classes.length > 0;
  const kind = isProbability ? "probability" : unit.column % reading.last ? "output" : "standardised";
  const range = [Math.min(...values), Math.max(...values)].map((value) => formatNumber(value, 2)).join(" to ");
  return {
    title: titleOf(panel, unit),
    rows: [
      ...reading.onImages ? [] : [[kind, range] as [string, string]],
      ...unit.column ? rowsOf(panel, "bias", (quantity) => reading.bias(quantity, unit)) : [],
    ],
    remarks: [
      reading.onImages && unit.column > 0 &&
      (showsLinks(reading, unit)
        ? `Each pixel’s ${panel.concealed ? "weight" : panel.quantity}`
        : "How each pixel varies with it"),
      active !== null &&
      (active
        ? `On for ${formatShare(active, active < 0.01 ? 2 : 0)} of training rows`
        : "Dead: off for every training row"),
      showsDropout(panel) && reading.isDropped(unit) && "Dropped for the batch’s first row",
      unit.column > 0 && stepOf(panel),
    ],
  };
}

function cardOf(frame: Frame, panel: Panel, target: Target): Card {
  if ("link" in target) return linkCard(panel, target.link);
  if ("unit" in target) return unitCard(panel, target.unit);
  const sampled = panel.reading!.diagram[target.plot];
  const { x, value, slope } = sampleUnder(
    frame,
    panel.layout.functions![+(target.plot === "loss")],
    sampled,
    target.at,
  );
  const rows = Object.entries({ [argumentOf(panel, target.plot)]: x, value, slope });
  return {
    title: choiceTitle(sampled.name),
    rows: rows.map(([name, number]) => [name, formatNumber(number)]),
    remarks: [],
  };
}

function Enlarged({ frame, panel, unit }: { frame: Frame; panel: Panel; unit: Unit }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const side = PICTURE * frame.rem;
  const pixels = Math.round(side * devicePixelRatio);
  useLayoutEffect(() => {
    const context = canvas.current!.getContext("2d")!;
    context.setTransform(pixels / side, 0, 0, pixels / side, 0, 0);
    context.clearRect(0, 0, side, side);
    const [box, quantity] = [
      { left: 0, top: 0, width: side, height: side },
      panel.concealed ? "weight" as const : panel.quantity,
    ];
    paint(context, pictureMarks(frame, box, panel.reading!, unit, quantity, panel.info.classes.length > 0));
  });
  return <canvas ref={canvas} width={pixels} height={pixels} style={{ width: side }} aria-hidden="true" />;
}

/** Beside the pointer, on the side with more room, and within the plot. */
function place(card: HTMLElement, { width, height, rem }: Frame, [x, y]: Point): void {
  const within = (wanted: number, most: number) => `${Math.max(0, Math.min(wanted, most))}px`;
  const [wide, tall, away] = [card.offsetWidth, card.offsetHeight, AWAY * rem];
  card.style.left = within(x < width / 2 ? x + away : x - away - wide, width - wide);
  card.style.top = within(y < height / 2 ? y + away : y - away - tall, height - tall);
}

export function Numbers({ frame, at }: { frame: Frame; at: Point }) {
  const { panelsIn, wholeStep } = useFigure(diagramOf);
  const root = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => void (root.current && place(root.current, frame, at)));
  const [panel, target] = panelsIn(frame, wholeStep.value)
    .map((panel) => [panel, targetIn(panel, at, frame.rem)] as const).find(([, target]) => target) ?? [];
  if (!panel || !target) return null;
  const { title, rows, remarks } = cardOf(frame, panel, target);
  return (
    <div ref={root} class="diagram-numbers" role="tooltip" data-testid="diagram-numbers">
      <strong>{title}</strong>
      {"unit" in target && <Enlarged {...{ frame, panel }} unit={target.unit} />}
      <dl>
        {rows.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {remarks.filter(Boolean).map((remark) => <p key={remark}>{remark}</p>)}
    </div>
  );
}
