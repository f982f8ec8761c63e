import { Link } from "wouter";

export function NeighboursLink({ path }: { path: string }) {
  return (
    <Link href={`/graph?${new URLSearchParams({ file: path })}`} className="mono">
      {path}
    </Link>
  );
}
