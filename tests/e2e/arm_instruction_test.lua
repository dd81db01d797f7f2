-- `cyclebook instruction` on AArch64.
local expect = require "expect"
local harness = require "harness"
local runs = require "instruction_runs"
local test, check_paths, loop_of = harness.test, runs.check_paths, runs.loop_of

test("every input of an Arm instruction gets a chain that runs, or a reason", function()
  expect.arm()
  check_paths {
    { "eor x0, x1, x2", "x1>x0 x2>x0" },
    { "adcs x0, x1, x2", "x1>x0 x2>x0 flags>x0 flags>flags" },
    { "cmp w0, 5", "w0>flags" },
    { "udiv x0, x1, x2", "x1>x0 x2>x0" },
    { "ldr x0, [x0, 8200]", "[x0]>x0" },
    { "ldr q0, [x1, x2]", "[x1]>q0 [x2]>q0" },
    { "stp x0, x1, [sp, -16]", "x0>memory! x1>memory! [sp]>memory!" },
    { "mla v0.8h, v1.8h, v2.h[1]", "v0>v0 v1>v0 v2>v0" },
    { "fdiv d0, d1, d2", "d1>d0 d2>d0" },
    { "fcsel s0, s1, s2, eq", "s1>s0 s2>s0 flags>s0" },
    { "fcmp d0, d1", "d0>flags d1>flags" },
    { "scvtf d0, x1", "x1>d0" },
    { "tbl v0.16b, {v1.16b, v2.16b}, v3.16b", "v1>v0 v2>v0 v3>v0" },
    { "movk x0, 1, lsl 16", "x0>x0" },
  }
  expect.equal(loop_of("eor x0, x1, x2", "x2").code,
    "eor x0, x1, x2\neor x3, x1, x0\neor x4, x1, x3\neor x2, x1, x4\n", "eor")
  expect.contains(loop_of("adcs x0, x1, x2", "flags", "flags").code, "cbnz")
  expect.contains(loop_of("adcs x0, x1, x2").code, "cmp xzr, xzr\nadcs x0")
end)

test("a mistake in an Arm instruction is refused", function()
  expect.arm()
  expect.each({
    { "ad x0, x1, x2", "`ad x0, x1, x2`: " }, { "nop; nop", "2 instructions" }, { "b.ne again", "flow of control" },
    { "brk 1", "traps" }, { "str x0, [sp, -16]!", "stack pointer" }, { "msr vbar_el1, x0", "privileged" },
  }, function(case)
    expect.exit(runs.instruction(case[1]), 2, case[2])
  end)
end)
