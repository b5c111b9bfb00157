// JSON values, changed by copying. Keys are the user's names, so "__proto__" is one like any other.

export type Json = null | boolean | number | string | Json[] | Table;
export interface Table {
  [key: string]: Json;
}
export type Path = readonly string[];

export const isTable = (value: Json | undefined): value is Table =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const at = (root: Json | undefined, path: Path) =>
  path.reduce<Json | undefined>(
    (value, key) => (isTable(value) && Object.hasOwn(value, key) ? value[key] : undefined),
    root,
  );

export function tableAt(root: Json | undefined, path: Path): Table {
  const value = at(root, path);
  return isTable(value) ? value : {};
}

/** Undefined removes the key, and each table that this empties, but for the first `kept`. */
export function put(table: Table, [key, ...rest]: Path, value?: Json, kept = 0): Table {
  const inner = rest.length > 0 ? put(tableAt(table, [key]), rest, value, kept - 1) : value;
  const isEmptied = value === undefined && kept <= 0 && Object.keys(inner ?? {}).length === 0;
  if (inner !== undefined && !isEmptied) return { ...table, [key]: inner };
  return Object.fromEntries(Object.entries(table).filter(([name]) => name !== key));
}

export const renameKey = (table: Table, from: string, to: string): Table =>
  Object.fromEntries(Object.entries(table).map(([key, value]) => [key === from ? to : key, value]));

/** `stem`, or else the first of "stem2", "stem3" and so on that the table lacks. */
export function freeKey(table: Table, stem: string): string {
  let key = stem;
  for (let n = 2; Object.hasOwn(table, key); ++n) key = stem + n;
  return key;
}

/** What a field shows: a formula as it stands, and anything else as JSON. */
export const toField = (value: Json | undefined) =>
  value === undefined ? "" : typeof value === "string" ? value : oneLine(value);

export function fromField(text: string): Json | undefined {
  if (text.trim() === "") return undefined;
  try {
    // A number too large for a double would be saved as null.
    const value = JSON.parse(text);
    return typeof value === "number" && !Number.isFinite(value) ? text : value;
  } catch {
    return text;
  }
}

const entriesOf = (value: Json[] | Table): [string, Json][] =>
  Array.isArray(value)
    ? value.map((item) => ["", item])
    : Object.entries(value).map(([key, item]) => [`${JSON.stringify(key)}: `, item]);

function oneLine(value: Json): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const items = entriesOf(value)
    .map(([lead, item]) => lead + oneLine(item))
    .join(", ");
  return Array.isArray(value) ? `[${items}]` : `{${items}}`;
}

/** As a person would write it: whatever fits on a line stands on one. */
export function pretty(value: Json, indent = "", column = Infinity): string {
  const line = oneLine(value);
  if (typeof value !== "object" || value === null || column + line.length < 100) return line;
  const inner = `${indent}  `;
  const items = entriesOf(value)
    .map(([lead, item]) => inner + lead + pretty(item, inner, inner.length + lead.length))
    .join(",\n");
  return Array.isArray(value) ? `[\n${items}\n${indent}]` : `{\n${items}\n${indent}}`;
}
