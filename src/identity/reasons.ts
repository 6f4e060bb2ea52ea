/** Why a caller is unidentified, where it will be so again next time. Any other reason is a mishap of one connection. */
export const LASTING = {
  platform: "only Linux tells who owns a connection",
  remote: "it is on another machine or in a container",
  hidden: "its process belongs to another user or container, or forbids inspection",
  unreadable: "its executable is unreadable",
  shared: "its socket is shared by",
} as const;

export function isLasting(reason: string): boolean {
  return Object.values(LASTING).some((start) => reason.startsWith(start));
}
