/** A formula as it is typed: echoed, and put on the plot, at each keystroke that can be read. */

import { computed, signal } from "@preact/signals";
import type { Echo, Failure, Run, Scene, SurfaceSpec } from "../../../generated.ts";
import type { Point, Window } from "../../../geometry.ts";
import { perFigure } from "../../../state/context.ts";
import { viewAfresh } from "../../../state/drafts.ts";
import { surfaceOf } from "../../../state/surface.ts";
import { runPath } from "../../../state/userSet.ts";

/** Half-typed text is usually wrong, so a fault is shown only after a pause this long. It also ends a step to undo. */
const PAUSE_MS = 350;

export const typingOf = perFigure((figure) => {
  const { ask, isSet, revise, scene, userSet } = figure;
  const { surface, surfaceInfo, surfaceKey } = surfaceOf(figure);

  /** The TeX of a formula that has been read but is not on the plot yet. */
  const echoed = signal<string[] | null>(null);
  /** Text that will not do. It is kept until it is mended or another surface is shown, so that none is lost. */
  const refusal = signal<{ text: string; failure: Failure; over: string } | null>(null);
  const fault = computed(() => refusal.value?.over === surfaceKey.value ? refusal.value : null);

  /** Typing over the whole text begins a new problem, which keeps only what the user set. */
  const isAfresh = signal(false);
  let typing = new AbortController();
  let series = Symbol();

  /** The last scene of each dimension while the editor is open, so that a detour through half-typed text loses nothing. */
  const earlier = new Map<number, Scene>();
  /** The n of the formula's sums. */
  const sizeOf = () => surfaceInfo.peek().is_sized && !isAfresh.peek() ? scene.peek().start.length : 2;

  function base({ name, based_on }: SurfaceSpec = surface.peek()): string | null {
    return !isAfresh.peek() && surfaceInfo.peek().formula ? name ?? based_on : null;
  }

  const withOwnRates = (runs: Run[]) => runs.map(({ lr, ...run }) => isSet(runPath(run, "lr")) ? { ...run, lr } : run);

  function withFormula(present: Scene, formula: string, { sliders, has_table, dimension }: Echo, size: number) {
    earlier.set(present.start.length, present);
    const { start, batch_size, view, ...rest } = present;
    const [like, isAlike] = [earlier.get(dimension), dimension === start.length];
    const based_on = like ? base(like.surface!) : null;
    const keeps = (path: string) => like && (based_on !== null || (isAlike ? isSet(path) : !isAfresh.peek()));
    const valueOf = (name: string) =>
      name === "n" && dimension > 2 && dimension === size
        ? size
        : (isAfresh.peek() ? undefined : rest.surface!.params[name] ?? like?.surface?.params[name]) ??
          userSet.peek()[`surface.params.${name}`];
    return {
      ...rest,
      surface: {
        formula,
        based_on,
        params: Object.fromEntries(sliders.map((name) => [name, valueOf(name)])),
        ...keeps("surface.domain") && { domain: like!.surface!.domain },
      },
      runs: withOwnRates(isAlike ? rest.runs : rest.runs.map(({ start: _, ...run }) => run as Run)),
      ...keeps("start") && { start: like!.start },
      ...has_table && { batch_size: batch_size ?? userSet.peek().batch_size },
      view: isAfresh.peek() || !isAlike ? viewAfresh(view, true) : view,
    };
  }

  /** A formula in one variable, on the surface's plot. The domain that it keeps says that it has two. */
  function asSurface(present: Scene, formula: string, echo: Echo, size: number) {
    if (present.start.length !== 2 || !present.surface) return present;
    const draft = withFormula(present, formula, { ...echo, dimension: 2 }, size);
    return { ...draft, surface: { ...draft.surface, domain: present.surface.domain } };
  }

  /** Resolves to whether the formula is on the plot. */
  async function typed(text: string, pause = PAUSE_MS, size = sizeOf()): Promise<boolean> {
    typing.abort();
    const { signal: stop } = typing = new AbortController();
    if ([surfaceInfo.peek().formula.trim(), ""].includes(text.trim()) && (size === sizeOf() || isAfresh.peek())) {
      echoed.value = refusal.value = null;
      return true;
    }
    const [formula, paused] = [text.trimEnd(), new Promise((resolve) => setTimeout(resolve, pause))];
    const ownSeries = series;
    paused.then(() => stop.aborted || (series = Symbol()));
    const refused = (failure: Failure) =>
      paused.then(() => stop.aborted || (refusal.value = { text, failure, over: surfaceKey.peek() }));
    const echo = await ask<Echo>("echo", { ask: { formula, based_on: base(), n: size } }, stop);
    if (!echo || stop.aborted) return false;
    if (echo.type === "failure") refused(echo);
    else [echoed.value, refusal.value] = [echo.tex, null];
    const how = { refused, stop, series: ownSeries };
    // Half-typed text often has fewer variables than the whole, so another dimension waits for the pause.
    if (echo.type === "echo" && echo.dimension !== scene.peek().start.length) {
      const isPartOfSurface = pause && echo.dimension === 1 && scene.peek().start.length === 2;
      if (isPartOfSurface) revise((scene) => asSurface(scene, formula, echo, size), { ...how, refused() {} });
      await paused;
    }
    const shown = echo.type === "echo" &&
      await revise((scene) => scene.surface ? withFormula(scene, formula, echo, size) : scene, how);
    if (!stop.aborted) echoed.value = null;
    return shown;
  }

  /** A typed formula's chosen rates suit its new domain, and a chosen start that is outside moves in. */
  const changeDomain = (axis: number, end: number, value: number) =>
    revise(({ start, view, ...rest }) => {
      const [own, isTyped] = [rest.surface!, rest.surface!.formula !== null];
      const domain = own.domain.with(axis, own.domain[axis].with(end, value) as Point) as Window;
      return {
        ...rest,
        surface: { ...own, domain },
        ...isTyped && { runs: withOwnRates(rest.runs) },
        ...(!isTyped || isSet("start") || start.every((at, axis) => domain[axis][0] <= at && at <= domain[axis][1])) &&
          { start },
        view: { ...view, window: null },
      };
    });
  const changeSize = (size: number) => (isAfresh.value = false, typed(surfaceInfo.peek().formula, 0, size));
  /** When the editor opens. */
  const beginTyping = () => (earlier.clear(), isAfresh.value = false);
  return { beginTyping, changeSize, changeDomain, echoed, fault, isAfresh, typed };
});
