-- The port probe, which infers the µops on each set of ports from timing. `make bench` judges its accuracy.
local expect = require "expect"
local harness = require "harness"
local quiet = require "quiet"

local SCRIPT = [[
local m = measure "m" { counters = { "ports" }, kernels = {
  kernel "plain" { x86_64 = { body = "add rax, rbx" }, aarch64 = { body = "add x1, x1, x2" } },
  kernel "compiled" { c = "void kernel(uint64_t n) { while (n--) __asm__ volatile(\"\"); }" },
  kernel "cold" { x86_64 = { body = "nop" }, aarch64 = { body = "nop" }, iterations = 1000, cold = "code" },
} }
show.ports { m, where = { kernel = "plain" } }
claim "cold" { above = 0, value = function() return m:at { kernel = "cold" }.probed.unit_alu end }
]]

local KINDS = 16

harness.test("every kind of unit has a figure with an interval, or a reason", function()
  harness.write(harness.dir .. "/p.lua", SCRIPT)
  expect.exit(harness.cyclebook("run", "p.lua", "-o", "run", "--patience", "0", "--repetitions", "3"), 0)
  local kinds = { plain = 0, compiled = 0, cold = 0 }
  for _, row in ipairs(expect.rows(expect.csv("run/p/m.summary.csv"), { origin = "probed" })) do
    kinds[row.kernel] = kinds[row.kernel] + (row.metric:find("^unit_") and 1 or 0)
    assert(row.metric:find("^unit_") or row.metric:find("^set_"), row.metric)
    if row.status == "ok" then
      assert(row.kernel ~= "cold")
      assert(tonumber(row.low) <= tonumber(row.value) and tonumber(row.value) < tonumber(row.high))
    else
      assert(row.status == "unavailable" and row.value == "" and row.note ~= "", row.metric)
    end
  end
  assert(kinds.plain == KINDS and kinds.cold == KINDS and kinds.compiled == KINDS)
  local modelled = expect.rows(expect.csv("run/p/m.model.csv"), { point = 0 })
  expect.row(modelled, { metric = modelled[1].metric }) -- `counters` and the figure both ask for the same model
  expect.equal(expect.csv("run/claims.csv")[1].verdict, "untestable")
  assert(expect.pdf_text("run/report.pdf"):find("plain:%s+n?o?t?%s*probed"))
  expect.exit(harness.cyclebook("report", "run", "-o", "again.pdf"), 0)
  assert(expect.read("again.pdf") == expect.read("run/report.pdf"))
end)

-- Each of the first five has three loads in an iteration.
local LOOPS = [[
local loads = "mov rax, [rsp - 64]\n mov rbx, [rsp - 128]\n mov rcx, [rsp - 192]\n"
measure "m" { counters = { "ports" }, kernels = {
  kernel "plain" { body = loads },
  kernel "unrolled" { body = loads, unroll = 500 },
  kernel "skipping" { body = loads .. "cmp eax, eax\n je 1f\n" .. loads .. "1:" },
  kernel "inner loop" { body = "mov edx, 3\n 1: mov rax, [rsp - 64]\n dec edx\n jnz 1b" },
  kernel "compiled" { c = "volatile int a[64]; void kernel(uint64_t n) { while (n--) a[0], a[16], a[32]; }" },
  kernel "calling" { body = "call f", helpers = "f: imul rax, rbx, 3\n imul rcx, rbx, 3\n ret" },
  kernel "jumping" { body = "lea rax, [rip + 1f]\n jmp rax\n 1:" },
} }]]

harness.test("on a quiet core, the probe counts what is on the path of a loop", function()
  expect.x86()
  if harness.sanitized then
    harness.skip("it waits for a quiet core, which once is enough")
  end
  expect.write("p.lua", LOOPS)
  quiet.attempt(function()
    local ran = expect.exit(expect.shell('rm -rf run && "$CYCLEBOOK" run p.lua -o run --patience 60'), 0)
    local rows = expect.rows(expect.csv("run/p/m.summary.csv"), { origin = "probed" })
    local function check(kernel, metric, uops)
      local row = expect.row(rows, { kernel = kernel, metric = metric })
      local was_probed = expect.row(rows, { kernel = kernel, metric = "unit_fmul" }).value ~= ""
      if row.value == "" and kernel ~= "plain" and was_probed then
        return harness.skip_case(("on this core, %s has no %s: %s"):format(kernel, metric, row.note))
      end
      expect.that(row.value ~= "", "%s has no %s: %s", kernel, metric, row.note)
      expect.that(math.abs(row.value - uops) < 0.5, "%s has %s for %s, not %d", kernel, row.value, metric, uops)
    end
    for _, kernel in ipairs { "plain", "unrolled", "skipping", "inner loop", "compiled" } do
      check(kernel, "unit_load", 3)
    end
    check("calling", "unit_mul", 2)
    expect.contains(ran.out .. ran.err, "not probed: it has an indirect jump")
  end)
end)
