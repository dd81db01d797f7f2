-- Measuring on several cores at once.
local expect = require "expect"
local harness = require "harness"
local test = harness.test

local SCRIPT = ([[
measure "m" { repetitions = 12, sweep = { copy = range(1, 3) }, kernels = {
  kernel "plain" { %s },
  kernel "large" { %s, data = { table = { size = 1 << 20 } } },
  kernel "crashing" { x86_64 = { body = "ud2" }, aarch64 = { body = "udf 0" } },
} }]]):format(expect.IDLE, expect.IDLE)

--- Runs with two jobs until the controls let them stand.
local function run_side_by_side(script, ...)
  expect.two_cores()
  expect.write("nb.lua", script)
  for _ = 1, 4 do
    expect.shell("rm -rf run")
    local result = harness.cyclebook("run", "nb.lua", "-o", "run", "--patience", "0", "--jobs", "2", ...)
    if expect.run_info("run", "jobs") == "2" then
      return result
    end
    expect.contains(result.err, expect.run_info("run", "jobs_controls"), "one core at a time")
  end
  harness.skip("two jobs disturb each other here: " .. expect.run_info("run", "jobs_controls"))
end

test("each point gets all its repetitions, from more than one core", function()
  expect.exit(run_side_by_side(SCRIPT), 1, "SIGILL")
  local samples = expect.csv("run/nb/m.samples.csv")
  for _, point in ipairs(expect.csv("run/nb/m.points.csv")) do
    local repetitions, cpus, cpu_count = {}, {}, 0
    for _, sample in ipairs(expect.rows(samples, { point = point.point })) do
      repetitions[sample.repetition + 1] = true
      cpu_count, cpus[sample.cpu] = cpu_count + (cpus[sample.cpu] and 0 or 1), true
    end
    expect.equal(#repetitions, point.kernel == "crashing" and 0 or 12, point.kernel)
    expect.that(point.kernel ~= "large" or cpu_count > 1, "every repetition was on one core")
  end
  expect.that(#expect.csv("run/controls-jobs-samples.csv") > 0, "the controls were not measured side by side")
  expect.contains(expect.pdf_text("run/report.pdf"):gsub("%s+", " "), "measured on 2 cores at once")
end)

-- The kernel notes, in a file, whether the other point's worker is running a kernel at the same time.
test("kernels that call a library run alone", function()
  local source = ([[#include <fcntl.h>
    #include <unistd.h>
    void kernel(uint64_t n) {
        if (close(open("%s", O_CREAT | O_EXCL, 0600)) != 0) close(open("%s", O_CREAT, 0600));
        usleep(n * 300);
        unlink("%s");
    }]]):format(expect.path("inside"), expect.path("met"), expect.path("inside"))
  expect.exit(run_side_by_side(([[measure "m" { repetitions = 2, sweep = { copy = range(1, 4) },
    kernels = { kernel "k" { iterations = 1, c = %q } } }]]):format(source)), 0)
  expect.that(expect.shell("test -e met").status ~= 0, "two of them ran at once")
end)

test("a kernel that never ends fails alone", function()
  local script = ([[measure "m" { repetitions = 2, kernels = { kernel "a" { %s }, kernel "b" { %s },
    kernel "stuck" { x86_64 = { body = "1: jmp 1b" }, aarch64 = { body = "1: b 1b" } } } }]])
    :format(expect.IDLE, expect.IDLE)
  expect.exit(run_side_by_side(script, "--timeout", "1"), 1)
  for _, point in ipairs(expect.csv("run/nb/m.points.csv")) do
    expect.equal(point.status == "failed", point.kernel == "stuck", point.kernel)
  end
end)

test("there are no more jobs than cores", function()
  local cpu = harness.line("taskset -cp $$"):match(": (%d+)")
  expect.exit(expect.run(expect.script_of(expect.IDLE), "--jobs", "3", "--cpu", cpu), 0, "this run has only 1 core")
  expect.exit(harness.cyclebook("run", "nb.lua", "--jobs", "0"), 2, "--jobs")
end)
