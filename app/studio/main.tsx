import "./style.css";

import { FormEvent, useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

import { token } from "./api";
import { ArtifactsPage } from "./ArtifactsPage";
import { JobsPage } from "./JobsPage";
import { PlantPage } from "./plant/PlantPage";
import { Problem, Tabs } from "./widgets";

const pages = ["Plant", "Jobs", "Artifacts"] as const;

/** Moves a token from the address, whose fragment a browser never sends, to this tab's storage. */
function takeToken(): boolean {
  const given = /^#token=([!-~]+)$/.exec(location.hash)?.[1];
  if (!given) return false;
  token.set(given);
  history.replaceState(null, "", location.pathname);
  return true;
}

function SignIn({ done }: { done: () => void }) {
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    token.set(`${new FormData(event.currentTarget).get("token")}`.trim());
    done();
  };
  return (
    <div className="veil">
      <form className="card sign-in" onSubmit={submit}>
        <h2>Enter the server's token</h2>
        <p className="soft">
          <code>fieldcast serve</code> printed it, or took it from <code>FIELDCAST_TOKEN</code>.
        </p>
        <input
          name="token"
          type="password"
          aria-label="Token"
          pattern="[ -~]+"
          required
          autoFocus
        />
        <Problem text={token.get() && "The server does not accept the last one."} />
        <button className="primary">Open the studio</button>
      </form>
    </div>
  );
}

function Studio() {
  const [fragment, setFragment] = useState(location.hash);
  const [isSignedIn, setSignedIn] = useState(token.get() !== "");
  useEffect(() => {
    addEventListener("unauthorised", () => setSignedIn(false));
    addEventListener("hashchange", () =>
      takeToken() ? setSignedIn(true) : setFragment(location.hash),
    );
  }, []);
  const page = pages.find((name) => fragment === `#${name.toLowerCase()}`) ?? "Plant";
  return (
    <>
      <header>
        <h1>
          fieldcast <span>studio</span>
        </h1>
        <Tabs names={pages} chosen={page} choose={(name) => (location.hash = name.toLowerCase())} />
      </header>
      {/* It stays mounted, so that unsaved work outlasts a look at a job, or a new token. */}
      <PlantPage isShown={page === "Plant"} isSignedIn={isSignedIn} />
      {isSignedIn && page === "Jobs" && <JobsPage />}
      {isSignedIn && page === "Artifacts" && <ArtifactsPage />}
      {!isSignedIn && <SignIn done={() => setSignedIn(true)} />}
    </>
  );
}

takeToken();
createRoot(document.getElementById("root")!).render(<Studio />);
