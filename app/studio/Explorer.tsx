// Sliders for an artifact's inputs, with its response, its interval and the end of its domain.

import { CSSProperties, useMemo, useState } from "react";

import { Figure, path, post } from "./api";
import { figure, withUnit } from "./format";
import { Line, LineChart } from "./LineChart";
import { useLoaded } from "./useLoaded";
import { Badge, Problem, Tile } from "./widgets";

export interface Input {
  name: string;
  unit?: string;
  range: [number, number];
  nominal: number;
  scale?: string;
}

export interface Output {
  name: string;
  unit: string;
  accuracy?: {
    max_error?: Figure;
    max_relative_error?: Figure;
    held_out?: number;
    coverage?: Figure;
  };
  mesh_error?: { ok: boolean; max_half_width: number; singular: boolean };
}

interface Estimate {
  mean: number;
  low: number;
  high: number;
  parts: { model: number; mesh: Figure };
}

interface Answer {
  status: "ok" | "uncertain" | "refused";
  reason: string;
  outputs: Record<string, Estimate | undefined>;
}

type Point = Record<string, number>;

// A slider runs this many hundredths past each end of the range, to show where the domain ends.
const margin = 10;
const notches = Array.from({ length: 101 + 2 * margin }, (_, i) => i - margin);

function valueAt({ range: [low, high], scale }: Input, notch: number): number {
  if (notch === 100) return high;
  return scale === "log" ? low * (high / low) ** (notch / 100) : low + (high - low) * (notch / 100);
}

function notchOf({ range: [low, high], scale }: Input, value: number): number {
  return (
    100 *
    (scale === "log" ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low))
  );
}

/** The answer at the point, and those along each input through it. */
async function sweep(reference: string, inputs: Input[], point: Point) {
  const predict = (points: Point[]) =>
    post<{ results: Answer[]; state?: number[] }>(path`/artifacts/${reference}/predict`, {
      points,
    });
  const [here, ...lines] = await Promise.all([
    predict([point]),
    ...inputs.map((input) =>
      predict(notches.map((notch) => ({ ...point, [input.name]: valueAt(input, notch) }))),
    ),
  ]);
  const hasState = here.state !== undefined;
  return { point, here: here.results[0], lines: lines.map((line) => line.results), hasState };
}

function trackOf(answers: Answer[] = []): CSSProperties {
  const share = (i: number) => `${(100 * i) / answers.length}%`;
  const stops = answers.map(({ status }, i) => `var(--${status}) ${share(i)} ${share(i + 1)}`);
  return { background: `linear-gradient(to right, ${stops.join()})` };
}

function linesOf(input: Input, output: string, answers: Answer[], x: number, here: Answer): Line[] {
  const along = (y: (answer: Answer) => number | undefined) =>
    answers.map((answer, i) => ({ x: valueAt(input, notches[i]), y: y(answer) ?? NaN }));
  const curve = (key: "mean" | "low" | "high") => along(({ outputs }) => outputs[output]?.[key]);
  const shade = (label: string, status: string, backgroundColor: string): Line => ({
    label: answers.some((answer) => answer.status === status) ? label : "",
    data: along((answer) => Number(answer.status === status)),
    backgroundColor,
    yAxisID: "shade",
    fill: "start",
    stepped: "middle",
    borderWidth: 0,
  });
  return [
    { label: output, data: curve("mean"), borderColor: "#2b7fd0", backgroundColor: "#2b7fd0" },
    { data: curve("low"), borderWidth: 0 },
    {
      label: "95% interval",
      data: curve("high"),
      fill: "-1",
      borderWidth: 0,
      backgroundColor: "#2b7fd040",
    },
    {
      data: [{ x, y: here.outputs[output]?.mean ?? NaN }],
      pointRadius: 5,
      order: -1,
      backgroundColor: "#e8801a",
    },
    shade("uncertain", "uncertain", "#eab30830"),
    shade("outside the domain", "refused", "#e5484d22"),
  ];
}

export function Explorer(props: { reference: string; inputs: Input[]; outputs: Output[] }) {
  const { reference, outputs } = props;
  const inputs = props.inputs.filter(({ range }) => range[0] < range[1]);
  const [point, setPoint] = useState<Point>(() =>
    Object.fromEntries(inputs.map(({ name, nominal }) => [name, nominal])),
  );
  const [[across, up], setAxes] = useState([0, 0]);
  const { value: swept, error } = useLoaded(() => sweep(reference, inputs, point), [point]);
  const [input, output] = [inputs.at(across), outputs.at(up)];
  const lines = useMemo(
    () =>
      swept &&
      input &&
      output &&
      linesOf(input, output.name, swept.lines[across], swept.point[input.name], swept.here),
    [swept, across, up],
  );
  if (!swept) return <Problem text={error} />;

  const parts = output && swept.here.outputs[output.name]?.parts;
  const move = (index: number, value: number) => {
    setPoint({ ...point, [inputs[index].name]: value });
    setAxes([index, up]);
  };
  return (
    <div className="explorer">
      <div className="sliders">
        <h3>Inputs</h3>
        {inputs.map((each, i) => (
          <div
            key={each.name}
            className="slider"
            aria-current={i === across}
            onFocus={() => setAxes([i, up])}
          >
            <span>{withUnit(each.name, each.unit)}</span>
            <input
              key={point[each.name]}
              type="number"
              step="any"
              aria-label={`${each.name} value`}
              defaultValue={Number(point[each.name].toPrecision(6))}
              onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
              onBlur={({ target }) =>
                target.value !== target.defaultValue && move(i, target.valueAsNumber)
              }
            />
            <input
              type="range"
              aria-label={each.name}
              min={-margin}
              max={100 + margin}
              style={trackOf(swept.lines[i])}
              value={notchOf(each, point[each.name]) || 0}
              onChange={({ target }) => move(i, valueAt(each, target.valueAsNumber))}
            />
          </div>
        ))}
        <p className="verdict" role="status">
          <Badge tone={swept.here.status}>{swept.here.status}</Badge> {swept.here.reason}
        </p>
        {parts && (
          <p className="soft">
            Standard deviation of {output?.name}: {figure(parts.model, 2)} from the model
            {parts.mesh === null && "; its mesh was not studied"}
            {!!parts.mesh && `, and ${figure(parts.mesh, 2)} from its mesh`}.
          </p>
        )}
        {swept.hasState && (
          <p className="soft">This model has a state, and answers in its first.</p>
        )}
        <Problem text={error} />
      </div>
      <div className="response">
        <div className="tiles">
          {outputs.map(({ name, unit }, i) => {
            const answer = swept.here.outputs[name];
            return (
              <button key={name} aria-pressed={i === up} onClick={() => setAxes([across, i])}>
                <Tile
                  name={withUnit(name, unit)}
                  value={figure(answer?.mean)}
                  note={answer ? `${figure(answer.low)} to ${figure(answer.high)}` : "no answer"}
                />
              </button>
            );
          })}
        </div>
        {lines && input && output && (
          <LineChart
            lines={lines}
            x={withUnit(input.name, input.unit)}
            y={withUnit(output.name, output.unit)}
            logarithmic={input.scale === "log"}
          />
        )}
      </div>
    </div>
  );
}
