/** How components and features reach a figure, and keep state of their own in it. */

import { untracked } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Figure } from "./figure.ts";

export const FigureContext = createContext<Figure>(null!);

/** State that each figure has one of. It is made when first asked for, and ends with its figure. */
export function perFigure<State>(create: (figure: Figure) => State): (figure: Figure) => State {
  return (figure) => {
    if (!figure.extensions.has(create)) figure.extensions.set(create, untracked(() => create(figure)));
    return figure.extensions.get(create) as State;
  };
}

type Joined<States> = States extends [infer First, ...infer Rest] ? First & Joined<Rest> : unknown;

/** The figure that a component is in, joined with any `perFigure` state that it names. */
export function useFigure<States extends object[]>(
  ...states: { [At in keyof States]: (figure: Figure) => States[At] }
) {
  const figure = useContext(FigureContext);
  return (states.length ? Object.assign({}, figure, ...states.map((of) => of(figure))) : figure) as
    & Figure
    & Joined<States>;
}
