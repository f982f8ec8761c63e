import "./theme.css";

import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";

import { answers } from "./api/answers";
import { connect, isRefused } from "./api/connection";
import { shareTokenAmongTabs, takeTokenFromAddress } from "./api/token";
import { App } from "./shell/App";
import { ignoreSecondClicks } from "./shell/clicks";
import { followTheme } from "./shell/theme";

takeTokenFromAddress();
followTheme();
ignoreSecondClicks();
// A link that differs only in its token does not load the page again.
addEventListener("hashchange", () => takeTokenFromAddress() && connect());

void shareTokenAmongTabs(() => !isRefused(), connect).then(() => {
  connect();
  const container = document.getElementById("app");
  if (!container) return;
  createRoot(container).render(
    <StrictMode>
      <QueryClientProvider client={answers}>
        <App />
      </QueryClientProvider>
    </StrictMode>,
  );
});
