import { computed } from "@preact/signals";
import { formatNumber } from "../../format.ts";
import { perFigure, useFigure } from "../../state/context.ts";
import { probe } from "../../state/probe.ts";

const estimates = (run?: Record<string, unknown>) => run?.gradient === "forward" || run?.gradient === "central";

const [WIDTH, HEIGHT] = [280, 64];

const differenceErrorOf = perFigure((figure) => {
  const { described, runs, scene } = figure;

  const differences = probe(figure, "differences", () => {
    if (!runs.value.some(estimates)) return null;
    const { choices } = described.value.runs.flatMap(({ options }) => options).find(({ name }) => name === "gradient")!;
    return [
      ...scene.value.start,
      ...runs.value.flatMap((run) => [choices.indexOf(run.gradient as string), Number(run.h ?? 1)]),
    ];
  });

  /** The decades of error that the sketch spans. */
  const decades = computed(() => {
    const { forward, central } = differences.value!;
    const powers = [...forward, ...central].map(Math.log10).filter(Number.isFinite);
    return powers.length ? [Math.min(...powers) - 0.5, Math.max(...powers) + 0.5] : [-1, 1];
  });
  return { decades, differences };
});

/** How wrong a run's estimated gradient is at the start, and how that depends on h. */
export function DifferenceError({ index }: { index: number }) {
  const { decades, differences, runs } = useFigure(differenceErrorOf);
  const [run, answer] = [runs.value[index], differences.value];
  if (!estimates(run) || !answer) return null;
  const [low, high] = decades.value;
  const [first, last] = [answer.h[0], answer.h.at(-1)!].map(Math.log10);
  const place = (h: number, error: number) => [
    Math.min(1, Math.max(0, (Math.log10(h) - first) / (last - first))) * WIDTH,
    Math.min(1, Math.max(0, (high - Math.log10(error)) / (high - low))) * HEIGHT,
  ];
  const curve = [...answer[run.gradient as string]].map((error, node) => place(answer.h[node], error));
  const [cx, cy] = place(run.h as number, answer.error[index]);
  return (
    <figure class="difference-error">
      <figcaption>
        At the start the gradient is off by <strong>{formatNumber(answer.error[index])}</strong>, in a length of{" "}
        {formatNumber(answer.length[0])}.
      </figcaption>
      <svg viewBox={`-5 -5 ${WIDTH + 10} ${HEIGHT + 24}`} role="img" aria-label="The error against h, on log scales">
        <polyline points={curve.filter(([, y]) => !Number.isNaN(y)).join(" ")} />
        {!Number.isNaN(cy) && <circle {...{ cx, cy }} r={4} />}
        <text y={HEIGHT + 15}>small h: rounding</text>
        <text x={WIDTH} y={HEIGHT + 15} text-anchor="end">large h: curvature</text>
      </svg>
    </figure>
  );
}
