// The class library and the tree of objects.

import { PointerEvent as Press, useState } from "react";

import { Icon } from "../widgets";
import { Cell, framesOf, pathOf, Selection } from "./document";
import { drag } from "./drag";
import { Locate } from "./Floor";
import { freeKey, put, tableAt } from "./json";
import { cell, cellAt } from "./layout";
import { frameKind, Kind, kindOf, library } from "./library";
import { Editor } from "./useEditor";

const KindIcon = ({ kind }: { kind: Kind }) => (
  <span style={{ color: kind.colour }}>
    <Icon shape={kind.icon} />
  </span>
);

export function Sidebar({ editor, locate }: { editor: Editor; locate: Locate }) {
  const { model, layout, selection, select } = editor;
  const [ghost, setGhost] = useState<{ name: string; left: number; top: number }>();
  const classes = Object.keys(tableAt(model, ["classes"]));

  const add = (className: string, position: Cell) => {
    const object = freeKey(tableAt(model, ["objects"]), className);
    const fresh = library.get(className)?.fresh;
    editor.edit((model) => put(model, pathOf(object), { class: className, ...fresh, position }));
    select({ object });
  };
  const addAtEnd = (className: string) => {
    const [column, row] = cellAt([...layout.values()].at(-1) ?? { x: -cell.width, y: 0 });
    add(className, [column + 1, row]);
  };
  const carry = (press: Press, name: string) =>
    drag(press, {
      move: ({ clientX, clientY }) => setGhost({ name, left: clientX, top: clientY }),
      drop: (pointer) => {
        const point = locate(pointer);
        if (point) add(name, cellAt(point));
      },
      end: () => setGhost(undefined),
    });

  const row = (name: string, kind: Kind, target: Selection) => (
    <button
      key={name}
      aria-current={JSON.stringify(target) === JSON.stringify(selection)}
      style={{ paddingLeft: 8 + 16 * framesOf(name).length }}
      onClick={() => select(target)}
    >
      <KindIcon kind={kind} />
      <span>{name.split(".").at(-1)}</span>
    </button>
  );
  const objects = new Set([...layout.keys()].flatMap((name) => [...framesOf(name), name]));

  return (
    <aside className="sidebar">
      <h3>Library</h3>
      <div className="library">
        {[...library.keys(), ...classes].map((name) => (
          <button
            key={name}
            data-class={name}
            title={kindOf(name, model).about}
            onPointerDown={(press) => carry(press, name)}
            onClick={() => addAtEnd(name)}
          >
            <KindIcon kind={kindOf(name, model)} />
            <span>{name}</span>
          </button>
        ))}
      </div>
      <div className="tree">
        {classes.length > 0 && <h3>Classes</h3>}
        {classes.map((name) => row(name, kindOf(name, model), { class: name }))}
        <h3>Objects</h3>
        <button aria-current={selection === null} onClick={() => select(null)}>
          <KindIcon kind={frameKind} />
          <b>{editor.name}</b>
        </button>
        {[...objects].map((object) => row(object, kindOf(layout.get(object)?.kind), { object }))}
      </div>
      {ghost && (
        <div className="ghost" style={{ left: ghost.left, top: ghost.top }}>
          <KindIcon kind={kindOf(ghost.name, model)} />
          {ghost.name}
        </div>
      )}
    </aside>
  );
}
