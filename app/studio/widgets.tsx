import type { ReactNode } from "react";

export const Badge = ({ tone, children }: { tone: string; children: ReactNode }) => (
  <span className={`badge ${tone}`}>{children}</span>
);

export const Problem = ({ text }: { text?: string }) =>
  text ? (
    <p className="problem" role="alert">
      {text}
    </p>
  ) : null;

export const Tile = (props: { name: string; value: string; note?: string }) => (
  <div className="tile" data-tile={props.name}>
    <span title={props.name}>{props.name}</span>
    <b>{props.value}</b>
    <small>{props.note}</small>
  </div>
);

export function Tabs<Name extends string>(props: {
  names: readonly Name[];
  chosen: Name;
  choose: (name: Name) => void;
}) {
  return (
    <nav className="tabs" role="tablist">
      {props.names.map((name) => (
        <button
          key={name}
          role="tab"
          aria-selected={name === props.chosen}
          onClick={() => props.choose(name)}
        >
          {name}
        </button>
      ))}
    </nav>
  );
}

/** `shape` is an SVG path in a square of 24. */
export const Icon = ({ shape }: { shape: string }) => (
  <svg className="icon" viewBox="0 0 24 24" aria-hidden>
    <path d={shape} />
  </svg>
);
