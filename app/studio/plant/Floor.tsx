// The canvas on which objects are placed and linked.

import {
  memo,
  MutableRefObject,
  PointerEvent as Press,
  useEffect,
  useMemo,
  useRef,
  useState,
  WheelEvent,
} from "react";

import { Animation, View } from "./animation";
import { addLink, framesOf, isSameLink, Link } from "./document";
import { drag } from "./drag";
import { toField } from "./json";
import { boundsOf, cell, Layout, move, pin, Point, sizeOf, Spot } from "./layout";
import { activities, kindOf } from "./library";
import { courseOf } from "./routing";
import { Runner, useRun } from "./runner";
import { Editor } from "./useEditor";

/** The point of the floor that lies under the pointer, or null if the pointer is elsewhere. */
export type Locate = (pointer: { clientX: number; clientY: number }) => Point | null;

const shorten = (text: string, most: number) =>
  text.length > most ? `${text.slice(0, most - 1)}…` : text;

const objectAt = (element: Element | null) =>
  element?.closest<SVGElement>("[data-object]")?.dataset.object;

const Shape = memo(function Shape(props: {
  name: string;
  label: string;
  headline: string;
  x: number;
  y: number;
  kind: string;
  marks: string;
}) {
  const { name, kind } = props;
  const { width, height } = sizeOf(kind);
  const { icon, colour } = kindOf(kind);
  const isBelt = kind === "Conveyor";
  const caption = props.label && props.label.length <= 13 ? props.label : name.split(".").at(-1)!;
  return (
    <g
      data-object={name}
      className={`object ${kind} ${props.marks}`}
      transform={`translate(${props.x} ${props.y})`}
    >
      <title>{props.label ? `${name}: ${props.label}` : name}</title>
      <rect x={-width / 2} y={-height / 2} width={width} height={height} rx={isBelt ? 11 : 9} />
      {isBelt ? (
        <path className="rollers" d="M-48 0h97" />
      ) : (
        <path className="icon" d={icon} stroke={colour} transform="translate(-12 -25)" />
      )}
      <text y={isBelt ? -18 : 13}>{shorten(caption, 13)}</text>
      {props.headline && (
        <text className="headline" y={height / 2 + 14}>
          {shorten(props.headline, 24)}
        </text>
      )}
      {props.marks.includes("bottleneck") && (
        <text className="flag" y={-40}>
          bottleneck
        </text>
      )}
      {!["Sink", "Resource", "Monitor"].includes(kind) && (
        <circle className="port" cx={width / 2} r={6} />
      )}
    </g>
  );
});

function Frames({ layout }: { layout: Layout }) {
  const frames = new Map<string, Spot[]>();
  for (const [name, spot] of layout)
    for (const frame of framesOf(name)) frames.set(frame, [...(frames.get(frame) ?? []), spot]);
  return (
    <>
      {[...frames].map(([name, spots]) => {
        const inset = 4 * framesOf(name).length;
        const box = boundsOf(spots, { x: 70 - inset, y: 53 - inset });
        return (
          <g key={name} className="frame" data-frame={name}>
            <rect {...box} rx={12} />
            {inset === 0 && (
              <text x={box.x + 9} y={box.y + 14}>
                {name}
              </text>
            )}
          </g>
        );
      })}
    </>
  );
}

function Parts(props: { runner: Runner; layout: Layout; links: Link[]; view: View }) {
  const { runner, layout, links, view } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const animation = useMemo(() => new Animation(runner, layout, links), [runner, layout, links]);
  useEffect(() => {
    const element = canvas.current!;
    const [pen, ink] = [element.getContext("2d")!, getComputedStyle(element).color];
    let request = 0;
    const draw = () => {
      animation.draw(pen, view, ink);
      request = runner.frame?.state === "running" ? requestAnimationFrame(draw) : 0;
    };
    const wake = () => void (request ||= requestAnimationFrame(draw));
    const observer = new ResizeObserver(() => {
      element.width = element.clientWidth * devicePixelRatio;
      element.height = element.clientHeight * devicePixelRatio;
      animation.draw(pen, view, ink);
      wake();
    });
    observer.observe(element);
    const unsubscribe = runner.subscribe(wake);
    return () => {
      cancelAnimationFrame(request);
      observer.disconnect();
      unsubscribe();
    };
  }, [animation, view]);
  return <canvas ref={canvas} />;
}

