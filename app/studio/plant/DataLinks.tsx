// The model's links to files, databases and brokers, which docs/links.md describes.

import { Badge } from "../widgets";
import { Field, TextInput } from "./fields";
import { at, freeKey, put, renameKey, Table, tableAt, toField } from "./json";
import { Key } from "./library";
import { Editor } from "./useEditor";

const text = (name: string, hint?: string): Key => ({ name, hint, type: "text" });

const patience: Key = { name: "patience", hint: "600 s to reconnect" };

const common: Key[] = [
  { name: "lateness", hint: "0, in model time" },
  { name: "where", type: "table" },
  { name: "columns", type: "table" },
];

const types = new Map(
  Object.entries<{ title: string; fresh: Table; keys: Key[] }>({
    file: {
      title: "File",
      fresh: { file: "orders.csv" },
      keys: [text("file", ".csv, .json or .jsonl"), text("connection", "the model's folder")],
    },
    odbc: {
      title: "Database",
      fresh: { connection: "plant", table: "orders" },
      keys: [
        text("connection"),
        text("table"),
        text("schema"),
        text("key", "a rising column"),
        { name: "poll", hint: "0.5 s" },
        patience,
      ],
    },
    mqtt: {
      title: "MQTT",
      fresh: { connection: "broker", topic: "line/state" },
      keys: [text("connection"), text("topic"), patience],
    },
  }),
);

function DataLink({ editor, name }: { editor: Editor; name: string }) {
  const path = ["data", name];
  const { type, connection } = tableAt(editor.model, path);
  const scope = { editor, path, prefix: `data.${name}.` };
  const rename = (to: string) =>
    editor.edit((model) => {
      const data = tableAt(model, ["data"]);
      if (!to || at(data, [to])) throw new Error("A link needs a name of its own.");
      for (const [table, source] of Object.entries(tableAt(model, ["tables"])))
        if (source === `link:${name}`) model = put(model, ["tables", table], `link:${to}`);
      return put(model, ["data"], renameKey(data, name, to));
    });
  return (
    <div className="card">
      <div className="heading">
        <Badge tone="running">{toField(type)}</Badge>
        <TextInput label="Link name" value={name} commit={rename} />
        <button
          aria-label={`Remove ${name}`}
          onClick={() => editor.edit((model) => put(model, path))}
        >
          ×
        </button>
      </div>
      {[...(types.get(`${type}`)?.keys ?? []), ...common].map((about) => (
        <Field key={about.name} scope={scope} about={about} />
      ))}
      {connection && (
        <small>
          The address and password stay in{" "}
          <code>FIELDCAST_LINK_{toField(connection).toUpperCase()}</code>.
        </small>
      )}
    </div>
  );
}

export function DataLinks({ editor }: { editor: Editor }) {
  const data = tableAt(editor.model, ["data"]);
  const add = (type: string, fresh: Table) =>
    editor.edit((model) => put(model, ["data", freeKey(data, type)], { type, ...fresh }));
  return (
    <div className="data-links">
      <div>
        <h3>Add a link</h3>
        {[...types].map(([type, { title, fresh }]) => (
          <button key={type} onClick={() => add(type, fresh)}>
            {title}
          </button>
        ))}
        <Field scope={{ editor, path: [], prefix: "" }} about={{ name: "tables", type: "table" }} />
        <small>
          Formulas read tables. Each is a file, or <code>link:NAME</code>.
        </small>
      </div>
      {Object.keys(data).map((name) => (
        <DataLink key={name} editor={editor} name={name} />
      ))}
    </div>
  );
}
