import { Component, type ReactNode } from "react";

import { ViewFault } from "./ViewFault";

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
    return this.state.fault ? <ViewFault fault={this.state.fault} /> : this.props.children;
  }
}
