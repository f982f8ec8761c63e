import "./theme.css";

import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";

import { answers } from "./api/answers";
import { connect } from "./api/connection";
import { takeTokenFromAddress } from "./api/token";
import { App } from "./shell/App";
import { followTheme } from "./shell/theme";

takeTokenFromAddress();
followTheme();
connect();
// A link that differs only in its token does not load the page again.
addEventListener("hashchange", () => takeTokenFromAddress() && connect());

const container = document.getElementById("app");
if (container) {
  createRoot(container).render(
    <StrictMode>
      <QueryClientProvider client={answers}>
        <App />
      </QueryClientProvider>
    </StrictMode>,
  );
}
