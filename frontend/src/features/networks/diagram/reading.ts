/** Finds a unit's or a link's numbers in one frame of a run's diagram. Columns count from the inputs. */

import type { Diagram, DiagramView } from "../../../generated.ts";

export type Quantity = DiagramView["links"];
export const QUANTITIES: Record<Quantity, string> = { weight: "Weights", gradient: "Gradient", update: "Update" };

/** One unit. On images, the first column has a single one that stands for all the inputs. */
export interface Unit {
  column: number;
  row: number;
}

/** The link into a unit from one in the column before it. */
export interface Link extends Unit {
  from: number;
}

const sum = (numbers: number[]) => numbers.reduce((total, one) => total + one, 0);
const rootMeanSquare = (numbers: number[]) => Math.sqrt(sum(numbers.map((one) => one * one)) / numbers.length);

export class Reading {
  readonly onImages: boolean;
  /** How many units of each column have a picture. */
  readonly pictured: number[];
  readonly last: number;
  /** Where the links into each column begin within a frame, and where the last end. */
  readonly #starts = [0, 0];

  constructor(readonly diagram: Diagram, readonly frame: number) {
    const { shown, view } = diagram;
    this.onImages = view === "features" || view === "gallery";
    this.pictured = this.onImages ? shown.with(0, 1) : shown;
    this.last = shown.length - 1;
    shown.slice(1).forEach((units, before) =>
      this.#starts.push(this.#starts.at(-1)! + (shown[before] + 1) * units + 1)
    );
  }

  #inFrame(values: ArrayLike<number>, at: number): number {
    return values[this.frame * values.length / this.diagram.step.length + at];
  }

  #placeOf({ column, row, from }: Link): number {
    return this.#starts[column] + from * this.diagram.shown[column] + row;
  }

  /** Whether one line stands for all the links into this column's units. */
  isBundled(column: number): boolean {
    return this.onImages && column === 1;
  }

  incoming(quantity: Quantity, unit: Unit): number[] {
    const length = this.diagram.shown[unit.column - 1];
    return Array.from({ length }, (_, from) => this.#inFrame(this.diagram[quantity], this.#placeOf({ ...unit, from })));
  }

  /** A bundle's is its root mean square. */
  link(quantity: Quantity, link: Link): number {
    if (this.isBundled(link.column)) return rootMeanSquare(this.incoming(quantity, link));
    return this.#inFrame(this.diagram[quantity], this.#placeOf(link));
  }

  bias(quantity: Quantity, unit: Unit): number {
    return this.#inFrame(this.diagram[quantity], this.#placeOf({ ...unit, from: this.diagram.shown[unit.column - 1] }));
  }

  /** The root mean square over all links into a column, drawn or not. */
  typical(quantity: Quantity, column: number): number {
    return this.#inFrame(this.diagram[quantity], this.#starts[column + 1] - 1);
  }

  isDropped({ column, row }: Unit): boolean {
    if (column === this.last || (this.onImages && !column)) return false;
    return !this.#inFrame(this.diagram.units_kept, sum(this.diagram.layers.slice(0, column)) + row);
  }

  /** Whether the link, or a unit at one of its ends, was dropped. */
  isCut(link: Link): boolean {
    // A residual connection still feeds the links out of a dropped unit.
    const isUnfed = this.isDropped({ column: link.column - 1, row: link.from }) &&
      !this.diagram.skipped[link.column - 2];
    return this.isDropped(link) || isUnfed ||
      (!this.isBundled(link.column) && !this.#inFrame(this.diagram.links_kept, this.#placeOf(link)));
  }

  /** The share of the training rows for which a unit is on, if it is of a kind that switches off. */
  active({ column, row }: Unit): number | null {
    const { activation: { value, slope }, active, layers } = this.diagram;
    if (!column || column === this.last || value[0] || slope[0]) return null;
    return this.#inFrame(active, sum(layers.slice(1, column)) + row);
  }

  deadIn(column: number): number {
    const length = this.diagram.layers[column];
    return sum(Array.from({ length }, (_, row) => +(this.active({ column, row }) === 0)));
  }

  /** The pixels of a unit's picture. */
  picture({ column, row }: Unit): Float32Array {
    const { picture_shape: [rows, columns, channels], pictures, span } = this.diagram;
    const [at, size] = [
      this.frame * sum(this.pictured) + sum(this.pictured.slice(0, column)) + row,
      rows * columns * channels,
    ];
    const [low, high] = span.subarray(2 * at);
    return Float32Array.from(
      pictures.subarray(at * size, (at + 1) * size),
      (shade) => low + shade * (high - low) / 255,
    );
  }
}
