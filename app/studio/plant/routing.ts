// The course of a link, as an SVG path.

import { cell, Layout, Point, sizeOf, Spot } from "./layout";

const stub = 16;

/** Through the points, with rounded corners. */
function rounded(points: Point[]): string {
  const near = (corner: Point, other: Point) => {
    const share = Math.min(0.5, 9 / Math.hypot(other.x - corner.x, other.y - corner.y));
    return `${corner.x + share * (other.x - corner.x)} ${corner.y + share * (other.y - corner.y)}`;
  };
  return points
    .map((point, i) =>
      i === 0
        ? `M${point.x} ${point.y}`
        : i === points.length - 1
          ? `L${point.x} ${point.y}`
          : `L${near(point, points[i - 1])}Q${point.x} ${point.y} ${near(point, points[i + 1])}`,
    )
    .join("");
}

/** A link that runs back, or has objects in its way, takes the lane between two rows. */
export function courseOf(from: Spot, to: Point & { kind?: string }, layout: Layout): string {
  const start = { x: from.x + sizeOf(from.kind).width / 2, y: from.y };
  const end = { x: to.x - (to.kind ? sizeOf(to.kind).width / 2 + 2 : 0), y: to.y };
  const isInTheWay = ({ x, y }: Point) =>
    x > start.x &&
    x < end.x &&
    y > Math.min(start.y, end.y) - cell.height / 3 &&
    y < Math.max(start.y, end.y) + cell.height / 3;
  const isShort = end.x - start.x < cell.width / 2;
  if (end.x > start.x && (isShort || ![...layout.values()].some(isInTheWay))) {
    const middle = (start.x + end.x) / 2;
    return `M${start.x} ${start.y}C${middle} ${start.y} ${middle} ${end.y} ${end.x} ${end.y}`;
  }
  const isLevel = Math.abs(end.y - start.y) < cell.height * 0.9;
  const lane = isLevel ? Math.max(start.y, end.y) + 58 : (start.y + end.y) / 2 + 3;
  const [out, back] = [start.x + stub, end.x - stub];
  return rounded([
    start,
    { x: out, y: start.y },
    { x: out, y: lane },
    { x: back, y: lane },
    { x: back, y: end.y },
    end,
  ]);
}
