import { Moon, Sun } from "lucide-react";
import { Link, useLocation } from "wouter";

import { type Connection, useConnection } from "../api/connection";
import { Badge, type Tone } from "../components/Badge";
import styles from "./Header.module.css";
import logo from "./logo.svg";
import { useProjectName } from "./project";
import { chooseTheme, useTheme } from "./theme";
import { VIEWS } from "./views";

const CONNECTIONS: Record<Connection, [Tone, string]> = {
  connecting: ["neutral", "Connecting"],
  live: ["accent", "Live"],
  lost: ["bad", "No server"],
  refused: ["warn", "Locked"],
};

export function Header() {
  const [path] = useLocation();
  const [tone, connection] = CONNECTIONS[useConnection()];
  const other = useTheme() === "dark" ? "light" : "dark";
  const project = useProjectName();
  const section = `/${path.split("/")[1]}`;
  return (
    <header className={styles.header}>
      <span className={styles.name}>
        <img src={logo} alt="" width={22} height={22} />
        knockon
      </span>
      <nav aria-label="Views" className={styles.views}>
        {VIEWS.map(({ title, href, Icon }) => (
          <Link key={href} href={href} aria-current={href === section ? "page" : undefined}>
            <Icon size={16} aria-hidden />
            {title}
          </Link>
        ))}
      </nav>
      <span className={styles.project} title={project}>
        {project}
      </span>
      <span role="status" aria-label="Connection" className={styles.connection}>
        <Badge tone={tone}>{connection}</Badge>
      </span>
      <button
        type="button"
        className={styles.theme}
        aria-label={`Use the ${other} theme`}
        title={`Use the ${other} theme`}
        onClick={() => chooseTheme(other)}
      >
        {other === "dark" ? <Moon size={16} aria-hidden /> : <Sun size={16} aria-hidden />}
      </button>
    </header>
  );
}
