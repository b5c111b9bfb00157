// The editor of whatever is selected.

import { figure } from "../format";
import { makeClass, pathOf, removeLink, removeObject, renameObject } from "./document";
import { Field, FieldGroups, Scope, TextInput } from "./fields";
import { at, put, tableAt, toField } from "./json";
import { pin } from "./layout";
import { kindOf, modelGroups } from "./library";
import { Runner, useRun } from "./runner";
import { Editor } from "./useEditor";

export function removeSelection({ selection, select, edit, layout }: Editor) {
  if (!selection) return;
  const isDone = edit((model) =>
    "link" in selection
      ? removeLink(pin(model, layout), selection.link)
      : "object" in selection
        ? removeObject(pin(model, layout), selection.object)
        : put(model, ["classes", selection.class]),
  );
  if (isDone) select(null);
}

function Figures({ runner, name }: { runner: Runner; name: string }) {
  const objects = useRun(runner, ({ statistics }) => statistics?.objects);
  if (!objects) return null;
  return (
    <details open>
      <summary>Statistics</summary>
      <dl>
        {Object.entries(tableAt(objects, [name])).map(([key, value]) => (
          <div key={key}>
            <dt>{key}</dt>
            <dd>{figure(value as number, 4)}</dd>
          </div>
        ))}
      </dl>
    </details>
  );
}

function ObjectProperties({
  editor,
  runner,
  name,
}: {
  editor: Editor;
  runner: Runner;
  name: string;
}) {
  const whole = at(editor.flat.objects, [name]);
  const own = tableAt(editor.model, pathOf(name));
  const scope: Scope = { editor, path: pathOf(name), whole, prefix: `objects.${name}.` };
  const isInFrame = name.includes(".");
  const rename = (object: string) =>
    editor.edit((model) => renameObject(model, name, object)) && editor.select({ object });
  return (
    <>
      <h3>{own.like ? `Like ${own.like}` : toField(own.class ?? at(whole, ["class"]))}</h3>
      <label className="field">
        <span>name</span>
        {isInFrame ? <b>{name}</b> : <TextInput label="name" value={name} commit={rename} />}
      </label>
      <Field scope={scope} about={{ name: "label", type: "text" }} />
      <FieldGroups
        scope={scope}
        groups={kindOf(at(whole, ["class"]) ?? own.class, editor.model).groups}
      />
      <Figures runner={runner} name={name} />
      {!isInFrame && own.class && (
        <button onClick={() => editor.edit((model) => makeClass(model, name))}>Make a class</button>
      )}
    </>
  );
}

export function Properties({ editor, runner }: { editor: Editor; runner: Runner }) {
  const { selection, model } = editor;
  return (
    <aside className="properties" key={JSON.stringify(selection)}>
      {!selection ? (
        <>
          <h3>Model</h3>
          <FieldGroups scope={{ editor, path: [], prefix: "" }} groups={modelGroups} />
        </>
      ) : "link" in selection ? (
        <>
          <h3>Link</h3>
          <p>{selection.link.join(" → ")}</p>
        </>
      ) : "class" in selection ? (
        <>
          <h3>Class {selection.class}</h3>
          <FieldGroups
            groups={kindOf(selection.class, model).groups}
            scope={{ editor, path: ["classes", selection.class], prefix: "classes." }}
          />
        </>
      ) : (
        <ObjectProperties editor={editor} runner={runner} name={selection.object} />
      )}
      {selection && (
        <button className="danger" onClick={() => removeSelection(editor)}>
          Remove
        </button>
      )}
    </aside>
  );
}
