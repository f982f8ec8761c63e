import { Component, type ReactNode } from "react";

import { Notice } from "../components/Notice";
import { Page } from "../components/Page";

interface Props {
  path: string;
  children: ReactNode;
}

interface State {
  path?: string;
  fault?: string;
}

/** Keeps a view that throws, or cannot be fetched, from blanking the page. Leaving it clears that. */
export class Boundary extends Component<Props, State> {
  state: State = {};

  static getDerivedStateFromError(error: unknown): State {
    return { fault: String(error) };
  }

  static getDerivedStateFromProps({ path }: Props, state: State): State | null {
    return path === state.path ? null : { path, fault: undefined };
  }

  render() {
    if (!this.state.fault) return this.props.children;
    return (
      <Page title="This view could not be shown">
        <Notice tone="bad" role="alert">
          <p className="mono">{this.state.fault}</p>
          <p>If the server was stopped or upgraded since this page was loaded, load it again.</p>
        </Notice>
        <p>
          <button type="button" onClick={() => location.reload()}>
            Reload
          </button>
        </p>
      </Page>
    );
  }
}
