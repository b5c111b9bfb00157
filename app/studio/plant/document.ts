// Edits to a plant's document, which docs/plant.md describes. What is not edited stays as it was.

import { at, freeKey, isTable, Json, Path, put, renameKey, Table, tableAt } from "./json";

export type Link = [from: string, to: string];
export type Cell = [column: number, row: number];

/** A document as the server has worked it out: no classes and no frames, and links as pairs. */
export interface Flat extends Table {
  objects: Record<string, Table>;
  links: Link[];
}

export type Selection = { object: string } | { class: string } | { link: Link } | null;

export const blank: Table = { format: 1, time_unit: "min", horizon: 1000, objects: {}, links: [] };

/** Where an object's own keys stand. Within a frame, they override what it inherits. */
export const pathOf = (name: string): Path => name.split(".").flatMap((part) => ["objects", part]);

/** "A" and "A.B" for "A.B.C". */
export const framesOf = (name: string) =>
  name
    .split(".")
    .slice(0, -1)
    .map((_, i, parts) => parts.slice(0, i + 1).join("."));

export function exists(thing: NonNullable<Selection>, model: Table, flat: Flat): boolean {
  if ("link" in thing) return flat.links.some((link) => isSameLink(link, thing.link));
  if ("class" in thing) return at(model, ["classes", thing.class]) !== undefined;
  return (
    at(model, pathOf(thing.object)) !== undefined ||
    Object.keys(flat.objects).some((name) => isWithin(name, thing.object))
  );
}

export const isSameLink = (a: Link, b: Link) => a[0] === b[0] && a[1] === b[1];

const isWithin = (name: string, outer: string) => name === outer || name.startsWith(`${outer}.`);

const chainsOf = (frame: Json | undefined) =>
  [at(frame, ["links"]) ?? []].flat().map((chain) => [chain].flat().map(String));

export function addLink(model: Table, [from, to]: Link): Table {
  const chains = chainsOf(model);
  if (chains.at(-1)?.at(-1) === from) chains.at(-1)!.push(to);
  else chains.push([from, to]);
  return put(model, ["links"], chains);
}

/** Breaks the chains, in the model and in each frame around `name`, at the links that `goes`. */
function cut(model: Table, name: string, goes: (link: Link) => boolean): Table {
  for (const frame of ["", ...framesOf(name)]) {
    const [path, prefix] = frame ? [pathOf(frame), `${frame}.`] : [[], ""];
    const chains = chainsOf(at(model, path));
    const pieces: string[][] = [];
    for (const chain of chains)
      chain.forEach((end, i) =>
        i === 0 || goes([prefix + chain[i - 1], prefix + end])
          ? pieces.push([end])
          : pieces.at(-1)!.push(end),
      );
    if (pieces.length > chains.length)
      model = put(
        model,
        [...path, "links"],
        pieces.filter((piece) => piece.length > 1),
      );
  }
  return model;
}

export function removeLink(model: Table, [from, to]: Link): Table {
  const isExact = (link: Link) => isSameLink(link, [from, to]);
  const isByFrame = ([a, b]: Link) => a !== b && isWithin(from, a) && isWithin(to, b);
  for (const goes of [isExact, isByFrame]) {
    const changed = cut(model, from, goes);
    if (changed !== model) return changed;
  }
  throw new Error("This link is inherited. Change the frame's class, under JSON.");
}

export function removeObject(model: Table, name: string): Table {
  const own = tableAt(model, pathOf(name));
  if (!own.class && !own.like)
    throw new Error(`'${name}' is inherited. Change the frame's class, under JSON.`);
  const heir = Object.entries(tableAt(model, ["objects"])).find(
    ([, object]) => at(object, ["like"]) === name,
  );
  if (heir) throw new Error(`'${heir[0]}' is like '${name}'. Remove or change that first.`);
  const unlinked = cut(model, name, (ends) => ends.some((end) => isWithin(end, name)));
  return put(unlinked, pathOf(name), undefined, pathOf(name).length - 1);
}

/** Renames an object of the model itself, also in links, formulas and other objects' keys. */
export function renameObject(model: Table, from: string, to: string): Table {
  if (to === "" || to.includes(".")) throw new Error("A name cannot be empty or hold a dot.");
  if (at(model, pathOf(to)) !== undefined) throw new Error(`The name '${to}' is taken.`);
  const inName = (name: string) => (isWithin(name, from) ? to + name.slice(from.length) : name);
  const inFormula = (text: string) =>
    text.replace(/[\w.]+/g, (word) => (word.includes(".") ? inName(word) : word));
  const holdsNoObject = [
    "label",
    "description",
    "tables",
    "data",
    "use",
    "replay",
    "unit",
    "links",
  ];

  const visit = (value: Json, key: string): Json => {
    if (holdsNoObject.includes(key)) return value;
    if (typeof value === "string") return key === "like" ? inName(value) : inFormula(value);
    if (Array.isArray(value)) return value.map((item) => visit(item, key));
    // Within a frame that has an object of this name, the name means that one.
    if (!isTable(value) || (key !== "" && at(value, pathOf(from)) !== undefined)) return value;
    const hasNames = key === "needs" || key === "takes";
    return Object.fromEntries(
      Object.entries(value).map(([inner, item]) => [
        hasNames ? inName(inner) : inner,
        visit(item, inner),
      ]),
    );
  };
  const renamed = visit(model, "") as Table;
  const objects = renameKey(tableAt(renamed, ["objects"]), from, to);
  return { ...renamed, objects, links: chainsOf(model).map((chain) => chain.map(inName)) };
}

/** Moves an object's settings to a new class, so that others can share them. */
export function makeClass(model: Table, name: string): Table {
  const { position, label, ...shared } = tableAt(model, pathOf(name));
  const made = freeKey(tableAt(model, ["classes"]), `${name}Class`);
  const own = put(put({ class: made }, ["label"], label), ["position"], position);
  return put(put(model, ["classes", made], shared), pathOf(name), own);
}

/** Equal for two documents that differ only in how they are drawn. */
export const essenceOf = (model: Table) =>
  JSON.stringify(model, function (key, value) {
    const isDrawing =
      key === "position" ? Array.isArray(value) : key === "label" && (this.class || this.like);
    return isDrawing ? undefined : value;
  });
