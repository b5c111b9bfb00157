// The page's side of a run. The engine is the server's; this only commands it and looks on.

import { useSyncExternalStore } from "react";

import { Figure, get, messageOf, Outputs, path, post, Refusal } from "../api";

export interface Frame {
  state: "paused" | "running" | "finished" | "failed";
  fault: string;
  time: number;
  horizon: number;
  events: number;
  latest: [time: number, object: string, event: string][];
  /** `parts` alternates ids and thousandths of the way. */
  objects: [activity: string, count: number, parts: number[]][];
}

export interface Statistics {
  status: string;
  reason: string;
  outputs: Outputs;
  objects: Record<string, Record<string, Figure>>;
  bottleneck?: string;
  history: Record<string, [time: number, throughput: Figure][]>;
}

export interface Subject {
  name: string;
  text: string;
  seed: number;
}

export const frameInterval = 50;
const statisticsInterval = 500;

export class Runner {
  /** The objects' names, in the order of each frame. */
  names: string[] = [];
  frame?: Frame;
  /** The last few frames of unbroken running, with the times at which they came. */
  recent: { frame: Frame; came: number }[] = [];
  statistics?: Statistics;

  private id = "";
  private commands: Promise<unknown> = Promise.resolve();
  /** Counts commands, so that a frame which one has overtaken is not shown. */
  private epoch = 0;
  private listeners = new Set<() => void>();

  constructor(private complain: (message: string) => void) {}

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  play = (subject: Subject, speed: number) =>
    this.command(subject, "play", Number.isFinite(speed) ? { speed } : {});
  pause = (subject: Subject) => this.command(subject, "pause");
  step = (subject: Subject) => this.command(subject, "step");

  reset = () => this.inTurn(async () => this.forget());

  evaluate = (subject: Subject, formula: string) =>
    this.inTurn(async () => {
      if (!this.id) await this.send(subject, "pause", {});
      return (await post<{ value: Figure }>(path`/runs/${this.id}/evaluate`, { formula })).value;
    });

  private inTurn<Result>(action: () => Promise<Result>): Promise<Result | undefined> {
    const result = this.commands.then(action).catch((error) => void this.fail(error));
    this.commands = result;
    return result;
  }

  private command(subject: Subject, verb: string, body = {}) {
    return this.inTurn(() => this.send(subject, verb, body));
  }

  private async send({ name, text, seed }: Subject, verb: string, body: object) {
    if (!this.id) {
      const started = await post<{ run: string; objects: string[] }>(path`/models/${name}/runs`, {
        text,
        seed,
      });
      [this.id, this.names] = [started.run, started.objects];
    }
    const epoch = ++this.epoch;
    this.show(await post<Frame>(path`/runs/${this.id}/${verb}`, body));
    this.follow(epoch).catch((error) => epoch === this.epoch && this.fail(error));
  }

  private async follow(epoch: number) {
    for (let counted = -Infinity; epoch === this.epoch;) {
      const began = performance.now();
      const isRunning = this.frame?.state === "running";
      if (!isRunning || began - counted > statisticsInterval) {
        counted = began;
        const statistics = await get<Statistics>(path`/runs/${this.id}/statistics`);
        if (epoch === this.epoch) this.statistics = statistics;
        this.notify();
      }
      if (!isRunning) return;
      const rest = (this.recent.at(-1)?.came ?? began) + frameInterval - performance.now();
      await new Promise((resume) => setTimeout(resume, rest));
      if (epoch !== this.epoch) return;
      const frame = await get<Frame>(path`/runs/${this.id}`);
      if (epoch === this.epoch) this.show(frame);
    }
  }

  private show(frame: Frame) {
    if (frame.fault && !this.frame?.fault) this.complain(frame.fault);
    const earlier = frame.state === "running" ? this.recent.slice(-5) : [];
    this.recent = [...earlier, { frame, came: performance.now() }];
    this.frame = frame;
    this.notify();
  }

  private fail(error: unknown) {
    this.complain(messageOf(error));
    if (error instanceof Refusal && [0, 401, 404].includes(error.status)) this.forget();
  }

  private forget() {
    // If this call is lost, the server drops the run in its own time.
    if (this.id) post(path`/runs/${this.id}/end`).catch(() => {});
    ++this.epoch;
    this.id = "";
    this.frame = this.statistics = undefined;
    this.recent = [];
    this.notify();
  }

  private notify() {
    for (const listener of this.listeners) listener();
  }
}

/** Draws the component again whenever that part of the run changes. */
export const useRun = <Part>(runner: Runner, part: (runner: Runner) => Part) =>
  useSyncExternalStore(runner.subscribe, () => part(runner));
