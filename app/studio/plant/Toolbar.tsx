import { useState } from "react";

import { get } from "../api";
import { figure } from "../format";
import { useLoaded } from "../useLoaded";
import { Icon } from "../widgets";
import { TextInput } from "./fields";
import { Runner, Subject, useRun } from "./runner";
import { Editor } from "./useEditor";

/** Model time for each second. */
const speeds = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 10_000, Infinity];

const Tool = (props: { label: string; icon: string; act?: () => void }) => (
  <button aria-label={props.label} title={props.label} disabled={!props.act} onClick={props.act}>
    <Icon shape={props.icon} />
  </button>
);

export function FileTools(props: {
  editor: Editor;
  isSignedIn: boolean;
  open: (name: string) => void;
  save: () => void;
}) {
  const { editor, isSignedIn } = props;
  const list = async () => (isSignedIn ? (await get<{ models: string[] }>("/models")).models : []);
  const names = useLoaded(list, [isSignedIn, editor.file], 5000).value ?? [];
  return (
    <div className="tools">
      <button onClick={() => props.open("")}>New</button>
      <select aria-label="Open" value="" onChange={({ target }) => props.open(target.value)}>
        <option value="" hidden>
          Open…
        </option>
        {names.map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
        {names.length === 0 && <option disabled>The workspace is empty</option>}
      </select>
      <TextInput label="Model name" value={editor.name} commit={editor.setName} />
      <button className={editor.isSaved ? "save" : "save unsaved"} onClick={props.save}>
        Save
      </button>
      <Tool label="Undo" icon="M9 5l-5 5 5 5M4 10h10a5 5 0 0 1 0 10h-3" act={editor.undo} />
      <Tool label="Redo" icon="M15 5l5 5-5 5M20 10H10a5 5 0 0 0 0 10h3" act={editor.redo} />
    </div>
  );
}

function Clock({ runner, unit }: { runner: Runner; unit: string }) {
  const frame = useRun(runner, (runner) => runner.frame);
  return (
    <div className="clock" data-state={frame?.state ?? "ready"} data-events={frame?.events}>
      <b>
        {(frame?.time ?? 0).toFixed(2)} {unit}
      </b>
      <small>{frame?.state ?? "ready"}</small>
      <progress value={frame?.time ?? 0} max={frame?.horizon || 1} />
    </div>
  );
}

export function RunTools(props: {
  runner: Runner;
  subject: Subject;
  unit: string;
  setSeed: (seed: number) => void;
  /** Absent while replications are under way. */
  replicate?: () => void;
}) {
  const { runner, subject, unit } = props;
  const state = useRun(runner, ({ frame }) => frame?.state);
  const [speed, setSpeed] = useState(1);
  const hasEnded = state === "finished" || state === "failed";
  const play = () => {
    if (hasEnded) runner.reset();
    runner.play(subject, speed);
  };
  const changeSpeed = (to: number) => {
    setSpeed(to);
    if (state === "running") runner.play(subject, to);
  };
  return (
    <div className="tools">
      <button
        className="primary play"
        onClick={state === "running" ? () => runner.pause(subject) : play}
      >
        <Icon shape={state === "running" ? "M8 5v14M16 5v14" : "M7 5l12 7-12 7z"} />
        {state === "running" ? "Pause" : "Run"}
      </button>
      <Tool
        label="Step"
        icon="M6 6l9 6-9 6zM18 6v12"
        act={hasEnded ? undefined : () => runner.step(subject)}
      />
      <Tool label="Reset" icon="M18 6l-9 6 9 6zM6 6v12" act={state && runner.reset} />
      <label className="speed">
        <input
          type="range"
          aria-label="Speed"
          max={speeds.length - 1}
          value={speeds.indexOf(speed)}
          onChange={({ target }) => changeSpeed(speeds[target.valueAsNumber])}
        />
        <small>
          {Number.isFinite(speed) ? `${figure(speed)} ${unit} per second` : "full speed"}
        </small>
      </label>
      <Clock runner={runner} unit={unit} />
      <label className="seed">
        seed{" "}
        <TextInput label="Seed" value={`${subject.seed}`} commit={(text) => props.setSeed(+text)} />
      </label>
      <button
        disabled={!props.replicate}
        onClick={props.replicate}
        title="Save, and run every replication as `fieldcast simulate` does"
      >
        {props.replicate ? "Replicate" : "Replicating…"}
      </button>
    </div>
  );
}