export function Floor(props: {
  editor: Editor;
  runner: Runner;
  locate: MutableRefObject<Locate | undefined>;
}) {
  const { editor, runner } = props;
  const { flat, selection, select } = editor;
  const svg = useRef<SVGSVGElement>(null);
  const home: View = { x: 90, y: 110, zoom: 1 };
  const [view, setView] = useState(home);
  const [held, setHeld] = useState<{ name: string; at: Point; isLink: boolean }>();
  const bottleneck = useRun(runner, ({ statistics }) => statistics?.bottleneck);
  const layout = useMemo(() => {
    const spot = held && !held.isLink && editor.layout.get(held.name);
    return spot ? new Map(editor.layout).set(held.name, { ...spot, ...held.at }) : editor.layout;
  }, [editor.layout, held]);

  const pointOf = ({ clientX, clientY }: { clientX: number; clientY: number }) => {
    const { left, top } = svg.current!.getBoundingClientRect();
    return { x: (clientX - left - view.x) / view.zoom, y: (clientY - top - view.y) / view.zoom };
  };
  props.locate.current = (pointer) =>
    svg.current!.contains(document.elementFromPoint(pointer.clientX, pointer.clientY))
      ? pointOf(pointer)
      : null;

  const fit = () => {
    const legend = 26;
    const [width, height] = [svg.current!.clientWidth, svg.current!.clientHeight - legend];
    if (layout.size === 0 || width === 0) return setView(home);
    const box = boundsOf([...layout.values()], { x: 80, y: 80 });
    const zoom = Math.min(1.2, width / box.width, height / box.height);
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    setView({ x: width / 2 - zoom * x, y: height / 2 - zoom * y, zoom });
  };
  useEffect(fit, [editor.shown]);

  const zoomAt = (wheel: WheelEvent) => {
    const zoom = Math.min(3, Math.max(0.03, view.zoom * Math.exp(-wheel.deltaY / 600)));
    const { x, y } = pointOf(wheel);
    setView({ x: view.x + x * (view.zoom - zoom), y: view.y + y * (view.zoom - zoom), zoom });
  };

  const dragLink = (press: Press, from: string) =>
    drag(press, {
      move: (pointer) => setHeld({ name: from, at: pointOf(pointer), isLink: true }),
      drop: ({ clientX, clientY }) => {
        const to = objectAt(document.elementFromPoint(clientX, clientY));
        if (to && to !== from && !flat.links.some((link) => isSameLink(link, [from, to])))
          editor.edit((model) => addLink(pin(model, layout), [from, to]));
      },
      end: () => setHeld(undefined),
    });

  const dragObject = (press: Press, name: string) => {
    const [spot, grip] = [layout.get(name)!, pointOf(press)];
    const placeOf = (pointer: PointerEvent) => ({
      x: spot.x + pointOf(pointer).x - grip.x,
      y: spot.y + pointOf(pointer).y - grip.y,
    });
    drag(press, {
      move: (pointer) => setHeld({ name, at: placeOf(pointer), isLink: false }),
      drop: (pointer) => editor.edit((model) => move(pin(model, layout), name, placeOf(pointer))),
      end: () => setHeld(undefined),
    });
  };

  const onPress = (press: Press) => {
    svg.current!.focus(); // A field that is being edited takes effect before it is replaced.
    const target = press.target as SVGElement;
    const [name, link] = [objectAt(target), target.dataset.link];
    const frame = target.closest<SVGElement>("[data-frame]")?.dataset.frame;
    const object = name ?? frame;
    select(object ? { object } : link ? { link: flat.links[+link] } : null);
    if (name) return target.matches(".port") ? dragLink(press, name) : dragObject(press, name);
    drag(press, {
      move: ({ clientX, clientY }) =>
        setView({
          ...view,
          x: view.x + clientX - press.clientX,
          y: view.y + clientY - press.clientY,
        }),
    });
  };

  const isFaulty = (name: string) =>
    [".", ":"].some((mark) => editor.problem?.startsWith(`objects.${name}${mark}`));
  const drawing = useMemo(
    () => (
      <>
        <Frames layout={layout} />
        {flat.links.map(([from, to], i) => {
          const isChosen =
            selection && "link" in selection && isSameLink(selection.link, [from, to]);
          const d = courseOf(layout.get(from)!, layout.get(to)!, layout);
          return (
            <g key={i} className={isChosen ? "link chosen" : "link"}>
              <path d={d} markerEnd="url(#arrow)" />
              <path d={d} data-link={i} />
            </g>
          );
        })}
        {[...layout].map(([name, { x, y, kind }]) => {
          const marks = [
            selection && "object" in selection && selection.object === name && "chosen",
            name === bottleneck && "bottleneck",
            isFaulty(name) && "faulty",
          ];
          const object = flat.objects[name];
          const { headline = "" } = kindOf(kind);
          const value = toField(object[headline]);
          return (
            <Shape
              key={name}
              {...{ name, x, y, kind }}
              label={toField(object.label)}
              headline={value && value.length < 12 ? `${headline} ${value}` : value}
              marks={marks.filter(Boolean).join(" ")}
            />
          );
        })}
      </>
    ),
    [layout, flat, selection, bottleneck, editor.problem],
  );

  const dots = (length: number) => `${(length * view.zoom) / (view.zoom < 0.4 ? 0.5 : 4)}px`;
  return (
    <div
      className="floor"
      style={{
        backgroundPosition: `${view.x}px ${view.y}px`,
        backgroundSize: `${dots(cell.width)} ${dots(cell.height)}`,
      }}
    >
      <svg
        ref={svg}
        tabIndex={0}
        aria-label="Floor"
        className={view.zoom < 0.35 ? "far" : ""}
        onPointerDown={onPress}
        onWheel={zoomAt}
      >
        <marker
          id="arrow"
          viewBox="0 0 8 8"
          refX="7"
          refY="4"
          markerWidth="5"
          markerHeight="5"
          orient="auto"
        >
          <path d="M0 0l8 4-8 4z" />
        </marker>
        <g transform={`translate(${view.x} ${view.y}) scale(${view.zoom})`}>
          {drawing}
          {held?.isLink && (
            <path className="draft" d={courseOf(layout.get(held.name)!, held.at, layout)} />
          )}
        </g>
      </svg>
      <Parts runner={runner} layout={layout} links={flat.links} view={view} />
      {layout.size === 0 && !editor.problem && (
        <p className="empty">
          Drag classes from the library to here.
          <br />
          Then drag from an object's dot to the next object.
        </p>
      )}
      {editor.problem && (
        <p className="problem" role="alert">
          {editor.problem}
        </p>
      )}
      <p className="legend">
        {Object.entries(activities).map(([name, background]) => (
          <span key={name}>
            <i style={{ background }} />
            {name.replace("_", " ")}
          </span>
        ))}
      </p>
      <button className="fit" onClick={fit}>
        Fit
      </button>
    </div>
  );
}
