import { useState } from "react";

import { connect, useRefusals } from "../api/connection";
import { hasToken, setToken } from "../api/token";
import { Card } from "../components/Card";
import { Command } from "../components/Command";
import { Notice } from "../components/Notice";

export function TokenForm() {
  const [text, setText] = useState("");
  const refusals = useRefusals();
  const [refusalsAtSending, setRefusalsAtSending] = useState(Infinity);
  return (
    <>
      <h1>{hasToken() ? "The server refused this token" : "This page needs the server's token"}</h1>
      <Card>
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            setToken(text);
            setText("");
            setRefusalsAtSending(refusals);
            connect();
          }}
        >
          <p>
            The token keeps other users and programs on this machine away from your code. The server prints a new one
            each time it starts, unless <code>KNOCKON_TOKEN</code> sets it.
          </p>
          <div className="row">
            <label htmlFor="token">Token or link</label>
            <input
              id="token"
              type="password"
              size={36}
              autoComplete="off"
              autoFocus
              required
              value={text}
              onChange={(event) => setText(event.target.value)}
            />
            <button className="primary">Connect</button>
          </div>
          {refusals > refusalsAtSending && (
            <Notice tone="bad" role="alert">
              That is not the server's token.
            </Notice>
          )}
          <p className="muted">Or start a server that opens the page with its token:</p>
          <Command text="knockon serve --open" />
        </form>
      </Card>
    </>
  );
}
