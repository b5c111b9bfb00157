import { FormEvent, useEffect, useState } from "react";

import { get, getText, messageOf, path, post } from "./api";
import { duration, moment } from "./format";
import { useLoaded } from "./useLoaded";
import { Badge, Problem, Tabs } from "./widgets";

interface Job {
  job: string;
  name: string;
  command: string;
  backend: string;
  state: "queued" | "running" | "succeeded" | "failed" | "cancelled";
  reason: string;
  submitted: string;
  finished?: string;
  progress?: { done: number; total: number; seconds_remaining?: number };
}

type Offers = Record<string, { overrides: Record<string, [number, number]> }>;

const hasEnded = (job: Job) => job.state !== "queued" && job.state !== "running";

function Progress({ job: { progress } }: { job: Job }) {
  if (!progress) return null;
  const left = progress.seconds_remaining;
  return (
    <>
      <progress value={progress.done} max={progress.total} />
      <small>
        {progress.done} of {progress.total} points{left ? `, about ${duration(left)} left` : ""}
      </small>
    </>
  );
}

function Submit({ offers, show }: { offers: Offers; show: (job: string) => void }) {
  const [study, setStudy] = useState(Object.keys(offers)[0]);
  const [error, setError] = useState("");
  if (study === undefined)
    return (
      <p className="soft">
        Studies that <code>service.toml</code> offers can be started here.
      </p>
    );
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const overrides: Record<string, number> = {};
    new FormData(event.currentTarget).forEach((value, key) => {
      if (value !== "") overrides[key] = Number(value);
    });
    setError("");
    post<Job>("/jobs", { study, overrides }).then(
      ({ job }) => show(job),
      (error) => setError(messageOf(error)),
    );
  };
  return (
    <form className="submit" onSubmit={submit}>
      <select aria-label="Study" value={study} onChange={(event) => setStudy(event.target.value)}>
        {Object.keys(offers).map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      {Object.entries(offers[study].overrides).map(([key, [low, high]]) => (
        <label key={study + key} className="field">
          <span>{key}</span>
          <input
            name={key}
            type="number"
            step="any"
            min={low}
            max={high}
            placeholder={`${low} to ${high}`}
          />
        </label>
      ))}
      <Problem text={error} />
      <button className="primary">Submit</button>
    </form>
  );
}

function Report({ id }: { id: string }) {
  const { value: page, error } = useLoaded(() => getText(path`/jobs/${id}/report`), [id]);
  const [address, setAddress] = useState("");
  useEffect(() => {
    if (page === undefined) return;
    const made = URL.createObjectURL(new Blob([page], { type: "text/html" }));
    setAddress(made);
    return () => URL.revokeObjectURL(made);
  }, [page]);
  // The sandbox gives the report no scripts, and no share in this origin.
  return address ? <iframe title="Report" sandbox="" src={address} /> : <Problem text={error} />;
}

function Log({ id, isLive }: { id: string; isLive: boolean }) {
  const { value, error } = useLoaded(() => getText(path`/jobs/${id}/log`), [id], isLive ? 1000 : 0);
  return (
    <div className="log">
      <pre>{error ?? value}</pre>
    </div>
  );
}

function Result({ id }: { id: string }) {
  const { value, error } = useLoaded(() => get(path`/jobs/${id}/result`), [id]);
  return <pre className="result">{error ?? JSON.stringify(value, null, 2)}</pre>;
}

function Details({ job }: { job: Job }) {
  const [wanted, setWanted] = useState("");
  const [error, setError] = useState("");
  const reports = ["run", "update"].includes(job.command) ? ["Report"] : [];
  const tabs = job.state === "succeeded" ? [...reports, "Result", "Log"] : ["Log"];
  const tab = tabs.includes(wanted) ? wanted : tabs[0];
  const cancel = () => {
    if (confirm(`Cancel ${job.name}?`))
      post(path`/jobs/${job.job}/cancel`).catch((error) => setError(messageOf(error)));
  };
  return (
    <section className="card details">
      <div className="heading">
        <h2>{job.name}</h2>
        <Badge tone={job.state}>{job.state}</Badge>
        <span className="soft grow">
          {job.command} on {job.backend} · {job.job}
          {job.finished && ` · ended ${moment(job.finished)}`}
        </span>
        {!hasEnded(job) && <button onClick={cancel}>Cancel</button>}
      </div>
      <Problem text={error || job.reason} />
      <Tabs names={tabs} chosen={tab} choose={setWanted} />
      {tab === "Report" && <Report id={job.job} />}
      {tab === "Result" && <Result id={job.job} />}
      {tab === "Log" && <Log id={job.job} isLive={!hasEnded(job)} />}
    </section>
  );
}

export function JobsPage() {
  const [chosen, choose] = useState("");
  const offers = useLoaded(() => get<{ studies: Offers }>("/studies"), []).value?.studies;
  const { value, error } = useLoaded(() => get<{ jobs: Job[] }>("/jobs"), [chosen], 1000);
  const jobs = [...(value?.jobs ?? [])].reverse();
  const shown = jobs.find(({ job }) => job === chosen) ?? jobs.at(0);
  return (
    <main className="browser">
      <aside>
        <h3>New job</h3>
        {offers && <Submit offers={offers} show={choose} />}
        <h3>Jobs</h3>
        <Problem text={error} />
        {jobs.map((job) => (
          <button
            key={job.job}
            className="entry"
            aria-current={job === shown}
            onClick={() => choose(job.job)}
          >
            <b>{job.name}</b>
            <Badge tone={job.state}>{job.state}</Badge>
            <small>
              {job.command} · {moment(job.submitted)}
            </small>
            {job.state !== "succeeded" && <Progress job={job} />}
          </button>
        ))}
      </aside>
      {shown ? (
        <Details key={shown.job} job={shown} />
      ) : (
        <p className="empty">
          No jobs yet. Start one here, or with <code>fieldcast submit</code>.
        </p>
      )}
    </main>
  );
}
