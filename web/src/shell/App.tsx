import { Suspense, useRef } from "react";
import { Route, Switch, useLocation } from "wouter";

import { useConnection } from "../api/connection";
import { Spinner } from "../components/Spinner";
import styles from "./App.module.css";
import { useArrival } from "./arrival";
import { Boundary } from "./Boundary";
import { Header } from "./Header";
import { LostServer } from "./LostServer";
import { TokenForm } from "./TokenForm";
import { UnknownAddress } from "./UnknownAddress";
import { VIEWS } from "./views";

export function App() {
  const connection = useConnection();
  const [path] = useLocation();
  const main = useRef<HTMLElement>(null);
  useArrival(path);

  return (
    <>
      <a
        className={styles.skip}
        href="#content"
        onClick={(event) => {
          event.preventDefault();
          main.current?.focus();
        }}
      >
        Skip to the content
      </a>
      <Header />
      <main id="content" ref={main} tabIndex={-1} className={styles.main}>
        {connection === "lost" && <LostServer />}
        {connection === "refused" && <TokenForm />}
        {/* Hidden and not removed, so that what was typed outlives a restart of the server. */}
        <div hidden={connection === "refused"}>
          <Boundary path={path}>
            <Switch>
              {VIEWS.map(({ href, pattern, Content }) => (
                <Route key={href} path={pattern ?? href}>
                  <Suspense key={href} fallback={<Spinner />}>
                    <Content />
                  </Suspense>
                </Route>
              ))}
              <Route component={UnknownAddress} />
            </Switch>
          </Boundary>
        </div>
      </main>
    </>
  );
}
