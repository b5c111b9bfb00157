// Draws parts and states over the floor. The picture lags the run by two frames, so that there is
// always a frame ahead for each part to glide to.

import { Link } from "./document";
import { Layout, Point, sizeOf, Spot } from "./layout";
import { activities } from "./library";
import { Frame, frameInterval, Runner } from "./runner";

export interface View extends Point {
  zoom: number;
}

interface Held extends Point {
  holder: string;
}

interface Scene {
  parts: Map<number, Held>;
  lamps: Map<string, Spot[]>;
  counts: [Spot, number][];
}

const partSize = 9;

function pointIn({ x, y, kind }: Spot, place: number, way: number): Point {
  const reach = sizeOf(kind).width / 2 - 10;
  if (kind === "Conveyor") return { x: x + reach * (2 * way - 1), y };
  const queues = kind === "Buffer" || kind === "Source";
  return { x: x + (queues ? reach - place * (partSize + 3) : reach * (2 * way - 1)), y: y + 23 };
}

export class Animation {
  private scenes = new WeakMap<Frame, Scene>();
  private onward = new Map<string, string[]>();

  constructor(
    private runner: Runner,
    private layout: Layout,
    links: Link[],
  ) {
    for (const [from, to] of links) this.onward.set(from, [...(this.onward.get(from) ?? []), to]);
  }

  draw(pen: CanvasRenderingContext2D, view: View, ink: string) {
    const { recent } = this.runner;
    const scale = view.zoom * devicePixelRatio;
    pen.resetTransform();
    pen.clearRect(0, 0, pen.canvas.width, pen.canvas.height);
    if (recent.length === 0) return;
    pen.setTransform(scale, 0, 0, scale, view.x * devicePixelRatio, view.y * devicePixelRatio);

    const now = performance.now() - 2 * frameInterval;
    const next = recent.find(({ came }) => came > now) ?? recent.at(-1)!;
    const last = recent[Math.max(0, recent.indexOf(next) - 1)];
    const share = last === next ? 1 : Math.min(1, (now - last.came) / (next.came - last.came));
    const [before, after] = [this.sceneOf(last.frame), this.sceneOf(next.frame)];

    for (const [activity, spots] of before.lamps) {
      pen.fillStyle = activities[activity];
      for (const { x, y } of spots) pen.fillRect(x - 45, y - 33, 90, Math.max(5, 3 / view.zoom));
    }
    pen.fillStyle = ink;
    pen.font = "bold 11px system-ui, sans-serif";
    pen.textAlign = "right";
    if (view.zoom > 0.45)
      for (const [{ x, y }, count] of before.counts) pen.fillText(`${count}`, x + 46, y - 14);

    pen.fillStyle = "#e8801a";
    const size = Math.max(partSize, 2.5 / view.zoom);
    for (const [id, from] of before.parts) {
      const to = this.goalOf(from.holder, after.parts.get(id)) ?? from;
      const [x, y] = [from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)];
      pen.fillRect(x - size / 2, y - size / 2, size, size);
    }
  }

  /** A part glides along one link at most. One that is gone went to the only place it could. */
  private goalOf(holder: string, later?: Held): Point | undefined {
    const next = this.onward.get(holder) ?? [];
    if (later) return later.holder === holder || next.includes(later.holder) ? later : undefined;
    const end = next.length === 1 ? this.layout.get(next[0]) : undefined;
    return end?.kind === "Sink" || end?.kind === "Assembly" ? pointIn(end, 0, 0) : undefined;
  }

  private sceneOf(frame: Frame): Scene {
    const known = this.scenes.get(frame);
    if (known) return known;
    const scene: Scene = { parts: new Map(), lamps: new Map(), counts: [] };
    frame.objects.forEach(([activity, count, parts], index) => {
      const holder = this.runner.names[index];
      const spot = this.layout.get(holder);
      if (!spot) return;
      for (let i = 0; i < parts.length; i += 2)
        scene.parts.set(parts[i], { ...pointIn(spot, i / 2, parts[i + 1] / 1000), holder });
      if (spot.kind === "Conveyor") return;
      if (count > 1) scene.counts.push([spot, count]);
      if ((spot.kind !== "Machine" && spot.kind !== "Assembly") || !activity) return;
      if (!scene.lamps.has(activity)) scene.lamps.set(activity, []);
      scene.lamps.get(activity)!.push(spot);
    });
    this.scenes.set(frame, scene);
    return scene;
  }
}
