import { Bug, FileDiff, FileText, type LucideIcon, Network, Server, ShieldCheck } from "lucide-react";
import { type ComponentType, lazy } from "react";

interface View {
  title: string;
  href: string;
  /** Its addresses, if they are more than `href`. The server lists them too, in http/dashboard.rs. */
  pattern?: string;
  Icon: LucideIcon;
  Content: ComponentType;
}

const found = import.meta.glob<{ default: ComponentType }>("../views/*/*View.tsx");
const load = (file: string) => lazy(found[`../views/${file}.tsx`] ?? (() => Promise.reject(new Error(`no ${file}`))));

export const VIEWS: View[] = [
  { title: "Change", href: "/", Icon: FileDiff, Content: load("change/ChangeView") },
  { title: "Graph", href: "/graph", Icon: Network, Content: load("graph/GraphView") },
  { title: "Coverage", href: "/coverage", Icon: ShieldCheck, Content: load("coverage/CoverageView") },
  { title: "Failures", href: "/failures", pattern: "/failures/:id?", Icon: Bug, Content: load("failures/FailuresView") },
  { title: "Artifacts", href: "/artifacts", Icon: FileText, Content: load("artifacts/ArtifactsView") },
  { title: "Servers", href: "/servers", Icon: Server, Content: load("servers/ServersView") },
];
