/** The address of a file's lines or a folder's entries. */
export function addressOf({ path, is_folder }: { path: string; is_folder: boolean }, tab = ""): string {
  const query = new URLSearchParams();
  if (path) query.set(is_folder ? "folder" : "file", path);
  if (tab) query.set("tab", tab);
  return query.size > 0 ? `/coverage?${query}` : "/coverage";
}

/** A path as seen from `folder`. A folder's name ends in a slash. */
export function nameIn(folder: string, { path, is_folder }: { path: string; is_folder: boolean }): string {
  return (path.slice(folder ? folder.length + 1 : 0) || path) + (is_folder ? "/" : "");
}
