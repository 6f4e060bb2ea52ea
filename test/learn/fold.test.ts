import { expect, test } from "vitest";
import { foldPath } from "../../src/learn/fold.ts";

test.each([
  ["/repos/acme/shop/issues/42/comments", "/repos/acme/shop/issues/*/comments"],
  ["/jobs/3f2504e0-4f89-41d3-9a0c-0305e82c3301", "/jobs/*"],
  ["/commits/9fceb02d0ae598e95dc970b74767f19372d61af8", "/commits/*"],
  ["/runs/01ARZ3NDEKTSV4RRFFQ69G5FAV/", "/runs/*/"],
  ["/v1/messages/msg_01XFDUDYJgAACzvnptvVoYEL", "/v1/messages/msg_*"],
  ["/a*/7", "/a\\*/*"],
])("the id in %s is folded", (path, pattern) => expect(foldPath(path)).toBe(pattern));

test.each([
  "/2/tweets",
  "/rest/api/3/search",
  "/v1/oauth2/token",
  "/pkg/1.2.3/sha256",
  "/words/deadbeef",
  "/tools/get_organization2members",
  "/",
])("%s holds no obvious id", (path) => expect(foldPath(path)).toBe(path));
