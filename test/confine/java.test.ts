import { join } from "node:path";
import { expect, test } from "vitest";
import { publishJavaStore } from "../../src/certificates/java-store.ts";
import { agentEnvironment } from "../../src/proxy/environment.ts";
import { StateFolder } from "../../src/state/folder.ts";
import { tempDir } from "../support/files.ts";
import { originCa } from "../support/origin.ts";
import { cleanEnv, exec } from "../support/proxy.ts";
import { needs } from "../support/tools.ts";

test.runIf(needs("keytool"))("keytool reads the trust store and accepts its checksum", async () => {
  const state = await StateFolder.open(tempDir());
  await publishJavaStore(state, originCa.pem + originCa.issue("shop.example").cert);
  const store = join(state.publicDir, "ca-bundle.jks");
  const { status, stdout } = await exec("keytool", ["-list", "-keystore", store, "-storepass", "changeit"]);
  expect({ status, entries: stdout.match(/trustedCertEntry/g)?.length }).toEqual({ status: 0, entries: 2 });
});

test.runIf(needs("java"))("the JVM gets an awkward folder's name whole, and prints no client token", async () => {
  const caDir = `/a b/it's "here"`;
  const variables = agentEnvironment({ proxyUrl: "http://agent:t0ken@proxy.example:3128", caDir, placeholders: {} });
  const { stderr } = await exec("java", ["-XshowSettings:properties", "-version"], {
    env: cleanEnv(tempDir(), variables),
  });
  expect(stderr).toContain(`javax.net.ssl.trustStore = ${caDir}/ca-bundle.jks\n`);
  expect(stderr).toContain("https.proxyHost = proxy.example\n");
  expect(stderr).not.toContain("t0ken");
});
