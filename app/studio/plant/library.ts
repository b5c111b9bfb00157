// How the classes of docs/plant.md are drawn and edited. The server alone judges a model.

import { at, Table } from "./json";

export interface Key {
  /** With dots, for one within a table. */
  name: string;
  hint?: string;
  /** A formula unless this says otherwise. "table" is of names and formulas. */
  type?: "text" | "table" | readonly string[];
}

export type Groups = Record<string, Key[]>;

export interface Kind {
  icon: string;
  colour: string;
  about: string;
  fresh?: Table;
  /** The key that the floor shows. */
  headline?: string;
  groups: Groups;
}

const flow: Groups = {
  "Routing and actions": [
    { name: "route", hint: "first, shortest, cyclic, [1, 2] or a formula" },
    { name: "on_entry", type: "table" },
    { name: "on_done", type: "table" },
    { name: "on_exit", type: "table" },
  ],
};

const shifts: Key[] = [
  { name: "shifts.period", hint: "24" },
  { name: "shifts.on", hint: "[[6, 14], [14, 22]]" },
];

const work: Key[] = [
  { name: "time" },
  { name: "servers", hint: "1" },
  { name: "setup", hint: "none" },
];

const machine: Groups = {
  Failures: [
    { name: "failures.between", hint: "never" },
    { name: "failures.repair" },
    { name: "failures.clock", type: ["working", "always"] },
    { name: "failures.needs", type: "table" },
  ],
  "Shifts and resources": [
    ...shifts,
    { name: "needs", type: "table" },
    { name: "priority", hint: "0" },
  ],
  Artifact: [
    { name: "artifact.use", type: "text", hint: "NAME, NAME@VERSION or a .fcast file" },
    { name: "artifact.inputs", type: "table" },
    { name: "artifact.seconds", hint: "for one with a state" },
    { name: "artifact.on_refusal", type: ["stop", "mark"] },
  ],
  ...flow,
};

export const library = new Map(
  Object.entries<Kind>({
    Source: {
      icon: "M11 4H4v16h7M9 12h12M16 7l5 5-5 5",
      colour: "#16a085",
      about: "Makes parts",
      headline: "interval",
      groups: {
        Arrivals: [
          { name: "interval", hint: "always has material" },
          { name: "rate", hint: "in place of an interval" },
          { name: "first" },
          { name: "at", hint: "in place of an interval" },
          { name: "arrivals", hint: "unlimited" },
          { name: "batch", hint: "1" },
          { name: "when_blocked", type: ["wait", "lose"] },
          { name: "attributes", type: "table" },
        ],
        ...flow,
      },
    },
    Machine: {
      icon: "M3 20V9l6 4V9l6 4V4h6v16zM7 17h2M12 17h2",
      colour: "#2b7fd0",
      about: "Works on parts",
      fresh: { time: "exponential(1)" },
      headline: "time",
      groups: { Work: work, ...machine },
    },
    Buffer: {
      icon: "M3 6h18v12H3M9 6v12M13 6v12M17 6v12",
      colour: "#8a63d2",
      about: "Holds parts",
      fresh: { capacity: 2 },
      headline: "capacity",
      groups: {
        Places: [
          { name: "capacity", hint: "unlimited" },
          { name: "initial", hint: "0" },
          { name: "rank", hint: "first in, first out" },
        ],
        ...flow,
      },
    },
    Conveyor: {
      icon: "M6 13h12a3.5 3.5 0 0 1 0 7H6a3.5 3.5 0 0 1 0-7M6.5 16.5h.1M12 16.5h.1M17.5 16.5h.1M9 4h6v6H9z",
      colour: "#64748b",
      about: "Carries parts",
      fresh: { length: 6, speed: 1, pitch: 1 },
      groups: {
        Belt: [
          { name: "length" },
          { name: "speed" },
          { name: "pitch" },
          { name: "accumulates", type: ["true", "false"] },
        ],
        ...flow,
      },
    },
    Assembly: {
      icon: "M3 6h5l5 6M3 18h5l5-6M13 8h8v8h-8z",
      colour: "#2b7fd0",
      about: "Joins parts",
      fresh: { time: 1 },
      headline: "time",
      groups: { Work: [...work, { name: "takes", type: "table" }], ...machine },
    },
    Router: {
      icon: "M3 12h7l6-6h5M10 12l6 6h5M18 3l3 3-3 3M18 15l3 3-3 3",
      colour: "#c9721a",
      about: "Chooses a way",
      headline: "route",
      groups: flow,
    },
    Resource: {
      icon: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M4 21c0-8 16-8 16 0",
      colour: "#c2477f",
      about: "Operators or tools",
      headline: "capacity",
      groups: { Units: [{ name: "capacity", hint: "1" }, ...shifts] },
    },
    Monitor: {
      icon: "M2 13h5l3-8 4 14 3-6h5",
      colour: "#0e97b0",
      about: "Follows a formula",
      fresh: { value: 0 },
      headline: "value",
      groups: { Formula: [{ name: "value" }] },
    },
    Sink: {
      icon: "M13 4h7v16h-7M3 12h12M10 7l5 5-5 5",
      colour: "#16a085",
      about: "Takes parts out",
      groups: {
        Ages: [
          { name: "percentiles", type: ["false", "true"] },
          { name: "on_entry", type: "table" },
        ],
      },
    },
  }),
);

export const frameKind: Kind = {
  icon: "M4 4h16v16H4zM4 9h16",
  colour: "#64748b",
  about: "A group of objects",
  groups: {
    Frame: [
      { name: "entry", type: "text" },
      { name: "exit", type: "text" },
      { name: "parameters", type: "table" },
    ],
  },
};

/** The kind of a class of the library, or of the one that a class of the model comes from. */
export function kindOf(name: unknown, model: Table = {}): Kind {
  for (let depth = 0; depth < 40 && !library.has(`${name}`); ++depth)
    name = at(model, ["classes", `${name}`, "class"]);
  return library.get(`${name}`) ?? frameKind;
}

export const modelGroups: Groups = {
  Run: [
    { name: "horizon" },
    { name: "warm_up", hint: "0" },
    { name: "time_unit", type: ["s", "min", "h", "day", "week", "month", "year"] },
    { name: "ensemble.replications", hint: "1" },
    { name: "description", type: "text" },
  ],
  Names: [
    { name: "parameters", type: "table" },
    { name: "variables", type: "table" },
    { name: "outputs", type: "table" },
  ],
};

export const formulaWords = [
  "exponential(",
  "uniform(",
  "normal(",
  "lognormal(",
  "triangular(",
  "weibull(",
  "gamma(",
  "loguniform(",
  "discrete(",
  "min(",
  "max(",
  "floor(",
  "ceil(",
  "mod(",
  "abs(",
  "sqrt(",
  "interp(",
  "part.id",
  "part.age",
  "part.type",
  "previous_type",
  "arrival",
  "wip",
];

/** A machine's states, in the order in which they are stacked. */
export const activities: Record<string, string> = {
  working: "#2fa566",
  setup: "#3aa7d9",
  failed: "#e5484d",
  waiting: "#a073e0",
  blocked: "#f0a020",
  starved: "#c3cad5",
  off_shift: "#6b7584",
};
