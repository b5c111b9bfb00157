import { useMemo } from "react";

import { Outputs } from "../api";
import { figure, percent } from "../format";
import { Line, LineChart } from "../LineChart";
import { Tile } from "../widgets";
import { activities } from "./library";
import { Runner, Statistics, useRun } from "./runner";

/** What `fieldcast simulate` gave. */
export interface Ensemble {
  outputs: Outputs;
  replications?: number;
  status: string;
  reason: string;
}

const colours = [
  "#2b7fd0",
  "#e8801a",
  "#2fa566",
  "#a073e0",
  "#e5484d",
  "#0e97b0",
  "#c2477f",
  "#64748b",
];
const mostBars = 12;

function Tiles({ title, result }: { title: string; result: Ensemble }) {
  return (
    <>
      <h3>{title}</h3>
      {result.status !== "ok" && (
        <small>
          {result.status}: {result.reason}
        </small>
      )}
      <div className="tiles">
        {Object.entries(result.outputs).map(([name, { mean, half_width, unit }]) => (
          <Tile
            key={name}
            name={name}
            value={figure(mean, 6)}
            note={`${half_width ? `± ${figure(half_width, 2)} ` : ""}${unit ?? ""}`}
          />
        ))}
      </div>
    </>
  );
}

function Bars({
  statistics: { objects, bottleneck },
  select,
}: {
  statistics: Statistics;
  select: (object: string) => void;
}) {
  const all = Object.entries(objects).filter(([, figures]) => "utilisation" in figures);
  const rank = ([name, { utilisation }]: (typeof all)[0]) =>
    name === bottleneck ? 2 : (utilisation ?? 0);
  const shown =
    all.length > mostBars ? all.sort((a, b) => rank(b) - rank(a)).slice(0, mostBars) : all;
  return (
    <>
      <h3>Utilisation and blocking</h3>
      {shown.map(([name, figures]) => (
        <button
          key={name}
          className={name === bottleneck ? "bar bottleneck" : "bar"}
          title={name === bottleneck ? "The bottleneck" : name}
          onClick={() => select(name)}
        >
          <span>{name}</span>
          <span className="stack">
            {Object.entries(activities).map(([activity, background]) => {
              const share = figures[activity] ?? (activity === "working" ? figures.utilisation : 0);
              return share ? (
                <i
                  key={activity}
                  title={`${activity}: ${percent(share)}`}
                  style={{ width: `${100 * share}%`, background }}
                />
              ) : null;
            })}
          </span>
          <span>{percent(figures.utilisation)}</span>
        </button>
      ))}
      {shown.length < all.length && <small>These are the busiest of {all.length}. </small>}
      {bottleneck && (
        <small>
          The bottleneck is <b>{bottleneck}</b>.
        </small>
      )}
    </>
  );
}

export function Charts(props: {
  runner: Runner;
  ensemble?: Ensemble;
  unit: string;
  select: (object: string) => void;
}) {
  const { ensemble, unit } = props;
  const statistics = useRun(props.runner, (runner) => runner.statistics);
  const lines = useMemo(
    () =>
      Object.entries(statistics?.history ?? {}).map(([label, samples], i): Line => ({
        label,
        borderColor: colours[i],
        backgroundColor: colours[i],
        data: samples.map(([x, y]) => ({ x, y: y ?? NaN })),
      })),
    [statistics],
  );
  if (!statistics && !ensemble) return <p className="empty">Run the model to see its figures.</p>;
  return (
    <div className="charts">
      <div>
        {ensemble && (
          <div className="ensemble">
            <Tiles title={`Mean of ${ensemble.replications ?? 1} replications`} result={ensemble} />
          </div>
        )}
        {statistics && (
          <div className="live">
            <Tiles title="This run" result={statistics} />
          </div>
        )}
      </div>
      {statistics && (
        <div>
          <Bars statistics={statistics} select={props.select} />
        </div>
      )}
      {statistics && (
        <div className="plot">
          <h3>Throughput so far</h3>
          <LineChart lines={lines} x={`time (${unit})`} y={`parts/${unit}`} />
        </div>
      )}
    </div>
  );
}
