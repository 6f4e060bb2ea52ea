import { constants } from "node:os";
import { cannotConfine } from "./host-tools.ts";

const { EPERM, ENOSYS, EAFNOSUPPORT } = constants.errno;

/** The numbers that differ between processors. `audit` is how the kernel names the calling convention. */
const ARCHITECTURES = {
  x64: { audit: 0xc000003e, ioctl: 16, socket: 41, clone: 56, unshare: 272, keyring: [248, 249, 250] },
  arm64: { audit: 0xc00000b7, ioctl: 29, socket: 198, clone: 220, unshare: 97, keyring: [217, 218, 219] },
};
const IO_URING_SETUP = 425;
const CLONE3 = 435;
const X32_CALLS = 0x40000000;

const TIOCSTI = 0x5412;
const TIOCLINUX = 0x541c;
const AF_VSOCK = 40;
const CLONE_NEWUSER = 0x10000000;

// Classic BPF over `struct seccomp_data`: see seccomp(2).
const LOAD = 0x20;
const IF_EQUAL = 0x15;
const IF_AT_LEAST = 0x35;
const IF_ANY_BIT = 0x45;
const RETURN = 0x06;
const CALL_OFFSET = 0;
const ARCHITECTURE_OFFSET = 4;
const ARGUMENTS_OFFSET = 16;
const ALLOW = 0x7fff0000;
const FAIL_WITH = 0x00050000;
const KILL_PROCESS = 0x80000000;

type Instruction = readonly [operation: number, value: number, skipIfTrue?: number, skipIfFalse?: number];

/** A filter for the few system calls that reach past namespaces, in the form that `bwrap --seccomp` reads. */
export function seccompFilter(): Buffer {
  if (process.arch !== "x64" && process.arch !== "arm64") {
    throw cannotConfine(`there is no system call filter for ${process.arch}`, "Use x86-64 or ARM64, or a container.");
  }
  const calls = ARCHITECTURES[process.arch];
  return assemble([
    // A 32-bit call has other numbers, and would pass every check below.
    [LOAD, ARCHITECTURE_OFFSET],
    [IF_EQUAL, calls.audit, 1, 0],
    [RETURN, KILL_PROCESS],
    [LOAD, CALL_OFFSET],
    [IF_AT_LEAST, X32_CALLS, 0, 1],
    [RETURN, FAIL_WITH | ENOSYS],

    // Typing into the terminal, which the user's shell would read once the run is over.
    ...failIf(calls.ioctl, 1, [IF_EQUAL, TIOCSTI], EPERM),
    ...failIf(calls.ioctl, 1, [IF_EQUAL, TIOCLINUX], EPERM),
    // A virtual machine's line to its host, which no network namespace cuts. io_uring could open it unseen.
    ...failIf(calls.socket, 0, [IF_EQUAL, AF_VSOCK], EAFNOSUPPORT),
    ...fail(IO_URING_SETUP, ENOSYS),
    // The session's keyring, which may hold Kerberos tickets.
    ...calls.keyring.flatMap((call) => fail(call, ENOSYS)),
    // With mounts of its own, a program could stand at the path of one that the policy trusts.
    ...failIf(calls.unshare, 0, [IF_ANY_BIT, CLONE_NEWUSER], EPERM),
    ...failIf(calls.clone, 0, [IF_ANY_BIT, CLONE_NEWUSER], EPERM),
    // Its flags are in memory, where a filter cannot look. The C library then uses `clone`.
    ...fail(CLONE3, ENOSYS),
    [RETURN, ALLOW],
  ]);
}

function fail(call: number, errno: number): Instruction[] {
  return [
    [LOAD, CALL_OFFSET],
    [IF_EQUAL, call, 0, 1],
    [RETURN, FAIL_WITH | errno],
  ];
}

/** Tests only the argument's low half, as the kernel does: a set high bit must not get a call past. */
function failIf(call: number, argument: number, [test, value]: Instruction, errno: number): Instruction[] {
  return [
    [LOAD, CALL_OFFSET],
    [IF_EQUAL, call, 0, 3],
    [LOAD, ARGUMENTS_OFFSET + 8 * argument],
    [test, value, 0, 1],
    [RETURN, FAIL_WITH | errno],
  ];
}

function assemble(program: readonly Instruction[]): Buffer {
  const bytes = Buffer.alloc(8 * program.length);
  for (const [index, [operation, value, skipIfTrue = 0, skipIfFalse = 0]] of program.entries()) {
    bytes.writeUInt16LE(operation, 8 * index);
    bytes.writeUInt8(skipIfTrue, 8 * index + 2);
    bytes.writeUInt8(skipIfFalse, 8 * index + 3);
    bytes.writeUInt32LE(value, 8 * index + 4);
  }
  return bytes;
}
