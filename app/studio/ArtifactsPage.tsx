import { useState } from "react";

import { get, path } from "./api";
import { Explorer, Input, Output } from "./Explorer";
import { figure, moment, percent } from "./format";
import { useLoaded } from "./useLoaded";
import { Badge, Problem, Tile } from "./widgets";

interface Shelf {
  versions: number[];
  current?: number;
  pinned: boolean;
}

interface Manifest {
  kind: string;
  published: string;
  inputs?: Input[];
  outputs?: Output[];
  stale: boolean;
  staleness?: { built_on: string; current: string };
}

const useManifest = (reference: string) =>
  useLoaded(() => get<Manifest>(path`/artifacts/${reference}/manifest`), [reference], 10_000);

function Entry(props: { name: string; shelf: Shelf; isShown: boolean; show: () => void }) {
  const { versions, current } = props.shelf;
  const manifest = useManifest(`${props.name}@${current ?? versions.at(-1)}`).value;
  return (
    <button className="entry" aria-current={props.isShown} onClick={props.show}>
      <b>{props.name}</b>
      {manifest?.stale && <Badge tone="stale">stale</Badge>}
      <small>
        {manifest?.kind} · {versions.length} version{versions.length > 1 && "s"}
      </small>
    </button>
  );
}

function Accuracy({ output: { name, unit, accuracy } }: { output: Output }) {
  if (!accuracy) return null;
  const { max_error, max_relative_error, held_out, coverage } = accuracy;
  const error =
    max_error === undefined ? percent(max_relative_error) : `${figure(max_error, 2)} ${unit}`;
  const within = coverage === undefined ? "" : `; ${percent(coverage)} in the interval`;
  return (
    <Tile
      name={`Worst error of ${name}`}
      value={error}
      note={held_out ? `of ${held_out} held-out runs${within}` : "an estimate"}
    />
  );
}

function MeshError({ output: { name, unit, mesh_error: error } }: { output: Output }) {
  if (!error) return null;
  const verdict = error.ok ? "within its tolerance" : "above its tolerance";
  return (
    <Tile
      name={`Mesh error of ${name}`}
      value={`${figure(error.max_half_width, 2)} ${unit}`}
      note={error.singular ? "singular: it has no converged value" : `at most; ${verdict}`}
    />
  );
}

function Version({ reference }: { reference: string }) {
  const { value: manifest, error } = useManifest(reference);
  if (!manifest) return <Problem text={error} />;
  const { inputs = [], outputs = [], staleness } = manifest;
  return (
    <>
      <p className="soft">
        {manifest.kind}, published {moment(manifest.published)}
      </p>
      <Problem
        text={
          staleness &&
          `Stale: it was built on ${
            staleness.built_on || "the study's own values"
          }, and the model is now ${
            staleness.current
          }. \`fieldcast inspect ${reference}\` gives the command that rebuilds it.`
        }
      />
      {manifest.kind === "model" ? (
        <p className="empty">An updated field model. Other artifacts are built on it.</p>
      ) : (
        <Explorer reference={reference} inputs={inputs} outputs={outputs} />
      )}
      <div className="tiles">
        {outputs.map((output) => (
          <Accuracy key={output.name} output={output} />
        ))}
        {outputs.map((output) => (
          <MeshError key={`mesh ${output.name}`} output={output} />
        ))}
      </div>
    </>
  );
}

function Details({ name, shelf }: { name: string; shelf: Shelf }) {
  const [chosen, choose] = useState<number>();
  const version = chosen ?? shelf.current ?? shelf.versions.at(-1);
  return (
    <section className="card details">
      <div className="heading">
        <h2>{name}</h2>
        {shelf.versions.map((each) => (
          <button
            key={each}
            className="version"
            aria-pressed={each === version}
            onClick={() => choose(each)}
          >
            v{each}
            {each === shelf.current && (shelf.pinned ? " · pinned" : " · current")}
          </button>
        ))}
        {shelf.current === undefined && <Badge tone="failed">none passed its quality gate</Badge>}
      </div>
      <Version key={version} reference={`${name}@${version}`} />
    </section>
  );
}

export function ArtifactsPage() {
  const [chosen, choose] = useState("");
  const { value, error } = useLoaded(
    () => get<{ artifacts: Record<string, Shelf> }>("/artifacts"),
    [],
    3000,
  );
  const all = Object.entries(value?.artifacts ?? {}).filter(([, { versions }]) => versions.length);
  const shown = all.find(([name]) => name === chosen) ?? all.at(0);
  return (
    <main className="browser">
      <aside>
        <h3>Artifacts</h3>
        <Problem text={error} />
        {all.map(([name, shelf]) => (
          <Entry
            key={name}
            name={name}
            shelf={shelf}
            isShown={name === shown?.[0]}
            show={() => choose(name)}
          />
        ))}
      </aside>
      {shown ? (
        <Details key={shown[0]} name={shown[0]} shelf={shown[1]} />
      ) : (
        <p className="empty">
          The store is empty. <code>fieldcast run</code> publishes to it.
        </p>
      )}
    </main>
  );
}
