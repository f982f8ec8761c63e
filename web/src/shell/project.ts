import { useOperation } from "../api/operations";

/** Such as `shop · main`. Empty until it is known. */
export function useProjectName(): string {
  const { data: project } = useOperation("get_project", {});
  if (!project) return "";
  const place = project.branch ?? project.commits[0]?.id.slice(0, 7);
  return place ? `${project.name} · ${place}` : project.name;
}
