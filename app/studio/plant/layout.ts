// Where objects stand. A position counts in cells, from that of the object's frame.

import { Cell, Flat, framesOf, pathOf } from "./document";
import { at, Json, put, Table } from "./json";

export interface Point {
  x: number;
  y: number;
}

/** An object's centre, in pixels at full size. */
export interface Spot extends Point {
  kind: string;
  /** Whether the model leaves its place open. */
  isLoose: boolean;
}

export type Layout = Map<string, Spot>;

export const cell = { width: 150, height: 110 };

export const sizeOf = (kind: string) =>
  kind === "Conveyor" ? { width: 116, height: 22 } : { width: 104, height: 66 };

/** The nearest quarter of a cell. */
export const cellAt = ({ x, y }: Point): Cell => [
  Math.round((4 * x) / cell.width) / 4,
  Math.round((4 * y) / cell.height) / 4,
];

const asCell = (value: Json | undefined) =>
  Array.isArray(value) && value.length === 2 && value.every(Number.isFinite)
    ? (value as Cell)
    : null;

const ownCell = (model: Table, name: string) => asCell(at(model, [...pathOf(name), "position"]));

function originOf(model: Table, name: string): Cell {
  const frames = framesOf(name).map((frame) => ownCell(model, frame) ?? [0, 0]);
  return frames.reduce<Cell>(([x, y], [dx, dy]) => [x + dx, y + dy], [0, 0]);
}

/** Objects without a place of their own go right of all that feed them, in the first free row. */
export function layOut(model: Table, flat: Flat): Layout {
  const names = Object.keys(flat.objects);
  const cells = new Map<string, Cell>();
  const taken = new Set<string>();
  const place = (name: string, [column, row]: Cell, yields: boolean) => {
    while (yields && taken.has(`${Math.round(column)} ${Math.round(row)}`)) ++row;
    cells.set(name, [column, row]);
    taken.add(`${Math.round(column)} ${Math.round(row)}`);
  };
  for (const isInherited of [false, true])
    for (const name of names) {
      const stated = isInherited ? asCell(flat.objects[name].position) : ownCell(model, name);
      const [x, y] = originOf(model, name);
      if (stated && !cells.has(name)) place(name, [x + stated[0], y + stated[1]], isInherited);
    }

  const feeders = new Map(names.map((name) => [name, [] as string[]]));
  for (const [from, to] of flat.links) feeders.get(to)!.push(from);
  const seen = new Set<string>();
  const settle = (name: string, depth: number) => {
    if (cells.has(name) || seen.has(name) || depth > 2000) return;
    seen.add(name);
    for (const feeder of feeders.get(name)!) settle(feeder, depth + 1);
    // A frame with a place of its own keeps its objects there, whatever feeds it.
    const anchor = framesOf(name)
      .filter((frame) => ownCell(model, frame))
      .at(-1);
    const before = feeders
      .get(name)!
      .filter((feeder) => cells.has(feeder) && (!anchor || framesOf(feeder).includes(anchor)))
      .map((feeder) => cells.get(feeder)!);
    const column = Math.max(...before.map(([column]) => column)) + 1;
    place(name, before.length > 0 ? [column, before[0][1]] : originOf(model, name), true);
  };
  for (const name of names) settle(name, 0);

  return new Map(
    names.map((name) => {
      const [column, row] = cells.get(name)!;
      const [kind, isLoose] = [`${flat.objects[name].class}`, !ownCell(model, name)];
      return [name, { x: column * cell.width, y: row * cell.height, kind, isLoose }];
    }),
  );
}

export function move(model: Table, name: string, to: Point): Table {
  const [[column, row], [x, y]] = [cellAt(to), originOf(model, name)];
  return put(model, [...pathOf(name), "position"], [column - x, row - y]);
}

/** Fixes each loose object where it is drawn, or a move or a new link would shift them all. */
export function pin(model: Table, layout: Layout): Table {
  for (const [name, spot] of layout)
    if (spot.isLoose && at(model, pathOf(name).slice(0, 2))) model = move(model, name, spot);
  return model;
}

export function boundsOf(spots: Point[], margin: Point) {
  const [xs, ys] = [spots.map(({ x }) => x), spots.map(({ y }) => y)];
  const [x, y] = [Math.min(...xs) - margin.x, Math.min(...ys) - margin.y];
  return { x, y, width: Math.max(...xs) + margin.x - x, height: Math.max(...ys) + margin.y - y };
}
