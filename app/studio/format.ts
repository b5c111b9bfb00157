import type { Figure } from "./api";

export function figure(value: Figure | undefined, digits = 5): string {
  if (value === null || value === undefined) return "–";
  if (Number.isInteger(value) && Math.abs(value) < 1e9) return `${value}`;
  const rounded = Number(value.toPrecision(digits));
  return Math.abs(value) < 1e-4 || Math.abs(value) >= 1e9 ? rounded.toExponential() : `${rounded}`;
}

export const percent = (share: Figure | undefined) =>
  typeof share === "number" ? `${figure(100 * share, 3)}%` : "–";

export const withUnit = (name: string, unit?: string) => (unit ? `${name} (${unit})` : name);

export const moment = (time?: string) =>
  time ? new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }) : "";

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${figure(seconds / 3600, 2)} h`;
}
