let search = "";

/** The list with the filters that it last had. */
export const listAddress = () => `/failures${search}`;

export function rememberListAddress() {
  search = location.search;
}
