import type { HTMLAttributes } from "preact";
import { useFigure } from "../../state/context.ts";
import { fragmentOf, type Place } from "./place.ts";
import { shelfOf } from "./shelf.ts";

/** A real link, so that it can be copied or opened in another tab. */
export function PlaceLink({ to, ...props }: { to: Place } & Omit<HTMLAttributes<HTMLAnchorElement>, "role">) {
  const { addressElsewhere, go } = useFigure(shelfOf);
  function follow(event: MouseEvent): void {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(to);
  }
  return <a href={addressElsewhere(to) ?? fragmentOf(to)} onClick={follow} {...props} />;
}
